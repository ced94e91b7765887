/* Preparing a matrix of features for an SVM. */
#ifndef IO_SVM_FEATURES_H
#define IO_SVM_FEATURES_H

#include "io/samples.h"

static inline gb_samples io_matrix_samples(const io_matrix *matrix, gb_precision precision) {
    return (gb_samples){matrix->rows, matrix->columns, precision, matrix->values};
}

static inline gb_rows io_feature_rows(const io_samples *samples, gb_precision precision) {
    const io_matrix *matrix = &samples->features;
    return (gb_rows){matrix->rows,   matrix->columns, precision,
                     matrix->values, samples->starts, samples->columns};
}

/* Changes the precision, and widens the rows with zeros, in either storage. */
gb_status io_reshape_samples(io_samples *samples, gb_precision from, gb_precision to,
                             size_t columns);

/* Stores the rows dense, with so many columns. They are doubles. */
gb_status io_make_dense(io_samples *samples, size_t columns);

/* Drops the first feature if it is 0 in every row, and says whether it did. */
bool io_drop_empty_first_feature(io_samples *samples, gb_precision precision);

/* Changes the precision, and the number of columns by adding zeros or dropping the last ones. */
gb_status io_reshape_matrix(io_matrix *matrix, gb_precision from, gb_precision to, size_t columns);

#endif
