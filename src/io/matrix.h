/* Matrices and signals from files. A source is a path, "-" for standard input, or FILE.mat:NAME.
 * Whatever is wrong with one gives GB_INVALID, naming the file, the line and the cause. */
#ifndef IO_MATRIX_H
#define IO_MATRIX_H

#include "io/table_options.h"

typedef struct {
    size_t rows, columns;
    void *values; /* row-major, in the precision asked for; release with free() */
} io_matrix;

gb_status io_read_matrix(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix);

/* Gives one row for each point, with two columns: real and imaginary. */
gb_status io_read_signal(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *signal);

#endif
