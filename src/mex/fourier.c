/* Fourier transforms: of a host array along the first dimension that is not 1, and of a resident
 * one along any neighbouring dimensions. symmetry.h says when a result is real. */
#include "mex/commands.h"
#include "mex/resident.h"
#include "mex/session.h"
#include "mex/symmetry.h"

/* Takes the slowest dimensions of `left` off it, as many as the library transforms at once. */
static gb_fftn_shape next_pass(const array *in, bool inverse, dimensions *left) {
    gb_fftn_shape shape = {.batch = array_span(in, left->end, in->rank),
                           .precision = in->precision,
                           .inverse = inverse};
    for (; left->end > left->first && shape.rank < GB_FFT_MAX_RANK; left->end--)
        if (array_size(in, left->end - 1) > 1)
            shape.lengths[shape.rank++] = in->sizes[left->end - 1];
    shape.stride = array_span(in, 0, left->end);
    return shape;
}

static gb_status transform_planes(const array *in, bool inverse, dimensions along,
                                  const array *out) {
    gb_device *device = session_device();
    size_t count = array_count(in), points = array_span(in, along.first, along.end);
    void *pairs[2] = {NULL, NULL};
    GB_TRY(session_temporary(in->where, 2 * array_plane_bytes(in), &pairs[0]));
    GB_TRY(session_temporary(in->where, 2 * array_plane_bytes(in), &pairs[1]));
    GB_TRY(gb_interleave(device, in->where, in->precision, count, in->planes[REAL],
                         in->planes[IMAGINARY], pairs[0]));
    int latest = 0;
    for (; array_span(in, along.first, along.end) > 1; latest = !latest) {
        gb_fftn_shape shape = next_pass(in, inverse, &along);
        GB_TRY(gb_fftn(device, in->where, &shape, pairs[latest], pairs[!latest]));
    }
    return gb_deinterleave(device, in->where, in->precision, count,
                           inverse ? 1 / (double)points : 1, pairs[latest], out->planes[REAL],
                           out->planes[IMAGINARY]);
}

static gb_status transform_host_array(mex_call *call, bool inverse) {
    array in;
    GB_TRY(array_borrow(call->arguments[0], "X", &in));
    array out = in;
    out.is_complex = !(inverse && is_symmetric(&in)) && array_count(&in) > 0;
    GB_TRY(result_begin(call, &out));
    if (array_count(&in) == 0)
        return GB_OK;
    dimensions along = {0, 1};
    while (along.end < in.rank && in.sizes[along.end - 1] == 1)
        along.end++;
    GB_TRY(transform_planes(&in, inverse, along, &out));
    if (!in.is_complex)
        make_symmetric(&out);
    return GB_OK;
}

gb_status command_fft(mex_call *call) {
    return transform_host_array(call, false);
}

gb_status command_ifft(mex_call *call) {
    return transform_host_array(call, true);
}

/* (X, INVERSE, FIRST, LAST), with dimensions counted from 1. */
gb_status command_transform(mex_call *call) {
    array in;
    double inverse = 0;
    dimensions along = {0};
    GB_TRY(operand_read(call->arguments[0], "X", &in));
    GB_TRY(call_read_number(call->arguments[1], "the direction", &inverse));
    GB_TRY(read_dimension(call->arguments[2], &along.first));
    GB_TRY(read_dimension(call->arguments[3], &along.end));
    along.end++;
    if (in.where != GB_DEVICE || array_count(&in) == 0)
        return gb_fail(GB_INVALID, "X must be on the card, and not empty");
    bool gives_real = false;
    GB_TRY(is_symmetric_on_card(&in, along, &gives_real));
    array out = in;
    out.is_complex = !gives_real;
    GB_TRY(result_begin(call, &out));
    if (gives_real || in.is_complex) {
        GB_TRY(transform_planes(&in, inverse != 0, along, &out));
    } else {
        array rounded = out;
        GB_TRY(array_reserve(&rounded));
        GB_TRY(transform_planes(&in, inverse != 0, along, &rounded));
        GB_TRY(make_symmetric_on_card(&rounded, along, &out));
    }
    return result_end(call, &out);
}
