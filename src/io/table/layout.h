/* Where a table's rows are: below its titles, settings and header, and beside its row names. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/table/shape.h"
#include "io/table_options.h"
#include "io/text/text.h"

/* Names that mark a table's label column, as for io_is_listed(). */
#define IO_LABEL_NAMES "label labels class target"

typedef struct {
    enum { IO_FOR_MATRIX, IO_FOR_SIGNAL, IO_FOR_SAMPLES } purpose;
    io_table_options options;
    /* Names that the header should have. Any may be NULL. */
    const char *label, *ignored, *categorical;
    char *const *features;
    size_t feature_count;
} io_request;

typedef struct {
    char separator;
    size_t first_row; /* in text->head */
    size_t usual_row; /* likewise: one with the shape that most have */
    io_shape usual;
    size_t margin;  /* columns at the left that are empty in every row */
    io_span header; /* empty when there is none */
    size_t header_line;
    bool short_header;    /* R's, which has no cell above the row names */
    bool has_row_names;   /* in the column after the margin */
    size_t doubtful_line; /* see io_comma_reading */
    size_t skip_advice;   /* a --skip that passes over all that is unlike the rows, or 0 */
} io_layout;

/* Also moves text->start below the titles and the header. */
gb_status io_find_layout(io_text *text, const io_request *request, io_layout *layout);

#endif
