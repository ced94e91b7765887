/* The readers of gpubench_inputs.h: src/io's, with the case's settings and its ownership. */
#include "base/status.h"
#include "harness/problem.h"
#include "io/matrix.h"
#include "io/svm_encoding.h"
#include "io/svm_features.h"

static gb_status check_file(const gb_case *view, size_t file) {
    return file < view->path_count
               ? GB_OK
               : gb_fail(GB_INVALID, "file %zu is needed, and the case has %zu; give --input again",
                         file + 1, view->path_count);
}

static gb_status keep_matrix(gb_case *view, io_matrix read, gb_matrix *matrix) {
    *matrix = (gb_matrix){read.rows, read.columns, read.values};
    return problem_keep((case_problem *)view, read.values);
}

/* A generated file holds numbers alone, whatever they happen to look like. */
static const io_table_options *options_for(const gb_case *view, const io_table_options *generated) {
    return view->input_count ? &((const case_problem *)view)->spec->table : generated;
}

gb_status gb_read_matrix(gb_case *view, size_t file, gb_matrix *matrix) {
    static const io_table_options generated = {.header = IO_HEADER_NO};
    io_matrix read;
    GB_TRY(check_file(view, file));
    GB_TRY(
        io_read_matrix(view->paths[file], options_for(view, &generated), view->precision, &read));
    return keep_matrix(view, read, matrix);
}

gb_status gb_read_signal(gb_case *view, size_t file, gb_matrix *signal) {
    static const io_table_options generated = {.columns = "1,2", .header = IO_HEADER_NO};
    io_matrix read;
    GB_TRY(check_file(view, file));
    GB_TRY(
        io_read_signal(view->paths[file], options_for(view, &generated), view->precision, &read));
    return keep_matrix(view, read, signal);
}

static gb_status keep_samples(gb_case *view, io_samples *read, gb_labelled_samples *kept) {
    *kept =
        (gb_labelled_samples){io_matrix_samples(&read->features, view->precision), read->labels};
    void *values = read->features.values;
    read->features.values = NULL;
    GB_TRY(problem_keep((case_problem *)view, values));
    read->labels = NULL;
    return problem_keep((case_problem *)view, (void *)kept->labels);
}

static gb_status read_sets(const gb_case *view, const io_svm_reading *reading,
                           io_svm_encoding *encoding, io_samples *training, io_samples *held_out) {
    GB_TRY(io_read_training_set(view->paths[0], reading, training, encoding));
    if (view->path_count == 1)
        return GB_OK;
    GB_TRY(io_read_test_set(view->paths[1], reading, encoding, held_out));
    return io_reshape_matrix(&training->features, reading->precision, reading->precision,
                             held_out->features.columns);
}

gb_status gb_read_samples(gb_case *view, gb_svm_task task, const char *label_column,
                          const char *ignored_columns, const char *one_hot_columns, bool scale,
                          gb_labelled_samples *training, gb_labelled_samples *held_out) {
    io_svm_reading reading = {.precision = view->precision,
                              .task = task,
                              .label_column = label_column,
                              .ignored_columns = ignored_columns,
                              .one_hot_columns = one_hot_columns,
                              .table = options_for(view, NULL),
                              .scale = scale};
    io_svm_encoding encoding = {0};
    io_samples sets[2] = {0};
    GB_TRY(check_file(view, 0));
    gb_status status = read_sets(view, &reading, &encoding, &sets[0], &sets[1]);
    if (status == GB_OK)
        status = keep_samples(view, &sets[0], training);
    if (status == GB_OK)
        status = keep_samples(view, &sets[1], held_out);
    io_samples_free(&sets[0]);
    io_samples_free(&sets[1]);
    io_svm_encoding_free(&encoding);
    return status;
}
