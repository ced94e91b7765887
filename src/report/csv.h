/* One row for each case. Every file starts with the same columns; more follow for whatever else
 * its cases hold. */
#ifndef REPORT_CSV_H
#define REPORT_CSV_H

#include "report/outline.h"

/* The columns that follow the fixed ones. Starts zeroed, and points into the cases that it saw. */
typedef struct {
    struct csv_column *columns;
    size_t count;
    bool with_projections;
    name_index keys, headings;
    results memory;
} csv_layout;

gb_status csv_layout_add(csv_layout *layout, const case_result *measured);
void csv_layout_free(csv_layout *layout);

/* `only` may be NULL for all sections. */
void csv_write_header(FILE *out, const csv_layout *layout);
void csv_write_rows(FILE *out, const csv_layout *layout, const outline *all, const section *only);
gb_status csv_write_cases(FILE *out, const outline *all, const section *only);

/* Table 5. */
void csv_write_speedups(FILE *out, const outline *all);

gb_status report_write_csv(FILE *out, const report_input *input);

#endif
