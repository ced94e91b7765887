/* Both ways are a counting sort. The host's allocators raise an error rather than return NULL. */
#include "mex/sparse.h"

#include "base/host.h"

void sparse_to_rows(const mxArray *matrix, gb_rows *rows) {
    size_t count = mxGetM(matrix), features = mxGetN(matrix);
    const mwIndex *ends = mxGetJc(matrix) + 1, *row_of = mxGetIr(matrix);
    const double *given = mxGetPr(matrix);
    size_t non_zeros = (size_t)mxGetJc(matrix)[features];
    size_t *starts = mxCalloc(count + 2, sizeof *starts);
    uint32_t *columns = mxMalloc((non_zeros + 1) * sizeof *columns);
    double *values = mxMalloc((non_zeros + 1) * sizeof *values);
    for (size_t i = 0; i < non_zeros; i++)
        starts[row_of[i] + 2]++;
    for (size_t row = 2; row <= count; row++)
        starts[row] += starts[row - 1];
    for (size_t column = 0, i = 0; column < features; column++)
        for (; i < (size_t)ends[column]; i++) {
            size_t place = starts[row_of[i] + 1]++;
            columns[place] = (uint32_t)column;
            values[place] = given[i];
        }
    *rows = (gb_rows){count, features, GB_F64, values, starts, columns};
}

gb_status sparse_check(const array *matrix) {
    if (matrix->is_complex || matrix->is_logical)
        return UNSUPPORTED("a complex or logical sparse matrix");
    return GB_OK;
}

gb_status sparse_upload(const mxArray *matrix, gb_device *device, gb_sparse **uploaded) {
    size_t columns = mxGetN(matrix);
    if (gb_max(gb_max(mxGetM(matrix), columns), (size_t)mxGetJc(matrix)[columns]) > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "a sparse matrix has at most %d rows, columns or entries",
                       INT32_MAX);
    gb_rows rows;
    sparse_to_rows(matrix, &rows);
    size_t count = mxGetM(matrix);
    int32_t *starts = mxMalloc((count + 1) * sizeof *starts);
    for (size_t row = 0; row <= count; row++)
        starts[row] = (int32_t)rows.starts[row];
    gb_csr csr = {count, columns, GB_F64, starts, (const int32_t *)rows.columns, rows.values};
    return gb_sparse_create(device, &csr, uploaded);
}

mxArray *sparse_from_rows(const gb_rows *rows, const uint32_t *listed, size_t count) {
    size_t *starts = mxCalloc(rows->features + 2, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        size_t row = listed ? listed[i] : i;
        for (size_t k = rows->starts[row]; k < rows->starts[row + 1]; k++)
            starts[(size_t)rows->columns[k] + 2]++;
    }
    for (size_t column = 2; column <= rows->features + 1; column++)
        starts[column] += starts[column - 1];
    mxArray *matrix = mxCreateSparse((mwSize)count, (mwSize)rows->features,
                                     (mwSize)gb_max(starts[rows->features + 1], 1), mxREAL);
    mwIndex *row_of = mxGetIr(matrix), *column_starts = mxGetJc(matrix);
    double *values = mxGetPr(matrix);
    for (size_t i = 0; i < count; i++) {
        size_t row = listed ? listed[i] : i;
        for (size_t k = rows->starts[row]; k < rows->starts[row + 1]; k++) {
            size_t place = starts[(size_t)rows->columns[k] + 1]++;
            row_of[place] = (mwIndex)i;
            values[place] = gb_element(rows->values, rows->precision, k);
        }
    }
    for (size_t column = 0; column <= rows->features; column++)
        column_starts[column] = (mwIndex)starts[column];
    mxFree(starts);
    return matrix;
}
