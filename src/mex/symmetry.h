/* The built-in ifft gives a real array for a spectrum that is exactly conjugate symmetric, and the
 * built-in fft gives such a spectrum for a real array. A complex transform does so only within
 * rounding, so symmetry is looked for in the input, and made exact in the output. */
#ifndef MEX_SYMMETRY_H
#define MEX_SYMMETRY_H

#include "mex/array.h"

/* For host arrays. Only a complex array counts as symmetric. */
bool is_symmetric(const array *values);
void make_symmetric(const array *values);

/* Counted from 0, from `first` to before `end`. */
typedef struct {
    size_t first, end;
} dimensions;

/* For resident arrays, of which a real one can be symmetric too. */
gb_status is_symmetric_on_card(const array *values, dimensions along, bool *symmetric);
gb_status make_symmetric_on_card(const array *values, dimensions along, const array *out);

#endif
