/* For csv.c and csv_layout.c. */
#ifndef REPORT_CSV_FIELDS_H
#define REPORT_CSV_FIELDS_H

#include "report/csv.h"

/* One function lists the columns for the header and for the rows, so that they cannot disagree. */
typedef struct {
    FILE *out;
    bool is_header;
    size_t column;
} csv_line;

/* A heading is `prefix`_`name`, with _ for - in the prefix, which may be NULL. */
void text_field(csv_line *line, const char *prefix, const char *name, const char *text);
void number_field(csv_line *line, const char *prefix, const char *name, double value);

/* The columns beyond the fixed ones. */
void layout_fields(csv_line *line, const csv_layout *layout, const case_result *measured);

/* What a row may show of it: without a valid time, only its status and its error. */
timing_result csv_shown(const timing_result *stored);

#endif
