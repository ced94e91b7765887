#include "io/matrix.h"

#include "base/notes.h"
#include "io/libsvm/sparse.h"
#include "io/mat/mat.h"
#include "io/sparse/market.h"
#include "io/table/cells.h"
#include "io/table/table.h"

typedef gb_status table_reader(io_table *table, io_matrix *matrix);

static gb_status read_matrix(io_table *table, io_matrix *matrix) {
    GB_TRY(io_table_count(table));
    GB_TRY(io_table_read(table, IO_THREADED, matrix));
    if (table->layout.doubtful_line)
        io_note("%s was read as two columns of whole numbers; if its commas are decimal commas, "
                "make its first line sep=;",
                table->text->name);
    return GB_OK;
}

static bool first_row_is_complex(const io_table *table) {
    io_span line = io_without_comment(table->text->head[table->layout.first_row].text);
    io_cells cells = io_split(line, table->layout.separator);
    for (io_cell cell; io_next_cell(&cells, &cell);)
        if (io_read_cell(cell.text, GB_F64).kind == IO_CELL_COMPLEX)
            return true;
    return false;
}

static gb_status check_two_parts(const io_table *table, size_t first) {
    if (table->layout.doubtful_line)
        return io_fail_at(table->text, table->layout.doubtful_line,
                          "the comma is ambiguous: 1,5 may be 1.5 or 1+5i; make the first line "
                          "sep=; for decimal commas, or sep=, for two columns");
    if (!table->names)
        return GB_OK;
    io_span name = table->names[first], word = name;
    for (word.end = word.begin; word.end < name.end && !io_is_one_of(*word.end, " _([/");)
        word.end++;
    if (io_is_listed(word, "t time timestamp seconds index sample im imag imaginary mag magnitude"))
        return io_fail_at(table->text, table->text->lines_before + 1,
                          "two columns are read as the real and the imaginary part, but the first "
                          "is called '%s'",
                          io_show(name).text);
    return GB_OK;
}

static gb_status read_signal(io_table *table, io_matrix *signal) {
    size_t columns = 0, first = 0;
    for (size_t i = 0; i < table->layout.width; i++)
        if (table->roles[i] == IO_COLUMN_REAL && columns++ == 0)
            first = i;
    bool two_parts = columns == 2 && !first_row_is_complex(table);
    if (two_parts || table->layout.doubtful_line)
        GB_TRY(check_two_parts(table, first));
    for (size_t i = 0; !two_parts && i < table->layout.width; i++)
        if (table->roles[i] == IO_COLUMN_REAL)
            table->roles[i] = IO_COLUMN_COMPLEX;

    GB_TRY(io_table_count(table));
    if (!two_parts && columns > 1 && table->rows.count > 1)
        return io_fail_at(table->text, table->text->lines_before + 1,
                          "there are %zu columns; a signal is one column, one row, or two columns "
                          "with its real and imaginary parts",
                          columns);
    GB_TRY(io_table_read(table, IO_THREADED, signal));
    signal->rows *= signal->columns / 2;
    signal->columns = 2;
    return GB_OK;
}

static gb_status read_text(const char *source, gb_precision precision, table_reader *read,
                           io_matrix *matrix) {
    io_text text;
    io_table table = {0};
    gb_status status = io_text_open(source, &text);
    if (status == GB_OK && io_is_market(&text)) {
        status = read == read_matrix ? io_read_dense_market(&text, precision, matrix)
                                     : io_refuse_market(&text);
        io_text_close(&text);
        return status;
    }
    if (status == GB_OK && io_first_sparse_line(&text))
        status = io_fail_at(&text, io_first_sparse_line(&text),
                            "this is a LIBSVM file (index:value), and plain numbers are needed");
    if (status == GB_OK)
        status = io_table_open(&text, NULL, precision, &table);
    if (status == GB_OK)
        status = read(&table, matrix);
    io_table_close(&table);
    io_text_close(&text);
    return status;
}

gb_status io_read_matrix(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix) {
    (void)options;
    *matrix = (io_matrix){0};
    return io_is_mat(source) ? io_read_mat(source, NULL, IO_MAT_MATRIX, precision, matrix)
                             : read_text(source, precision, read_matrix, matrix);
}

gb_status io_read_signal(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *signal) {
    (void)options;
    *signal = (io_matrix){0};
    return io_is_mat(source) ? io_read_mat(source, NULL, IO_MAT_SIGNAL, precision, signal)
                             : read_text(source, precision, read_signal, signal);
}
