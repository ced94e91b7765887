#include "io/samples.h"

#include "base/host.h"
#include "io/libsvm/sparse.h"
#include "io/mat/mat.h"
#include "io/names.h"
#include "io/sparse/market.h"
#include "io/table/table.h"

#include <stdlib.h>

/* The options that choose columns would be lost on another kind of file. */
static gb_status refuse_column_options(const char *name, const char *kind,
                                       const io_samples_options *options) {
    const char *given = options->table && options->table->columns ? "--column"
                        : options->one_hot_columns                ? "--one-hot"
                        : options->ignored_columns                ? "--ignore"
                                                                  : NULL;
    if (!given || options->label_optional)
        return GB_OK;
    return gb_fail(GB_INVALID, "%s is a %s file, and %s is for tables in text", name, kind, given);
}

static gb_status read_text(const char *source, const io_samples_options *options,
                           io_samples *samples) {
    io_text text;
    io_table_options table = options->table ? *options->table : (io_table_options){0};
    gb_status status = io_text_open_below(source, table.skip, &text);
    /* LIBSVM rows without features look like a table with one column. */
    bool one_column = options->label_optional && options->min_features == 1;
    if (status == GB_OK && io_is_market(&text))
        status = io_refuse_market(&text);
    else if (status == GB_OK && (table.separator || (!io_first_sparse_line(&text) &&
                                                     (one_column || !io_holds_only_labels(&text)))))
        status = io_read_labelled_table(&text, options, samples);
    else if (status == GB_OK &&
             (status = refuse_column_options(text.name, "LIBSVM", options)) == GB_OK)
        status = io_read_sparse(&text, options, samples);
    io_text_close(&text);
    return status;
}

static gb_status take_label_column(size_t label, gb_precision precision, io_samples *samples) {
    io_matrix *all = &samples->features;
    samples->labels = gb_host_allocate(all->rows, sizeof *samples->labels);
    if (!samples->labels)
        return GB_NO_MEMORY;
    size_t size = gb_element_size(precision), kept = all->columns - 1;
    char *bytes = all->values;
    for (size_t r = 0; r < all->rows; r++) {
        const char *row = bytes + r * all->columns * size;
        samples->labels[r] = gb_element(row, precision, label);
        memmove(bytes + r * kept * size, row, label * size);
        memmove(bytes + (r * kept + label) * size, row + (label + 1) * size, (kept - label) * size);
    }
    all->columns = kept;
    return GB_OK;
}

static gb_status read_label_variable(const char *source, const char *name, io_samples *samples) {
    io_matrix labels;
    GB_TRY(io_read_mat(source, name, IO_MAT_MATRIX, GB_F64, &labels));
    samples->labels = labels.values;
    if (gb_min(labels.rows, labels.columns) == 1 &&
        labels.rows * labels.columns == samples->features.rows)
        return GB_OK;
    return gb_fail(GB_INVALID, "%s has %zu rows, and its labels %s are %zu x %zu", source,
                   samples->features.rows, name, labels.rows, labels.columns);
}

static gb_status read_mat(const char *source, const io_samples_options *options,
                          io_samples *samples) {
    GB_TRY(refuse_column_options(source, "MAT", options));
    samples->from_table = true;
    GB_TRY(io_read_mat(source, NULL, IO_MAT_MATRIX, options->precision, &samples->features));
    size_t columns = samples->features.columns;
    bool may_lack = options->label_optional && columns == options->min_features;
    io_span choice = io_span_of(options->label_column ? options->label_column : "");
    if (!io_is_empty(choice) && !io_is_digit(*choice.begin) && !io_is_listed(choice, "last")) {
        if (may_lack && !io_mat_has_variable(source, choice.begin))
            return GB_OK;
        return read_label_variable(source, choice.begin, samples);
    }
    size_t label = io_numbered_column(choice, columns);
    if (may_lack)
        return GB_OK;
    if (label == IO_NO_COLUMN || columns == 1)
        return gb_fail(GB_INVALID,
                       "%s has %zu columns; give --label the number of the one with the labels, or "
                       "the name of a variable that holds them",
                       source, columns);
    return take_label_column(label, options->precision, samples);
}

gb_status io_read_samples(const char *source, const io_samples_options *options,
                          io_samples *samples) {
    *samples = (io_samples){0};
    gb_status status = (io_is_mat(source) ? read_mat : read_text)(source, options, samples);
    if (status != GB_OK)
        io_samples_free(samples);
    return status;
}

void io_samples_free(io_samples *samples) {
    io_free_names(samples->class_names, samples->class_name_count);
    io_free_names(samples->feature_names, samples->features.columns);
    for (size_t i = 0; i < samples->category_count; i++)
        io_free_names(samples->categories[i].names, samples->categories[i].count);
    free(samples->categories);
    free(samples->label_name);
    free(samples->labels);
    free(samples->starts);
    free(samples->columns);
    free(samples->features.values);
    *samples = (io_samples){0};
}
