/* Reading a table's rows into a dense matrix. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/matrix.h"
#include "io/table/layout.h"
#include "io/text/rows.h"

typedef enum {
    IO_COLUMN_REAL,
    IO_COLUMN_COMPLEX, /* fills two columns of the matrix */
    IO_COLUMN_LABEL,
    IO_COLUMN_SKIPPED,
    IO_COLUMN_EMPTY
} io_column_role;

typedef struct io_table io_table;

struct io_table {
    const io_text *text;
    io_layout layout;
    gb_precision precision;
    unsigned char *roles; /* an io_column_role for each of layout.width cells */
    io_span *names;       /* as many, or NULL without a header */
    io_rows rows;

    /* For IO_COLUMN_LABEL. */
    gb_status (*read_label)(void *labels, const io_row *row, io_span cell);
    void *labels;
    const char *word_hint; /* ends the message about text among the numbers; may be NULL */
};

/* Finds the layout, and makes each column of data IO_COLUMN_REAL. `label_column` is as for
 * io_find_layout(). Close `table` also after a failure. */
gb_status io_table_open(io_text *text, const char *label_column, gb_precision precision,
                        io_table *table);
void io_table_close(io_table *table);

/* Once the roles are settled: first this, which sets rows.count, and then the other. */
gb_status io_table_count(io_table *table);
gb_status io_table_read(io_table *table, io_order order, io_matrix *matrix);

/* Records which decimal mark a number has, as a file must keep to one. */
void io_table_mark_decimals(const io_row *row, io_span number);

#endif
