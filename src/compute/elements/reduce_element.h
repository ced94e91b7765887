/* The terms of a reduction, and how two combine. The order of combining changes only rounding. */
#ifndef GB_REDUCE_ELEMENT_H
#define GB_REDUCE_ELEMENT_H

#include "compute/elements/values.h"

typedef struct {
    gb_value value;
    size_t position; /* from 1; 0 while it has no terms */
} partial;

GB_PER_ELEMENT partial load_term(const gb_reduction *job, size_t at, size_t position) {
    partial term = {load_value(&job->in, (ptrdiff_t)at), position};
    if (job->operation == GB_REDUCE_ANY)
        term.value = value_of(!is_zero(term.value) && !is_nan(term.value), 0);
    else if (job->operation == GB_REDUCE_ALL)
        term.value = value_of(!is_zero(term.value), 0);
    else if (job->operation == GB_REDUCE_LENGTH)
        term.value = value_of(job->in.is_complex ? magnitude(term.value) : fabs(term.value.re), 0);
    return term;
}

GB_PER_ELEMENT bool beats(const gb_reduction *job, gb_value a, gb_value b) {
    if (is_nan(a) || is_nan(b))
        return job->operation == GB_REDUCE_PEAK ? !is_nan(b) : !is_nan(a);
    gb_value low = job->operation == GB_REDUCE_MIN ? a : b;
    gb_value high = job->operation == GB_REDUCE_MIN ? b : a;
    bool is_single = job->in.storage == GB_STORED_FLOAT;
    return job->in.is_complex ? precedes(low, high, is_single, false) : low.re < high.re;
}

GB_PER_ELEMENT partial combine(const gb_reduction *job, partial a, partial b) {
    if (a.position == 0 || b.position == 0)
        return a.position ? a : b;
    gb_value x = a.value, y = b.value;
    if (job->operation == GB_REDUCE_SUM || job->operation == GB_REDUCE_ANY)
        a.value = value_of(x.re + y.re, x.im + y.im);
    else if (job->operation == GB_REDUCE_ALL)
        a.value.re = x.re * y.re;
    else if (job->operation == GB_REDUCE_LENGTH)
        a.value.re = isnan(x.re + y.re) ? x.re + y.re : hypot(x.re, y.re);
    else if (b.position < a.position ? !beats(job, x, y) : beats(job, y, x))
        return b;
    return a;
}

GB_PER_ELEMENT void store_total(const gb_reduction *job, size_t at, partial total) {
    store_value(&job->out, (ptrdiff_t)at, total.value);
    if (job->positions)
        job->positions[at] = (double)total.position;
}

#endif
