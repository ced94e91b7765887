/* The built-in ifft gives a real array for a spectrum that is exactly conjugate symmetric, and the
 * built-in fft gives such a spectrum for a real array. A complex transform does so only within
 * rounding, so symmetry is tracked, and made exact on the host. */
#ifndef MEX_SYMMETRY_H
#define MEX_SYMMETRY_H

#include "mex/array.h"

/* For host arrays. Only a complex array counts as symmetric. */
bool is_symmetric(const array *values);
void make_symmetric(const array *values);

#endif
