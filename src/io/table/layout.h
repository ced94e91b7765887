/* Where a table's numbers are: below its titles and header, and beside its row names. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/text/text.h"

/* Names that mark a table's label column, as for io_is_listed(). */
#define IO_LABEL_NAMES "label labels class target"

typedef struct {
    char separator;
    size_t first_row;   /* in text->head */
    size_t width;       /* the cells in a row, without empty ones at its end */
    size_t margin;      /* how many of them are empty in every row, and come first */
    bool has_row_names; /* in the cell after the margin, as R and pandas write them */
    io_span header;     /* empty when there is none */
    size_t header_line;
    size_t header_shift;  /* 1 where the header has no cell above the row names */
    size_t doubtful_line; /* see io_comma_reading */
} io_layout;

/* Also moves text->start to the first row. `label_column` is NULL but for a table of samples,
 * where a cell with that name (which may be "") or a usual one marks the header. */
gb_status io_find_layout(io_text *text, const char *label_column, io_layout *layout);

#endif
