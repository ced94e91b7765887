/* Reading a table. Every decision in this folder follows from three rules:
 *
 * 1. A line that could be data is never skipped in silence. It is read, refused, or noted.
 * 2. What the file settles is read as it stands.
 * 3. What it leaves open is refused, with the option that settles it.
 *
 * separator.c finds the cells, layout.c the rows and their header, and doubts.c what is left open.
 * signal.c and labelled.c then give each column a role, and table.c reads the rows. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/samples.h"
#include "io/table/cells.h"
#include "io/table/columns.h"
#include "io/text/rows.h"

#define IO_LABEL_NAMES "label labels class target"

typedef struct {
    /* Set by the caller. */
    io_text *text;
    io_table_options options;
    gb_precision precision;
    bool is_signal;
    const io_samples_options *samples; /* NULL for a matrix or a signal */
    /* Takes the cell of an IO_COLUMN_LABEL or IO_COLUMN_CATEGORY, and gives the latter's code. */
    gb_status (*read_text)(void *context, const io_row *row, size_t column, io_span cell,
                           double *code);
    void *context;
    bool wraps; /* one record runs along the rows, so the last may be short */

    char separator;
    size_t first_row, usual_row; /* in text->head; the latter has the shape that most have */
    io_shape usual;
    size_t comma_doubt; /* a line such as "1,5", if the file leaves open what its comma is */
    size_t skip_advice; /* a --skip that passes over what is unlike the rows, or 0 */
    io_columns columns;
    io_rows rows;
    size_t unfilled; /* values that the last row lacks, if it wraps */
} io_table;

/* Finds the rows, and makes each column of data IO_COLUMN_REAL. Close it after a failure too. */
gb_status io_table_open(io_table *table);
void io_table_close(io_table *table);

/* Sets rows.count, and refuses what is in doubt. A row of the result has about `values`. */
gb_status io_table_count(io_table *table, size_t values);
/* Reads the counted rows as the columns' roles say. */
gb_status io_table_read(io_table *table, io_order order, io_matrix *matrix);

/* As io_read_signal(), from an open table. */
gb_status io_read_signal_table(io_table *table, io_matrix *signal);
/* Gives roles to the columns of a matrix of doubles. `list` is the value of --column, or NULL. */
gb_status io_choose_signal(io_columns *columns, const io_matrix *all, const char *list);
/* Free `samples` after a failure too. */
gb_status io_read_labelled_table(io_text *text, const io_samples_options *options,
                                 io_samples *samples);

/* A cell of the line text->head[line]. */
static inline io_span io_table_cell(const io_table *table, size_t line, size_t column) {
    return io_cell_at(table->text->head[line].text, table->separator, column);
}

/* The one that --separator or Excel's line "sep=;" gives; else 0. */
gb_status io_given_separator(const io_table *table, char *separator, bool *has_line);
/* The one that splits most of the head's later half, where titles are over, into clean cells. */
char io_find_separator(const io_text *text);
/* "1,5" is two whole numbers, or one with a decimal comma. Looks for a row that settles it. */
gb_status io_examine_commas(io_table *table, bool *is_decimal);

/* Refuses a file that would read as a table, and give the wrong one. */
gb_status io_check_doubts(const io_table *table);
/* Refuses a first row that may as well be a header, unless that is settled. */
gb_status io_doubt_first_row(const io_table *table);
/* Records which decimal mark a number has, as a file must keep to one. */
void io_table_mark_decimals(const io_row *row, io_span number);

#endif
