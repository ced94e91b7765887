/* The sizes that follow from a transform's shape, and what the two sides' plan caches share. */
#ifndef GB_FFT_SHAPE_H
#define GB_FFT_SHAPE_H

#include "base/host.h"
#include "gpubench_algebra.h"

enum { GB_KEPT_FFT_PLANS = 16 };

/* Of a dimension of the spectrum, in complex values. */
static inline size_t gb_fft_spectrum_length(const gb_fftn_shape *shape, size_t dimension) {
    size_t length = shape->lengths[dimension];
    return shape->real && dimension + 1 == shape->rank && length ? length / 2 + 1 : length;
}

/* The real numbers in one item of the batch, in its spectrum or in its signal. */
static inline size_t gb_fft_numbers(const gb_fftn_shape *shape, bool spectrum) {
    size_t count = gb_product(shape->stride, shape->real && !spectrum ? 1 : 2);
    for (size_t i = 0; i < shape->rank; i++)
        count = gb_product(count, spectrum ? gb_fft_spectrum_length(shape, i) : shape->lengths[i]);
    return count;
}

/* Both are of one item of the batch. */
static inline size_t gb_fft_input_bytes(const gb_fftn_shape *shape) {
    return gb_fft_numbers(shape, shape->inverse) * gb_element_size(shape->precision);
}

static inline size_t gb_fft_output_bytes(const gb_fftn_shape *shape) {
    return gb_fft_numbers(shape, !shape->inverse) * gb_element_size(shape->precision);
}

/* Whatever their direction. */
static inline bool gb_fft_same_size(const gb_fftn_shape *a, const gb_fftn_shape *b) {
    bool same = a->rank == b->rank && a->batch == b->batch && a->stride == b->stride &&
                a->real == b->real && (a->precision == GB_F64) == (b->precision == GB_F64);
    for (size_t i = 0; same && i < a->rank; i++)
        same = a->lengths[i] == b->lengths[i];
    return same;
}

#endif
