/* One element of a mapping. */
#ifndef GB_MAP_ELEMENT_H
#define GB_MAP_ELEMENT_H

#include "compute/elements/values.h"

GB_PER_ELEMENT gb_offsets locate(const gb_mapping *job, size_t index) {
    gb_offsets at = job->start;
    for (int i = 0; i < GB_MAP_MAX_RANK && i < job->rank; i++) {
        const gb_map_dimension *along = &job->dimensions[i];
        size_t slower = i + 1 < job->rank ? index / along->size : 0;
        ptrdiff_t place = (ptrdiff_t)(index - slower * along->size);
        at.a += along->stride.a * place;
        at.b +=
            along->stride.b * (along->mirrors_b && place ? (ptrdiff_t)along->size - place : place);
        at.out += along->stride.out * place;
        index = slower;
    }
    return at;
}

GB_PER_ELEMENT bool is_logic(gb_map_operation operation) {
    return operation == GB_MAP_NOT || operation == GB_MAP_AND || operation == GB_MAP_OR ||
           operation == GB_MAP_XOR;
}

GB_PER_ELEMENT bool has_no_real_result(gb_map_operation operation, double a, double b) {
    return a < 0 && (operation == GB_MAP_SQRT || operation == GB_MAP_LOG ||
                     (operation == GB_MAP_POWER && !is_whole(b)));
}

/* Against a complex array, Octave gives every number of a real one the angle 0. */
GB_PER_ELEMENT gb_value for_order(const gb_planes *from, gb_value z) {
    return from->is_complex ? z : value_of(fabs(z.re), 0);
}

/* A table reads better with a line for each case. */
/* clang-format off */
GB_PER_ELEMENT double real_result(gb_map_operation operation, double a, double b) {
    switch (operation) {
    case GB_MAP_NEGATE: return -a;
    case GB_MAP_IMAG: return 0;
    case GB_MAP_ABS: return fabs(a);
    case GB_MAP_SQRT: return sqrt(a);
    case GB_MAP_EXP: return exp(a);
    case GB_MAP_LOG: return log(a);
    case GB_MAP_SIN: return sin(a);
    case GB_MAP_COS: return cos(a);
    case GB_MAP_TANH: return tanh(a);
    case GB_MAP_PLUS: return a + b;
    case GB_MAP_MINUS: return a - b;
    case GB_MAP_TIMES: return a * b;
    case GB_MAP_DIVIDE: return a / b;
    case GB_MAP_POWER: return b == 2 ? a * a : pow(a, b);
    case GB_MAP_MIN: return fmin(a, b);
    case GB_MAP_MAX: return fmax(a, b);
    case GB_MAP_EQ: return a == b;
    case GB_MAP_NE: case GB_MAP_NOT_CONJUGATE: return a != b;
    case GB_MAP_LT: return a < b;
    case GB_MAP_LE: return a <= b;
    case GB_MAP_NOT: return a == 0;
    case GB_MAP_AND: return a != 0 && b != 0;
    case GB_MAP_OR: return a != 0 || b != 0;
    case GB_MAP_XOR: return (a != 0) != (b != 0);
    default: return a;
    }
}

GB_PER_ELEMENT gb_value complex_result(const gb_mapping *job, gb_value a, gb_value b) {
    bool single = job->rounds_to_float;
    switch (job->operation) {
    case GB_MAP_COPY: return a;
    case GB_MAP_NEGATE: return value_of(-a.re, -a.im);
    case GB_MAP_CONJ: return value_of(a.re, -a.im);
    case GB_MAP_REAL: return value_of(a.re, 0);
    case GB_MAP_IMAG: return value_of(a.im, 0);
    case GB_MAP_ABS: return value_of(magnitude(a), 0);
    case GB_MAP_SQRT: return complex_sqrt(a);
    case GB_MAP_EXP: return complex_exp(a);
    case GB_MAP_LOG: return job->a.is_complex || a.re < 0 ? complex_log(a) : value_of(log(a.re), 0);
    case GB_MAP_SIN: return value_of(scaled(cosh(a.im), sin(a.re)), scaled(cos(a.re), sinh(a.im)));
    case GB_MAP_COS: return value_of(cosh(a.im) * cos(a.re), -scaled(sin(a.re), sinh(a.im)));
    case GB_MAP_TANH: return complex_tanh(a);
    /* A real operand has no imaginary zero, to turn the sign of another or make NaN of Inf. */
    case GB_MAP_PLUS:
        return value_of(a.re + b.re, !job->a.is_complex ? b.im : !job->b.is_complex ? a.im : a.im + b.im);
    case GB_MAP_MINUS: return value_of(a.re - b.re, job->a.is_complex ? a.im - b.im : -b.im);
    case GB_MAP_TIMES:
        return !job->a.is_complex ? value_of(a.re * b.re, a.re * b.im)
             : !job->b.is_complex ? value_of(a.re * b.re, a.im * b.re) : complex_product(a, b);
    case GB_MAP_DIVIDE: return complex_quotient(a, b);
    case GB_MAP_POWER: return complex_power(a, b);
    case GB_MAP_MIN: return ordering_magnitude(a, single) <= ordering_magnitude(b, single) || is_nan(a) ? a : b;
    case GB_MAP_MAX: return ordering_magnitude(a, single) >= ordering_magnitude(b, single) || is_nan(a) ? a : b;
    case GB_MAP_EQ: return value_of(a.re == b.re && a.im == b.im, 0);
    case GB_MAP_NE: return value_of(a.re != b.re || a.im != b.im, 0);
    case GB_MAP_LT: case GB_MAP_LE:
        return value_of(precedes(for_order(&job->a, a), for_order(&job->b, b), single, job->operation == GB_MAP_LE), 0);
    case GB_MAP_HERMITIAN_PART: return value_of(a.re / 2 + b.re / 2, a.im / 2 - b.im / 2);
    case GB_MAP_NOT_CONJUGATE: return value_of(a.re != b.re || a.im != -b.im, 0);
    default: return value_of(real_result(job->operation, !is_zero(a), !is_zero(b)), 0);
    }
}
/* clang-format on */

static inline bool maps_complex(const gb_mapping *job) {
    return job->a.is_complex || job->b.is_complex || job->out.is_complex;
}

/* Gives whether the element is flagged. */
GB_PER_ELEMENT bool map_element(const gb_mapping *job, bool is_complex, size_t index) {
    gb_offsets at = locate(job, index);
    gb_value a = load_value(&job->a, at.a), b = load_value(&job->b, at.b);
    if (job->rounds_to_float) {
        a = value_of((float)a.re, (float)a.im);
        b = value_of((float)b.re, (float)b.im);
    }
    gb_value result = is_complex ? complex_result(job, a, b)
                                 : value_of(real_result(job->operation, a.re, b.re), 0);
    if (!job->out.real)
        return !is_zero(result);
    store_value(&job->out, at.out, result);
    if (is_logic(job->operation))
        return is_nan(a) || is_nan(b);
    return !is_complex && has_no_real_result(job->operation, a.re, b.re);
}

#endif
