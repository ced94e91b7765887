/* Arrays that stay on the card. The host holds a number for each, never a pointer, and no number
 * is used twice, so a stale one is always recognised. */
#ifndef MEX_RESIDENT_H
#define MEX_RESIDENT_H

#include "mex/array.h"

/* Borrows a host array, or the resident array that a handle stands for. */
gb_status operand_read(const mxArray *value, const char *name, array *values);
/* Copies a host array to the card for the length of this call. */
gb_status operand_upload(array *values);

/* Gives the result its planes, where it says; once they are filled, result_end() hands it over as
 * a host array or a handle. */
gb_status result_begin(mex_call *call, array *result);
gb_status result_end(mex_call *call, const array *result);

#endif
