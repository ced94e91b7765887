#include "io/matrix.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/libsvm/sparse.h"
#include "io/mat/mat.h"
#include "io/sparse/market.h"
#include "io/table/table.h"

#include <stdlib.h>

static gb_status read_matrix_table(io_table *table, io_matrix *matrix) {
    const char *list = table->options.columns;
    if (list && !io_is_listed(io_span_of(list), "all"))
        GB_TRY(io_keep_columns(&table->columns, list));
    GB_TRY(io_table_count(table, io_count_values(&table->columns)));
    GB_TRY(io_table_read(table, IO_THREADED, matrix));
    if (table->comma_doubt)
        io_note("%s was read as two columns of whole numbers; if its commas are decimal commas, "
                "give --separator none",
                table->text->name);
    return GB_OK;
}

static gb_status read_text(const char *source, io_table *table, io_matrix *matrix) {
    io_text *text = table->text;
    GB_TRY(io_text_open_below(source, table->options.skip, text));
    if (io_is_market(text) && !table->is_signal && table->options.columns)
        return gb_fail(GB_INVALID, "%s is a Matrix Market file, and --column is for tables",
                       text->name);
    if (io_is_market(text))
        return table->is_signal ? io_refuse_market(text)
                                : io_read_dense_market(text, table->precision, matrix);
    if (!table->options.separator && io_first_sparse_line(text))
        return io_fail_at(text, io_first_sparse_line(text),
                          "this is a LIBSVM file (index:value), and plain numbers are needed; if "
                          "it is a table, give its --separator");
    GB_TRY(io_table_open(table));
    return (table->is_signal ? io_read_signal_table : read_matrix_table)(table, matrix);
}

static gb_status read_mat(const char *source, const char *list, bool signal, gb_precision precision,
                          io_matrix *matrix) {
    io_matrix all = {0};
    /* Only a real array has columns to choose from, and a signal's vector has none. */
    bool has_columns = (signal || list) &&
                       io_read_mat(source, NULL, IO_MAT_MATRIX, GB_F64, &all) == GB_OK &&
                       (list || gb_min(all.rows, all.columns) > 1);
    if (!has_columns) {
        free(all.values);
        return io_read_mat(source, NULL, signal && !list ? IO_MAT_SIGNAL : IO_MAT_MATRIX, precision,
                           matrix);
    }
    io_columns columns;
    gb_status status = io_open_columns(source, 0, all.columns, &columns);
    if (status == GB_OK)
        status = signal ? io_choose_signal(&columns, &all, list) : io_keep_columns(&columns, list);
    if (status == GB_OK)
        status = io_gather_columns(&columns, &all, precision, matrix);
    io_close_columns(&columns);
    free(all.values);
    return status;
}

static gb_status read_source(const char *source, const io_table_options *options, bool signal,
                             gb_precision precision, io_matrix *matrix) {
    *matrix = (io_matrix){0};
    io_text text = {.descriptor = -1};
    io_table table = {&text, options ? *options : (io_table_options){0}, precision,
                      .is_signal = signal};
    gb_status status = io_is_mat(source)
                           ? read_mat(source, table.options.columns, signal, precision, matrix)
                           : read_text(source, &table, matrix);
    io_table_close(&table);
    io_text_close(&text);
    if (status != GB_OK) {
        free(matrix->values);
        *matrix = (io_matrix){0};
    }
    return status;
}

gb_status io_read_matrix(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix) {
    return read_source(source, options, false, precision, matrix);
}

gb_status io_read_signal(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *signal) {
    return read_source(source, options, true, precision, signal);
}
