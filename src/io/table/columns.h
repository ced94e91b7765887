/* What each of a table's columns is read as, and how a user names them. */
#ifndef IO_COLUMNS_H
#define IO_COLUMNS_H

#include "base/span.h"
#include "io/matrix.h"

#define IO_NO_COLUMN SIZE_MAX

typedef enum {
    IO_COLUMN_REAL,
    IO_COLUMN_COMPLEX,  /* fills two columns of the matrix */
    IO_COLUMN_CATEGORY, /* text, which fills one with its code */
    IO_COLUMN_LABEL,
    IO_COLUMN_SKIPPED,
    IO_COLUMN_TIME,  /* skipped, but a word in it shows that the line is no sample */
    IO_COLUMN_EMPTY, /* and must stay so */
    IO_COLUMN_PICKED /* while a choice is being made */
} io_column_role;

typedef struct {
    const char *source; /* for messages, with the line; 0 if it has none */
    size_t line, width;
    unsigned char *roles;
    io_span *names; /* NULL without a header */
    size_t *places; /* of each column's value in a row of the result; NULL keeps their order */
} io_columns;

/* All are IO_COLUMN_REAL. Close `columns` also after a failure. */
gb_status io_open_columns(const char *source, size_t line, size_t width, io_columns *columns);
void io_close_columns(io_columns *columns);

static inline size_t io_values_in(io_column_role role) {
    return role == IO_COLUMN_COMPLEX ? 2 : role <= IO_COLUMN_CATEGORY;
}
size_t io_count_values(const io_columns *columns);
size_t io_count_role(const io_columns *columns, io_column_role role);
void io_change_roles(io_columns *columns, io_column_role from, io_column_role to);

/* Looks among those that are IO_COLUMN_REAL, starting at `from` and wrapping round. */
size_t io_named_column(const io_columns *columns, io_span name, size_t from);
/* For a number from 1, or "last". */
size_t io_numbered_column(io_span choice, size_t width);
/* By name, or else by number. */
size_t io_chosen_column(const io_columns *columns, io_span choice);

/* Makes a column IO_COLUMN_PICKED, and gives it a place in the result. */
gb_status io_pick_column(io_columns *columns, size_t column, size_t place);
/* Skips all but those and the label. */
void io_keep_picked(io_columns *columns);
/* Keeps the columns in the value of --column, in its order, and skips the others. */
gb_status io_keep_columns(io_columns *columns, const char *list);
/* Copies those that are kept from a matrix of doubles. */
gb_status io_gather_columns(const io_columns *columns, const io_matrix *all, gb_precision precision,
                            io_matrix *kept);

/* "3 (depth)" */
typedef struct {
    char text[sizeof(io_excerpt) + 32];
} io_column_title;
io_column_title io_show_column(const io_columns *columns, size_t column);

/* Ends the message that has been set with the columns to choose from. */
gb_status io_refuse_with_columns(const io_columns *columns);
gb_status io_refuse_choice(const io_columns *columns, io_span choice, const char *purpose);

#endif
