#include "io/svm_features.h"

#include "base/host.h"
#include "base/status.h"
#include "io/allocate.h"

#include <stdlib.h>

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

void io_find_ranges(const io_matrix *matrix, gb_precision precision, double *low, double *high) {
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t k = 0; k < matrix->columns; k++) {
            double value = gb_element(matrix->values, precision, i * matrix->columns + k);
            low[k] = i == 0 || value < low[k] ? value : low[k];
            high[k] = i == 0 || value > high[k] ? value : high[k];
        }
}

void io_scale_columns(io_matrix *matrix, const double *low, const double *high) {
    double *value = matrix->values;
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t k = 0; k < matrix->columns; k++, value++) {
            /* Halves, because the difference of two doubles can overflow. */
            double half_range = high[k] / 2 - low[k] / 2;
            *value = half_range > 0 ? (*value / 2 - low[k] / 2) / half_range * 2 - 1 : 0;
        }
}
