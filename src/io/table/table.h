/* Reading a table's rows into a dense matrix. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/matrix.h"
#include "io/table/columns.h"
#include "io/table/layout.h"
#include "io/text/rows.h"

typedef struct {
    io_text *text;
    io_request request;
    io_layout layout;
    io_columns columns;
    io_rows rows;
    bool predicts; /* so no line that could be a row may be left out */
    bool wraps;    /* so the last row may be short */

    /* Takes the cell of an IO_COLUMN_LABEL or IO_COLUMN_CATEGORY, and gives the latter's code. */
    gb_status (*read_text)(void *context, const io_row *row, size_t column, io_span cell,
                           double *code);
    void *context;
} io_table;

/* Finds the layout, and makes each column of data IO_COLUMN_REAL. Close `table` also after a
 * failure. */
gb_status io_table_open(io_text *text, const io_request *request, io_table *table);
void io_table_close(io_table *table);

/* A cell of the row text->head[row]. */
static inline io_span io_table_cell(const io_table *table, size_t row, size_t column) {
    return io_cell_at(table->text->head[row].text, table->layout.separator, column);
}

/* Sets rows.count. A row of the result will take about `row_bytes`. */
gb_status io_table_count(io_table *table, size_t row_bytes);

/* Reads the counted rows as the columns' roles say. */
gb_status io_table_read(io_table *table, io_order order, gb_precision precision, io_matrix *matrix);

/* Records which decimal mark a number has, as a file must keep to one. */
void io_table_mark_decimals(const io_row *row, io_span number);

#endif
