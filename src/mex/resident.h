/* Arrays that stay on the card. The host holds a number for each, never a pointer, and no number
 * is used twice, so a stale one is always recognised. */
#ifndef MEX_RESIDENT_H
#define MEX_RESIDENT_H

#include "mex/array.h"

/* Borrows a host array of numbers, or the full resident one that a handle stands for. */
gb_status operand_read(const mxArray *value, const char *name, array *values);
/* The same for a kernel, which also reads logical arrays. All but one number are uploaded. */
gb_status operand_read_for_kernel(const mxArray *value, array *values);
/* Only the class and the sizes, of any operand that gbArray's `operation` might take. */
gb_status operand_describe(const mxArray *value, const char *operation, array *values);
/* NULL unless `value` is the handle of a sparse matrix on the card. */
gb_sparse *operand_sparse(const mxArray *value);
/* Moves a host array to the card for the length of this call. */
gb_status operand_upload(array *values);

/* Gives an array its planes on the card, for the length of this call. */
gb_status array_reserve(array *values);

/* Gives the result its planes, where it says; once they are filled, result_end() hands it over as
 * a host array or a handle. As with the built-ins, one whose imaginary parts are all 0 is real. */
gb_status result_begin(mex_call *call, array *result);
gb_status result_end(mex_call *call, array *result);
/* With no card, an operator only checks its operands, and gives [] for the built-in to be run. */
gb_status result_left_to_host(mex_call *call);

#endif
