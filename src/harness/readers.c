/* The readers of gpubench_inputs.h: src/io's, with the case's settings and its ownership. */
#include "base/status.h"
#include "harness/problem.h"
#include "io/matrix.h"
#include "io/sparse/csr.h"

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

gb_status gb_read_sparse(gb_case *view, size_t file, gb_csr *matrix) {
    GB_TRY(check_file(view, file));
    GB_TRY(io_read_csr(view->paths[file], view->precision, matrix));
    const void *arrays[] = {matrix->row_starts, matrix->column_indices, matrix->values};
    gb_status status = GB_OK;
    for (size_t i = 0; i < GB_COUNT_OF(arrays); i++)
        if (problem_keep((case_problem *)view, (void *)arrays[i]) != GB_OK)
            status = GB_NO_MEMORY;
    return status;
}
