/* Reading a piece of text with each of the readers, and showing the result as text. */
#ifndef TESTS_READINGS_H
#define TESTS_READINGS_H

#include "io/samples.h"

typedef gb_status reader(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix);

/* Gives the matrix as "1 2;3 4", or the error. */
const char *matrix_as_text(reader *read, const io_table_options *options, gb_precision precision,
                           const char *content);

/* Gives the samples as "label|1 2;label|3 4;", or the error. */
const char *samples_as_text(io_samples_options options, const char *content);

#endif
