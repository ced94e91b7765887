#include "io/svm_encoding.h"

#include "base/host.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/span.h"
#include "base/status.h"
#include "compute/svm/arguments.h"
#include "compute/svm/classes.h"
#include "compute/svm/rows.h"
#include "compute/svm/scaling.h"
#include "io/names.h"
#include "io/one_hot.h"
#include "io/svm_features.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* More fractions than this are measurements, not the names of classes. */
enum { MAX_FRACTIONAL_CLASSES = 32 };

static gb_status copy_text(const char *text, char **copy) {
    *copy = text ? strdup(text) : NULL;
    return *copy || !text ? GB_OK : gb_fail(GB_NO_MEMORY, "out of memory for a name");
}

static double label_of_name(const io_svm_encoding *encoding, const char *name) {
    size_t i = io_find_name(encoding->class_names, encoding->class_name_count, io_span_of(name));
    return i < encoding->class_name_count ? (double)i : NAN;
}

size_t io_svm_columns(const io_svm_encoding *encoding) {
    return encoding->features - io_one_hot_growth(encoding->categories, encoding->category_count);
}

double io_svm_default_gamma(const io_svm_encoding *encoding) {
    return 1 / (double)gb_max(encoding->features - encoding->zero_based, 1);
}

static void name_number(double value, char name[IO_NUMBER_SIZE + 1]) {
    *io_format_double(name, value == 0 ? 0 : value) = '\0';
}

static double label_of_number(const io_svm_encoding *encoding, double value) {
    if (!encoding->class_names)
        return value;
    char name[IO_NUMBER_SIZE + 1];
    name_number(value, name);
    return label_of_name(encoding, name);
}

double io_svm_label_of(const io_svm_encoding *encoding, const char *text) {
    double value;
    io_number number = io_parse_double(text, text + strlen(text), &value);
    return number.outcome == IO_NUMBER_OK && *number.end == '\0' ? label_of_number(encoding, value)
                                                                 : label_of_name(encoding, text);
}

static gb_status refuse_text_targets(const char *source, const io_samples *samples) {
    return gb_fail(GB_INVALID, "%s: the label '%s' is text, and regression needs numbers", source,
                   io_show(io_span_of(samples->class_names[0])).text);
}

/* LIBSVM cuts labels down to an int, which would merge 0.2 with 0.7. */
static gb_status name_odd_labels(const char *source, const gb_svm_classes *classes,
                                 io_samples *samples, io_svm_encoding *encoding) {
    bool fractions = false, huge = false;
    for (size_t i = 0; i < classes->count; i++) {
        fractions |= classes->labels[i] != floor(classes->labels[i]);
        huge |= fabs(classes->labels[i]) > INT_MAX;
    }
    if (fractions && classes->count > MAX_FRACTIONAL_CLASSES)
        return gb_fail(GB_INVALID,
                       "%s has %zu different labels that are not all whole numbers, so they do not "
                       "look like classes; for regression use train -s 3, or --task regress",
                       source, classes->count);
    if (classes->count > MAX_FRACTIONAL_CLASSES && classes->count > samples->features.rows / 4)
        io_note("%s has %zu classes in %zu rows; is it meant for regression?", source,
                classes->count, samples->features.rows);
    if (!fractions && !huge)
        return GB_OK;
    io_note("%s: the labels are not all integers of 32 bits; each of the %zu values is a class",
            source, classes->count);
    encoding->class_names = gb_host_allocate(classes->count, sizeof *encoding->class_names);
    if (!encoding->class_names)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < classes->count; i++) {
        char name[IO_NUMBER_SIZE + 1];
        name_number(classes->labels[i], name);
        GB_TRY(copy_text(name, &encoding->class_names[encoding->class_name_count++]));
        for (size_t k = classes->starts[i]; k < classes->starts[i + 1]; k++)
            samples->labels[classes->rows[k]] = (double)i;
    }
    return GB_OK;
}

static gb_status learn_classes(const char *source, io_samples *samples, io_svm_encoding *encoding) {
    if (gb_svm_require_two_classes(samples->labels, samples->features.rows) != GB_OK)
        return gb_fail(GB_INVALID, "%s: %s", source, gb_last_error());
    encoding->class_names = samples->class_names;
    encoding->class_name_count = samples->class_name_count;
    samples->class_names = NULL;
    samples->class_name_count = 0;
    if (encoding->class_names)
        return GB_OK;
    gb_svm_classes classes;
    gb_status status = gb_svm_group(samples->labels, NULL, samples->features.rows, &classes);
    if (status == GB_OK)
        status = name_odd_labels(source, &classes, samples, encoding);
    gb_svm_classes_free(&classes);
    return status;
}

/* One gamma serves all features, so a wide one drowns the others. */
static void hint_at_scaling(const char *source, const io_svm_encoding *encoding) {
    size_t widest = 0;
    double widest_range = 0, narrowest_range = INFINITY;
    for (size_t k = 0; k < encoding->features; k++) {
        double range = encoding->high[k] - encoding->low[k];
        widest = range > widest_range ? k : widest;
        widest_range = fmax(widest_range, range);
        narrowest_range = range > 0 ? fmin(narrowest_range, range) : narrowest_range;
    }
    bool uneven = widest_range > 10 && widest_range > 100 * narrowest_range;
    if (uneven || widest_range > 100 || (widest_range > 0 && widest_range < 1e-3))
        io_note("%s: the features are far out of scale (the widest, number %zu, runs from %g to "
                "%g); --scale usually gives a better model",
                source, widest + 1, encoding->low[widest], encoding->high[widest]);
}

/* `features` are doubles, and end in `precision`. */
static gb_status scale(const char *source, const io_svm_encoding *encoding, gb_precision precision,
                       io_matrix *features) {
    gb_samples given = io_matrix_samples(features, GB_F64);
    gb_svm_scale(&given, encoding->low, encoding->high, features->values);
    GB_TRY(io_reshape_matrix(features, GB_F64, precision, encoding->features));
    gb_samples scaled = io_matrix_samples(features, precision);
    gb_rows rows = gb_rows_of(&scaled);
    if (gb_svm_check_finite(&rows, "data") != GB_OK)
        return gb_fail(GB_INVALID, "%s: after scaling, %s", source, gb_last_error());
    return GB_OK;
}

static gb_status learn_ranges(const char *source, const io_svm_reading *reading,
                              io_matrix *features, io_svm_encoding *encoding) {
    encoding->low = gb_host_allocate(encoding->features, sizeof *encoding->low);
    encoding->high = gb_host_allocate(encoding->features, sizeof *encoding->high);
    if (!encoding->low || !encoding->high)
        return GB_NO_MEMORY;
    gb_samples given = io_matrix_samples(features, reading->scale ? GB_F64 : reading->precision);
    gb_svm_find_ranges(&given, NULL, given.rows, encoding->low, encoding->high);
    if (reading->scale)
        return scale(source, encoding, reading->precision, features);
    hint_at_scaling(source, encoding);
    free(encoding->low);
    free(encoding->high);
    encoding->low = encoding->high = NULL;
    return GB_OK;
}

gb_status io_read_training_set(const char *source, const io_svm_reading *reading,
                               io_samples *samples, io_svm_encoding *encoding) {
    *encoding = (io_svm_encoding){0};
    io_samples_options options = {.precision = reading->scale ? GB_F64 : reading->precision,
                                  .label_column = reading->label_column,
                                  .ignored_columns = reading->ignored_columns,
                                  .one_hot_columns = reading->one_hot_columns,
                                  .table = reading->table,
                                  .may_be_sparse = reading->may_be_sparse && !reading->scale};
    GB_TRY(io_read_samples(source, &options, samples));
    encoding->features = samples->features.columns;
    encoding->zero_based = samples->zero_based;
    encoding->feature_names = samples->feature_names;
    samples->feature_names = NULL;
    GB_TRY(io_expand_categories(source, samples->categories, samples->category_count,
                                options.precision, samples));
    encoding->features = samples->features.columns;
    encoding->categories = samples->categories;
    encoding->category_count = samples->category_count;
    samples->categories = NULL;
    samples->category_count = 0;
    if (samples->from_table) {
        /* A name outlasts a change in the order of the columns. */
        bool named = samples->label_name && *samples->label_name;
        GB_TRY(copy_text(named ? samples->label_name : reading->label_column,
                         &encoding->label_column));
        if (!encoding->feature_names)
            GB_TRY(copy_text(reading->ignored_columns, &encoding->ignored_columns));
    }
    if (reading->task == GB_SVM_CLASSIFY)
        GB_TRY(learn_classes(source, samples, encoding));
    else if (samples->class_names)
        return refuse_text_targets(source, samples);
    /* Scaling would fill sparse rows, so it is no advice for them. */
    return samples->starts ? GB_OK : learn_ranges(source, reading, &samples->features, encoding);
}

static void match_classes(const char *source, const io_svm_encoding *encoding,
                          io_samples *samples) {
    size_t unknown = 0, first_unknown = 0;
    for (size_t i = 0; i < samples->features.rows; i++) {
        double *label = &samples->labels[i];
        *label = samples->class_names
                     ? label_of_name(encoding, samples->class_names[(size_t)*label])
                     : label_of_number(encoding, *label);
        if (isnan(*label) && unknown++ == 0)
            first_unknown = i + 1;
    }
    if (unknown > 0)
        io_note("%s: rows whose label is none of the model's classes count as wrong: %zu of them, "
                "from row %zu on",
                source, unknown, first_unknown);
}

/* Where one file counts its features from 0 and the other from 1, the widths must bear that out. */
static gb_status match_first_index(const char *source, const io_svm_encoding *encoding,
                                   gb_precision precision, io_samples *samples) {
    io_matrix *matrix = &samples->features;
    size_t features = encoding->features;
    if (samples->zero_based && !encoding->zero_based) {
        if (matrix->columns > features)
            return gb_fail(GB_INVALID,
                           "%s has indices 0 to %zu, and the model has 1 to %zu; number the "
                           "features as in training",
                           source, matrix->columns - 1, features);
        io_note("%s counts features from 0 and the model from 1, so its 0 is the model's 1",
                source);
    } else if (encoding->zero_based && matrix->columns == features + 1 &&
               io_drop_empty_first_feature(samples, precision)) {
        io_note("%s counts features from 1 and the model from 0, so its 1 is the model's 0",
                source);
    }
    return GB_OK;
}

static gb_status check_columns(const char *source, const io_svm_reading *reading,
                               const io_svm_encoding *encoding, const io_samples *samples) {
    size_t columns = samples->features.columns, wanted = io_svm_columns(encoding);
    if (columns != wanted)
        return gb_fail(
            GB_INVALID, "%s has %zu columns of features, and the model has %zu%s", source, columns,
            wanted, columns > wanted ? "; --label, --ignore and --column set columns aside" : "");
    if (samples->category_count != encoding->category_count)
        return gb_fail(GB_INVALID, "%s must be a table in text, as the model has one-hot features",
                       source);
    if (encoding->ignored_columns && !reading->ignored_columns && !samples->labels)
        return gb_fail(
            GB_INVALID,
            "%s has no labels, so the columns that training ignored (%s) may have moved; "
            "give their numbers in this file with --ignore",
            source, io_show(io_span_of(encoding->ignored_columns)).text);
    return GB_OK;
}

gb_status io_read_test_set(const char *source, const io_svm_reading *reading,
                           const io_svm_encoding *encoding, io_samples *samples) {
    io_samples_options options = {
        .precision = encoding->low ? GB_F64 : reading->precision,
        .label_column = reading->label_column ? reading->label_column : encoding->label_column,
        .ignored_columns =
            reading->ignored_columns ? reading->ignored_columns : encoding->ignored_columns,
        .table = reading->table,
        .min_features = io_svm_columns(encoding),
        .categories = encoding->categories,
        .category_count = encoding->category_count,
        .may_be_sparse = reading->may_be_sparse || encoding->low,
        .label_optional = true,
        .feature_names = encoding->feature_names,
        .zero_based = encoding->zero_based,
    };
    GB_TRY(io_read_samples(source, &options, samples));
    GB_TRY(samples->from_table ? check_columns(source, reading, encoding, samples)
                               : match_first_index(source, encoding, options.precision, samples));
    if (samples->from_table)
        GB_TRY(io_expand_categories(source, encoding->categories, encoding->category_count,
                                    options.precision, samples));
    else if (samples->features.columns < encoding->features)
        GB_TRY(
            io_reshape_samples(samples, options.precision, options.precision, encoding->features));
    if (reading->task == GB_SVM_REGRESS && samples->class_names)
        return refuse_text_targets(source, samples);
    if (reading->task == GB_SVM_CLASSIFY && samples->labels)
        match_classes(source, encoding, samples);
    if (!encoding->low)
        return GB_OK;
    /* A feature beyond the encoding's was 0 throughout training, and so is scaled to 0. */
    GB_TRY(io_make_dense(samples, encoding->features));
    return scale(source, encoding, reading->precision, &samples->features);
}

void io_svm_encoding_free(io_svm_encoding *encoding) {
    /* The names were taken from samples, and are freed as theirs are. */
    io_samples_free(&(io_samples){.features.columns = io_svm_columns(encoding),
                                  .categories = encoding->categories,
                                  .category_count = encoding->category_count,
                                  .feature_names = encoding->feature_names,
                                  .class_names = encoding->class_names,
                                  .class_name_count = encoding->class_name_count});
    free(encoding->label_column);
    free(encoding->ignored_columns);
    free(encoding->low);
    free(encoding->high);
    *encoding = (io_svm_encoding){0};
}
