/* gbload: the program's own readers, as a MEX file apart, since it needs no device. */
#include "base/notes.h"
#include "io/samples.h"
#include "mex/array.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Readers may note from any thread, and only the host's own may warn. */
static char notes[GB_MESSAGE_SIZE];

static void keep_note(const char *note) {
#pragma omp critical
    {
        size_t used = strlen(notes);
        snprintf(notes + used, sizeof notes - used, "%s%s", used ? "\n" : "", note);
    }
}

static gb_status read_precision(const mex_call *call, gb_precision *precision) {
    char name[32] = "double";
    if (call->count > 1)
        GB_TRY(call_read_text(call->arguments[1], "the class", name, sizeof name));
    *precision = strcmp(name, "single") == 0 ? GB_F32 : GB_F64;
    if (strcmp(name, class_name(*precision)) != 0)
        return REFUSE("class", "the class must be 'single' or 'double', not '%s'", name);
    return GB_OK;
}

static gb_status give_matrix(const io_matrix *read, gb_precision precision, mxArray **value) {
    array matrix = {.precision = precision, .rank = 2, .sizes = {read->rows, read->columns}};
    GB_TRY(array_create(&matrix, value));
    transpose(precision, read->rows, read->columns, read->values, matrix.planes[REAL]);
    return GB_OK;
}

static gb_status load(mex_call *call, int result_count) {
    char path[PATH_MAX];
    io_samples_options options = {0};
    GB_TRY(call_check_counts(call->count, 1, 2, result_count, 2));
    GB_TRY(call_read_text(call->arguments[0], "the file's name", path, sizeof path));
    GB_TRY(read_precision(call, &options.precision));

    io_samples read __attribute__((cleanup(io_samples_free))) = {0};
    if (result_count < 2) {
        GB_TRY(io_read_matrix(path, NULL, options.precision, &read.features));
    } else {
        GB_TRY(io_read_samples(path, &options, &read));
        if (read.class_names)
            return gb_fail(GB_INVALID, "%s: the labels must be numbers, not names", path);
        GB_TRY(give_matrix(&(io_matrix){read.features.rows, 1, read.labels}, GB_F64,
                           &call->results[1]));
    }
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
