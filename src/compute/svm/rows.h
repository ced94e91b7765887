/* Dense and sparse rows on the host: which storage suits them, and copies in either. */
#ifndef GB_SVM_ROWS_H
#define GB_SVM_ROWS_H

#include "base/host.h"

static inline gb_rows gb_rows_of(const gb_samples *samples) {
    return (gb_rows){samples->rows, samples->features, samples->precision, samples->values, NULL,
                     NULL};
}

/* The values that are stored. */
static inline size_t gb_rows_size(const gb_rows *rows) {
    return rows->starts ? rows->starts[rows->rows] : rows->rows * rows->features;
}

/* Where a row's values begin. */
static inline size_t gb_rows_start(const gb_rows *rows, size_t row) {
    return rows->starts ? rows->starts[row] : row * rows->features;
}

/* Whether rows with this many non-zeros are better kept sparse. */
bool gb_sparse_suits(size_t rows, size_t features, size_t non_zeros);
/* Whether so many bytes are out of all proportion to the non-zeros that they would hold. */
bool gb_dense_is_absurd(double bytes, size_t non_zeros);
/* gb_sparse_suits() for rows in memory. Dense ones are judged by a sample. */
bool gb_rows_suit_sparse(const gb_rows *rows);

typedef struct {
    const uint32_t *listed; /* the rows to take, or NULL for a run of them from `first` */
    size_t first, count;
    gb_precision precision;
    bool sparse;
} gb_rows_choice;

/* `threads` may be 0 for every usable core. `copy` needs gb_rows_free() also after a failure. */
gb_status gb_rows_copy(const gb_rows *rows, gb_rows_choice choice, int threads, gb_rows *copy);
void gb_rows_free(gb_rows *rows);

#endif
