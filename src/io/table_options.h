/* What a user can say about a table whose file leaves it open. Zeroed, or NULL in its place, means
 * that the file must settle everything. */
#ifndef IO_TABLE_OPTIONS_H
#define IO_TABLE_OPTIONS_H

#include "base/options.h"

enum { IO_HEADER_AUTO, IO_HEADER_YES, IO_HEADER_NO };

typedef struct {
    const char *columns;   /* those to read: names, numbers or ranges, with commas between */
    uint64_t skip;         /* lines at the top that are not looked at */
    int header;            /* whether the first line after them names the columns */
    const char *separator; /* a character, or "tab", "space" or "none" */
} io_table_options;

/* --column, --skip, --header and --separator. */
extern const option io_table_option_rows[];

#endif
