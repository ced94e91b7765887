/* How a user's file becomes the numbers that a model is trained on, so that the files it predicts
 * are given the same treatment. */
#ifndef IO_SVM_ENCODING_H
#define IO_SVM_ENCODING_H

#include "io/samples.h"

typedef struct {
    size_t features;                      /* with a column for each category */
    bool zero_based;                      /* the first feature has index 0 in LIBSVM files */
    char **feature_names;                 /* from a table's header, or NULL; see io_svm_columns() */
    char *label_column, *ignored_columns; /* as in io_samples_options; may be NULL */
    char **class_names; /* label i stands for class_names[i]; NULL where labels are themselves */
    size_t class_name_count;
    io_categories *categories; /* of the one-hot features, in their order */
    size_t category_count;
    double *low, *high; /* each feature's range, which maps to [-1, 1]; NULL without scaling */
} io_svm_encoding;

typedef struct {
    gb_precision precision;
    gb_svm_task task;
    const char *label_column, *ignored_columns; /* may be NULL */
    const char *one_hot_columns;                /* text features, by name or number; may be NULL */
    const io_table_options *table;              /* may be NULL */
    bool scale;
    bool may_be_sparse; /* unless the rows are scaled, which fills them */
} io_svm_reading;

/* Class labels that a LIBSVM model cannot hold (text, fractions, huge numbers) become names.
 * `samples` and `encoding` need freeing also after a failure. */
gb_status io_read_training_set(const char *source, const io_svm_reading *reading,
                               io_samples *samples, io_svm_encoding *encoding);

/* Reads rows to predict; the encoding, not `reading`, says whether to scale them. Their labels are
 * NULL where the file has none, and NaN for a class that the encoding cannot express. The rows have
 * the encoding's features, or more where a LIBSVM file has higher indices. */
gb_status io_read_test_set(const char *source, const io_svm_reading *reading,
                           const io_svm_encoding *encoding, io_samples *samples);

/* How many features a table has, before its categories become columns. */
size_t io_svm_columns(const io_svm_encoding *encoding);

/* As svm-train has it: 1 over the largest index. */
double io_svm_default_gamma(const io_svm_encoding *encoding);

/* The label that a class's name or number stands for, or NaN. */
double io_svm_label_of(const io_svm_encoding *encoding, const char *text);

void io_svm_encoding_free(io_svm_encoding *encoding);

#endif
