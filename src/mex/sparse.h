/* Between the host's sparse matrices, which go by columns, and the library's sparse rows. */
#ifndef MEX_SPARSE_H
#define MEX_SPARSE_H

#include "mex/call.h"

/* The host frees the rows when the call ends. */
void sparse_to_rows(const mxArray *matrix, gb_rows *rows);

/* Of the `count` rows that are `listed`, or of the first so many if that is NULL. */
mxArray *sparse_from_rows(const gb_rows *rows, const uint32_t *listed, size_t count);

#endif
