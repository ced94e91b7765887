/* gbArray's operators. They are what a script's loops are made of, so they check their operands
 * here, on the CPU too: the same checks take several times as long in the interpreter. */
#ifndef MEX_OPERATORS_H
#define MEX_OPERATORS_H

#include "mex/call.h"

/* `name` is the built-in's. */
gb_status operator_elementwise(mex_call *call, const char *name, int count,
                               const mxArray *const *operands);
gb_status operator_mtimes(mex_call *call, const mxArray *const *operands);

#endif
