/* Sparse rows, made ready for products with others.
 *
 * A few dozen samples are scattered into a dense panel that has a line only for each column that
 * one of them uses. The product of any row with them all then takes one vector operation for each
 * of its non-zeros. The columns that occur are numbered, so that finding a column's line is one
 * look-up in a table that is no larger than the data. */
#ifndef GB_SVM_CPU_DICTIONARY_H
#define GB_SVM_CPU_DICTIONARY_H

#include "compute/svm/cpu/simd/routines.h"
#include "compute/svm/rows.h"

typedef struct {
    gb_rows rows;
    uint32_t *numbers; /* of each non-zero's column, from 1 */
    size_t used;       /* columns that occur */

    struct svm_entry {
        uint32_t column, number;
    } * table;
    int table_bits;

    svm_scattered *panels; /* one for each thread */
    size_t panel_count, panel_lines;
} svm_dictionary;

/* Needs closing also after a failure. */
gb_status gb_svm_dictionary_open(svm_dictionary *dictionary, const gb_rows *rows);
void gb_svm_dictionary_close(svm_dictionary *dictionary);

/* Makes room for each of `threads` to scatter any of these rows. */
gb_status gb_svm_dictionary_reserve(svm_dictionary *dictionary, size_t threads,
                                    const gb_rows *scattered);

/* 0 for a column that does not occur. */
uint32_t gb_svm_column_number(const svm_dictionary *dictionary, uint32_t column);

#endif
