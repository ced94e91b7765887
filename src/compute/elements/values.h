/* Loading, storing and complex arithmetic, as MATLAB and Octave define it. This is C that also
 * compiles for the card, so that tests can run it without one. */
#ifndef GB_ELEMENTS_VALUES_H
#define GB_ELEMENTS_VALUES_H

#include "compute/elements/elements.h"

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define GB_PER_ELEMENT static __device__ __forceinline__
/* Never fused into a sum, which would leave z * conj(z) an imaginary part. */
#define GB_ROUNDED_PRODUCT(a, b) __dmul_rn(a, b)
#else
#define GB_PER_ELEMENT static inline
#define GB_ROUNDED_PRODUCT(a, b) (*(volatile double *)&(double){(a) * (b)})
#endif

GB_PER_ELEMENT gb_value value_of(double re, double im) {
    gb_value value = {re, im};
    return value;
}

GB_PER_ELEMENT double load_part(gb_storage storage, const void *plane, ptrdiff_t at) {
    return storage == GB_STORED_DOUBLE  ? ((const double *)plane)[at]
           : storage == GB_STORED_FLOAT ? (double)((const float *)plane)[at]
                                        : (double)((const uint8_t *)plane)[at];
}

GB_PER_ELEMENT void store_part(gb_storage storage, void *plane, ptrdiff_t at, double part) {
    if (storage == GB_STORED_DOUBLE)
        ((double *)plane)[at] = part;
    else if (storage == GB_STORED_FLOAT)
        ((float *)plane)[at] = (float)part;
    else
        ((uint8_t *)plane)[at] = part != 0;
}

GB_PER_ELEMENT gb_value load_value(const gb_planes *from, ptrdiff_t at) {
    if (!from->real)
        return from->constant;
    return value_of(load_part(from->storage, from->real, at),
                    from->is_complex ? load_part(from->storage, from->imaginary, at) : 0);
}

GB_PER_ELEMENT void store_value(const gb_planes *to, ptrdiff_t at, gb_value value) {
    store_part(to->storage, to->real, at, value.re);
    if (to->is_complex)
        store_part(to->storage, to->imaginary, at, value.im);
}

GB_PER_ELEMENT bool is_nan(gb_value z) {
    return isnan(z.re) || isnan(z.im);
}

GB_PER_ELEMENT bool is_zero(gb_value z) {
    return z.re == 0 && z.im == 0;
}

GB_PER_ELEMENT double magnitude(gb_value z) {
    return hypot(z.re, z.im);
}

GB_PER_ELEMENT double rounded(double x, bool to_single) {
    return to_single ? (float)x : x;
}

/* Singles are ordered by a single's magnitude, so they tie where double would tell them apart. */
GB_PER_ELEMENT double ordering_magnitude(gb_value z, bool is_single) {
    return rounded(magnitude(z), is_single);
}

/* In (-pi, pi], whatever the sign of a zero. */
GB_PER_ELEMENT double ordering_angle(gb_value z, bool is_single) {
    double angle = rounded(atan2(z.im, z.re), is_single);
    return angle == -rounded(M_PI, is_single) ? -angle : angle;
}

/* Complex numbers go by magnitude, and then by angle. */
GB_PER_ELEMENT bool precedes(gb_value a, gb_value b, bool is_single, bool or_equal) {
    double left = ordering_magnitude(a, is_single), right = ordering_magnitude(b, is_single);
    if (left == right) {
        left = ordering_angle(a, is_single);
        right = ordering_angle(b, is_single);
    }
    return or_equal ? left <= right : left < right;
}

GB_PER_ELEMENT gb_value complex_product(gb_value a, gb_value b) {
    return value_of(GB_ROUNDED_PRODUCT(a.re, b.re) - GB_ROUNDED_PRODUCT(a.im, b.im),
                    GB_ROUNDED_PRODUCT(a.re, b.im) + GB_ROUNDED_PRODUCT(a.im, b.re));
}

/* Smith's method, which does not overflow in |b|^2. */
GB_PER_ELEMENT gb_value complex_quotient(gb_value a, gb_value b) {
    if (b.im == 0)
        return value_of(a.re / b.re, a.im / b.re);
    if (isinf(b.re) && isinf(b.im))
        return value_of(0 * a.re, 0 * a.im);
    bool steep = fabs(b.im) > fabs(b.re);
    gb_value turn = steep ? value_of(b.re / b.im, -1) : value_of(1, -b.im / b.re);
    double divisor = complex_product(b, turn).re;
    gb_value turned = complex_product(a, turn);
    return value_of(turned.re / divisor, turned.im / divisor);
}

GB_PER_ELEMENT gb_value complex_sqrt(gb_value z) {
    if (z.im == 0)
        return z.re < 0 ? value_of(0, copysign(sqrt(-z.re), z.im)) : value_of(sqrt(z.re), z.im);
    if (isinf(z.im))
        return value_of(INFINITY, z.im);
    double large = sqrt(fabs(z.re) / 2 + magnitude(z) / 2), small = fabs(z.im) / (2 * large);
    return z.re >= 0 ? value_of(large, copysign(small, z.im))
                     : value_of(small, copysign(large, z.im));
}

/* `scale` may be infinite where `part` is exactly 0. */
GB_PER_ELEMENT double scaled(double scale, double part) {
    return part == 0 ? part : scale * part;
}

GB_PER_ELEMENT gb_value complex_exp(gb_value z) {
    double size = exp(z.re);
    return size == 0 ? value_of(0, 0) : value_of(size * cos(z.im), scaled(size, sin(z.im)));
}

GB_PER_ELEMENT gb_value complex_log(gb_value z) {
    return value_of(log(magnitude(z)), atan2(z.im, z.re));
}

/* Kahan's form, which does not cancel near the poles. */
GB_PER_ELEMENT gb_value complex_tanh(gb_value z) {
    const double saturated_from = 22;
    if (fabs(z.re) > saturated_from)
        return value_of(copysign(1.0, z.re), scaled(sin(2 * z.im), 2 * exp(-2 * fabs(z.re))));
    double s = sinh(z.re), c = cos(z.im), divisor = s * s + c * c;
    return value_of(s * cosh(z.re) / divisor, sin(z.im) * c / divisor);
}

GB_PER_ELEMENT bool is_whole(double x) {
    return x - rint(x) == 0;
}

GB_PER_ELEMENT gb_value complex_power(gb_value a, gb_value b) {
    if (a.im == 0 && b.im == 0 && (!(a.re < 0) || is_whole(b.re)))
        return value_of(pow(a.re, b.re), 0);
    if (b.im != 0)
        return complex_exp(complex_product(b, complex_log(a)));
    if (!is_whole(b.re) || fabs(b.re) > INT32_MAX)
        return complex_exp(value_of(b.re * complex_log(a).re, b.re * complex_log(a).im));
    gb_value power = value_of(1, 0);
    for (uint32_t bits = (uint32_t)fabs(b.re); bits; bits /= 2, a = complex_product(a, a))
        if (bits % 2)
            power = complex_product(power, a);
    return b.re < 0 ? complex_quotient(value_of(1, 0), power) : power;
}

#endif
