/* fft and ifft along the first dimension that is not 1, where each signal is contiguous. */
#include "mex/commands.h"
#include "mex/resident.h"
#include "mex/session.h"
#include "mex/symmetry.h"

static gb_status transform_planes(const array *in, bool inverse, const array *out) {
    gb_device *device = session_device();
    size_t count = array_count(in), points = array_signal_length(in);
    gb_fft_shape shape = {points, count / points, in->precision, inverse};
    void *signal = NULL, *spectrum = NULL;
    GB_TRY(session_temporary(in->where, 2 * array_plane_bytes(in), &signal));
    GB_TRY(session_temporary(in->where, 2 * array_plane_bytes(in), &spectrum));
    GB_TRY(gb_interleave(device, in->where, in->precision, count, in->planes[REAL],
                         in->planes[IMAGINARY], signal));
    GB_TRY(gb_fft(device, in->where, &shape, signal, spectrum));
    return gb_deinterleave(device, in->where, in->precision, count,
                           inverse ? 1 / (double)points : 1, spectrum, out->planes[REAL],
                           out->planes[IMAGINARY]);
}

static gb_status transform(mex_call *call, bool inverse) {
    array in;
    GB_TRY(operand_read(call->arguments[0], "X", &in));
    bool gives_real = inverse && (in.where == GB_HOST ? is_symmetric(&in) : in.symmetric);
    array out = in;
    out.is_complex = !gives_real && array_count(&in) > 0;
    out.symmetric = out.is_complex && !in.is_complex;
    GB_TRY(result_begin(call, &out));
    if (array_count(&in) > 0)
        GB_TRY(transform_planes(&in, inverse, &out));
    return result_end(call, &out);
}

gb_status command_fft(mex_call *call) {
    return transform(call, false);
}

gb_status command_ifft(mex_call *call) {
    return transform(call, true);
}
