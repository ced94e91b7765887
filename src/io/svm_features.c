#include "io/svm_features.h"

#include "base/host.h"
#include "base/status.h"
#include "io/allocate.h"

#include <stdlib.h>
#include <string.h>

gb_status io_reshape_matrix(io_matrix *matrix, gb_precision from, gb_precision to, size_t columns) {
    if (from == to && columns == matrix->columns)
        return GB_OK;
    io_matrix copy;
    GB_TRY(io_allocate_matrix("a copy of the features", matrix->rows, columns, to, &copy));
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t k = 0; k < columns; k++)
            gb_store(copy.values, to, i * columns + k,
                     k < matrix->columns ? gb_element(matrix->values, from, i * matrix->columns + k)
                                         : 0);
    free(matrix->values);
    *matrix = copy;
    return GB_OK;
}

gb_status io_reshape_samples(io_samples *samples, gb_precision from, gb_precision to,
                             size_t columns) {
    io_matrix *matrix = &samples->features;
    if (!samples->starts)
        return io_reshape_matrix(matrix, from, to, columns);
    io_matrix non_zeros = {1, samples->starts[matrix->rows], matrix->values};
    GB_TRY(io_reshape_matrix(&non_zeros, from, to, non_zeros.columns));
    *matrix = (io_matrix){matrix->rows, columns, non_zeros.values};
    return GB_OK;
}

gb_status io_make_dense(io_samples *samples, size_t columns) {
    io_matrix *given = &samples->features, dense;
    if (!samples->starts)
        return io_reshape_matrix(given, GB_F64, GB_F64, columns);
    GB_TRY(io_allocate_matrix("a copy of the features", given->rows, columns, GB_F64, &dense));
    double *values = memset(dense.values, 0, given->rows * columns * sizeof *values);
    for (size_t row = 0; row < given->rows; row++)
        for (size_t i = samples->starts[row]; i < samples->starts[row + 1]; i++)
            if (samples->columns[i] < columns)
                values[row * columns + samples->columns[i]] = ((double *)given->values)[i];
    free(given->values);
    free(samples->starts);
    free(samples->columns);
    samples->starts = NULL;
    samples->columns = NULL;
    *given = dense;
    return GB_OK;
}

static bool has_first_feature(const io_samples *samples, gb_precision precision, size_t row) {
    if (!samples->starts)
        return gb_element(samples->features.values, precision, row * samples->features.columns) !=
               0;
    return samples->starts[row] < samples->starts[row + 1] &&
           samples->columns[samples->starts[row]] == 0;
}

bool io_drop_empty_first_feature(io_samples *samples, gb_precision precision) {
    io_matrix *matrix = &samples->features;
    for (size_t row = 0; row < matrix->rows; row++)
        if (has_first_feature(samples, precision, row))
            return false;
    size_t kept = --matrix->columns, size = gb_element_size(precision);
    char *bytes = matrix->values;
    for (size_t i = 0; samples->starts && i < samples->starts[matrix->rows]; i++)
        samples->columns[i]--;
    for (size_t row = 0; !samples->starts && row < matrix->rows; row++)
        memmove(bytes + row * kept * size, bytes + (row * (kept + 1) + 1) * size, kept * size);
    return true;
}
