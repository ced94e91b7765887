/* gbload: the program's own readers, as a MEX file apart, since it needs no device. */
#include "base/capacity.h"
#include "base/notes.h"
#include "compute/svm/rows.h"
#include "io/svm_features.h"
#include "mex/array.h"
#include "mex/sparse.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 6, VALUE_SIZE = 4096 };

static const option sample_rows[] = {
    {"label", 0, OPTION_TEXT, .offset = offsetof(io_samples_options, label_column)},
    {"ignore", 0, OPTION_TEXT, .offset = offsetof(io_samples_options, ignored_columns)},
    {0},
};

/* Readers may note from any thread, and only the host's own may warn. */
static char notes[GB_MESSAGE_SIZE];

static void keep_note(const char *note) {
#pragma omp critical
    {
        size_t used = strlen(notes);
        snprintf(notes + used, sizeof notes - used, "%s%s", used ? "\n" : "", note);
    }
}

static gb_status read_class(const mxArray *value, io_samples_options *options) {
    char name[32];
    GB_TRY(call_read_text(value, "the class", name, sizeof name));
    options->precision = strcmp(name, "single") == 0 ? GB_F32 : GB_F64;
    options->may_be_sparse = strcmp(name, "sparse") == 0;
    if (!options->may_be_sparse && strcmp(name, class_name(options->precision)) != 0)
        return REFUSE("class", "the class must be 'single', 'double' or 'sparse', not '%s'", name);
    return GB_OK;
}

static gb_status give_sparse(const io_samples *read, mxArray **value) {
    gb_rows rows = io_feature_rows(read, GB_F64), copy __attribute__((cleanup(gb_rows_free))) = {0};
    gb_rows_choice all = {.count = rows.rows, .precision = GB_F64, .sparse = true};
    double index_bytes = (double)rows.features * sizeof(mwIndex);
    if (rows.starts && gb_dense_is_absurd(2 * index_bytes, gb_rows_size(&rows)))
        return gb_fail(GB_INVALID,
                       "a sparse matrix of %zu columns needs %s however empty they are; "
                       "renumber the features",
                       rows.features, io_show_bytes(index_bytes).text);
    if (!rows.starts)
        GB_TRY(gb_rows_copy(&rows, all, 0, &copy));
    *value = sparse_from_rows(rows.starts ? &rows : &copy, NULL, rows.rows);
    return GB_OK;
}

/* Text as it is, and numbers as the command line has them: [2 3] is "2,3". */
static gb_status read_value(const mxArray *value, const char *name, char text[VALUE_SIZE]) {
    if (!mxIsDouble(value) || mxIsComplex(value) || mxIsSparse(value))
        return call_read_text(value, name, text, VALUE_SIZE);
    size_t used = 0;
    for (size_t i = 0; i < mxGetNumberOfElements(value) && used < VALUE_SIZE; i++)
        used += (size_t)snprintf(text + used, VALUE_SIZE - used, "%s%.15g", i ? "," : "",
                                 mxGetPr(value)[i]);
    return used < VALUE_SIZE
               ? GB_OK
               : REFUSE("option", "%s has too many numbers; give a range such as '2-900'", name);
}

/* A name may keep its dashes, so that a message's advice can be typed as it stands. */
static gb_status read_options(const mex_call *call, int first, const option_group *groups,
                              char values[MAX_OPTIONS][VALUE_SIZE]) {
    for (int i = first; i + 1 < call->count; i += 2, values++) {
        char name[32];
        GB_TRY(call_read_text(call->arguments[i], "an option's name", name, sizeof name));
        GB_TRY(read_value(call->arguments[i + 1], name, *values));
        for (char *c = name; *c; c++)
            *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
        if (options_set(groups, name + strspn(name, "-"), *values) != GB_OK)
            return REFUSE("option", "%s", gb_last_error());
    }
    return GB_OK;
}

static gb_status give_matrix(const io_matrix *read, gb_precision precision, mxArray **value) {
    array matrix = {.precision = precision, .rank = 2, .sizes = {read->rows, read->columns}};
    GB_TRY(array_create(&matrix, value));
    transpose(precision, read->rows, read->columns, read->values, matrix.planes[REAL]);
    return GB_OK;
}

static gb_status load(mex_call *call, int result_count) {
    char path[PATH_MAX], values[MAX_OPTIONS][VALUE_SIZE] = {{0}};
    io_table_options table = {0};
    io_samples_options options = {.table = &table, .precision = GB_F64};
    const option_group groups[] = {
        {io_table_option_rows, &table}, {result_count == 2 ? sample_rows : NULL, &options}, {0}};
    GB_TRY(call_check_counts(call->count, 1, 2 + 2 * MAX_OPTIONS, result_count, 2));
    GB_TRY(call_read_text(call->arguments[0], "the file's name", path, sizeof path));
    bool has_class = call->count % 2 == 0;
    if (has_class)
        GB_TRY(read_class(call->arguments[1], &options));
    GB_TRY(read_options(call, 1 + has_class, groups, values));

    io_samples read __attribute__((cleanup(io_samples_free))) = {0};
    if (result_count < 2) {
        GB_TRY(io_read_matrix(path, &table, options.precision, &read.features));
    } else {
        GB_TRY(io_read_samples(path, &options, &read));
        if (read.class_names)
            return gb_fail(GB_INVALID, "%s: the labels must be numbers, not names", path);
        GB_TRY(give_matrix(&(io_matrix){read.features.rows, 1, read.labels}, GB_F64,
                           &call->results[1]));
    }
    if (options.may_be_sparse)
        return give_sparse(&read, &call->results[0]);
    return give_matrix(&read.features, options.precision, &call->results[0]);
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    mex_call call = {.count = nrhs, .arguments = prhs};
    notes[0] = '\0';
    io_listen_to_notes(keep_note);
    gb_status status = load(&call, nlhs);
    if (notes[0])
        mexWarnMsgIdAndTxt("gpubench:note", "%s", notes);
    call_finish("", status, &call, nlhs, plhs);
}
