/* Labelled samples from a LIBSVM file, from a table with a label column, or from a MAT file. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include "io/matrix.h"

/* The different texts in a column. Its feature holds their places in this list. */
typedef struct {
    size_t feature, column; /* from 0: among the features, and in the file */
    char **names;
    size_t count;
} io_categories;

typedef struct {
    io_matrix features;
    size_t *starts; /* NULL, or these two are as in gb_rows, and `features` has the non-zeros */
    uint32_t *columns;
    double *labels;     /* NULL where they were optional and the file has none */
    char **class_names; /* for text labels, which then count from 0 in this list; else NULL */
    size_t class_name_count;
    char **feature_names;      /* one for each column of `features`, from a header; else NULL */
    char *label_name;          /* likewise */
    io_categories *categories; /* for the features that hold text */
    size_t category_count;
    bool from_table; /* so its columns are all there are; a LIBSVM file leaves zeros out */
    bool zero_based; /* a LIBSVM file whose first feature has index 0 */
} io_samples;

typedef struct {
    /* A table's label column: a name, a number from 1, or "last"; in a MAT file also a variable.
     * With NULL it is the one column called label, class or target, or the one that holds text. */
    const char *label_column;
    const char *ignored_columns;   /* names or numbers with commas between them; may be NULL */
    const char *one_hot_columns;   /* likewise: those that hold categories */
    const io_table_options *table; /* may be NULL */
    gb_precision precision;
    bool may_be_sparse; /* for a LIBSVM file that is mostly zeros */

    /* For rows to predict. */
    bool label_optional;        /* a table with just min_features columns is taken to have none */
    bool zero_based;            /* as the training set was, even if index 0 does not occur here */
    size_t min_features;        /* the model's; a LIBSVM file's rows are padded to it with zeros */
    char *const *feature_names; /* picks these from a table with a header, in order; may be NULL */
    const io_categories *categories; /* says which features hold text */
    size_t category_count;
} io_samples_options;

/* Leaves `samples` empty after a failure. Class names are in the order met, and equal whatever the
 * case of their letters. */
gb_status io_read_samples(const char *source, const io_samples_options *options,
                          io_samples *samples);
void io_samples_free(io_samples *samples);

#endif
