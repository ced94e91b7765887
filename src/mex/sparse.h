/* Between the host's sparse matrices, which go by columns, and the library's sparse rows. */
#ifndef MEX_SPARSE_H
#define MEX_SPARSE_H

#include "mex/array.h"

/* The host frees the rows when the call ends. */
void sparse_to_rows(const mxArray *matrix, gb_rows *rows);

/* For gbArray, which takes only a real matrix of doubles. */
gb_status sparse_check(const array *matrix);
gb_status sparse_upload(const mxArray *matrix, gb_device *device, gb_sparse **uploaded);

/* Of the `count` rows that are `listed`, or of the first so many if that is NULL. */
mxArray *sparse_from_rows(const gb_rows *rows, const uint32_t *listed, size_t count);

#endif
