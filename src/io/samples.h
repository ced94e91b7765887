/* Labelled samples from a LIBSVM file or from a table with a label column. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include "io/matrix.h"

typedef struct {
    io_matrix features; /* dense */
    double *labels;
    char **class_names; /* for text labels, which then count from 0 in this list; else NULL */
    size_t class_name_count;
} io_samples;

typedef struct {
    gb_precision precision;
    const char *label_column; /* a table's label column, by name or number; may be NULL */
    size_t min_features;      /* pads a LIBSVM file's rows with zeros to this many */
} io_samples_options;

gb_status io_read_samples(const char *source, const io_samples_options *options,
                          io_samples *samples);
void io_samples_free(io_samples *samples);

#endif
