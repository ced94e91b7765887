/* What the two sides' plan caches share. */
#ifndef GB_FFT_SHAPE_H
#define GB_FFT_SHAPE_H

#include "base/host.h"

enum { GB_KEPT_FFT_PLANS = 16 };

static inline size_t gb_fft_signal_bytes(const gb_fft_shape *shape) {
    return 2 * shape->points * gb_element_size(shape->precision);
}

/* Whatever their direction. */
static inline bool gb_fft_same_size(const gb_fft_shape *a, const gb_fft_shape *b) {
    return a->points == b->points && a->batch == b->batch &&
           (a->precision == GB_F64) == (b->precision == GB_F64);
}

#endif
