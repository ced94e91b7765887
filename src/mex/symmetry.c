#include "mex/symmetry.h"

#include "mex/mapping.h"
#include "mex/session.h"

static double part(const array *values, int plane, size_t index) {
    return gb_element(values->planes[plane], values->precision, index);
}

bool is_symmetric(const array *values) {
    size_t length = array_signal_length(values), count = array_count(values);
    for (size_t start = 0; values->is_complex && start < count; start += length)
        for (size_t k = 0; k <= length / 2; k++) {
            size_t low = start + k, high = k ? start + length - k : start;
            if (part(values, REAL, low) != part(values, REAL, high) ||
                part(values, IMAGINARY, low) != -part(values, IMAGINARY, high))
                return false;
        }
    return values->is_complex;
}

void make_symmetric(const array *values) {
    size_t length = array_signal_length(values), count = array_count(values);
    for (size_t start = 0; start < count; start += length)
        for (size_t k = 0; k <= length / 2; k++) {
            size_t low = start + k, high = k ? start + length - k : start;
            gb_store(values->planes[REAL], values->precision, high, part(values, REAL, low));
            gb_store(values->planes[IMAGINARY], values->precision, high,
                     low == high ? 0 : -part(values, IMAGINARY, low));
        }
}

static gb_status map_with_mirror_image(gb_mapping job, const array *values, dimensions along,
                                       bool *flagged) {
    job.a = job.b = planes_of(values);
    for (size_t i = 0; i < values->rank; i++) {
        ptrdiff_t stride = (ptrdiff_t)array_span(values, 0, i);
        GB_TRY(gb_map_along(&job, (gb_map_dimension){values->sizes[i],
                                                     {stride, stride, stride},
                                                     i >= along.first && i < along.end}));
    }
    return gb_map(session_device(), &job, flagged);
}

gb_status is_symmetric_on_card(const array *values, dimensions along, bool *symmetric) {
    bool differs = false;
    GB_TRY(map_with_mirror_image((gb_mapping){.operation = GB_MAP_NOT_CONJUGATE}, values, along,
                                 &differs));
    *symmetric = !differs;
    return GB_OK;
}

gb_status make_symmetric_on_card(const array *values, dimensions along, const array *out) {
    gb_mapping job = {.operation = GB_MAP_HERMITIAN_PART, .out = planes_of(out)};
    return map_with_mirror_image(job, values, along, &(bool){false});
}
