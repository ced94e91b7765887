/* Which character separates a table's cells. */
#ifndef IO_SEPARATOR_H
#define IO_SEPARATOR_H

#include "io/text/text.h"

/* What Excel's first line "sep=;" declares, or 0. */
char io_declared_separator(const io_text *text);

/* The value of --separator. */
gb_status io_parse_separator(const char *name, char *separator);

/* The one that splits most of the head's later half, where titles are over, into clean cells. */
char io_find_separator(const io_text *text);

/* "1,5" is two whole numbers, or one with a decimal comma. */
typedef struct {
    bool is_decimal;      /* some row can be nothing else, such as "0,05" */
    size_t doubtful_line; /* where the two readings differ, if no row settles it; else 0 */
} io_comma_reading;

/* Looks through the rows, if those in the head, from `first_row` on, leave the question open. */
gb_status io_examine_commas(const io_text *text, size_t first_row, io_comma_reading *reading);

#endif
