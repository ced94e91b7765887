/* One row for each case, with fixed columns and every digit. */
#ifndef REPORT_CSV_H
#define REPORT_CSV_H

#include "report/outline.h"

gb_status report_write_csv(FILE *out, const report_input *input);

/* The cases of one section, or with NULL those of all. */
void csv_write_cases(FILE *out, const outline *all, const section *only);
/* The paper's Table 5: each case's speedups beside the published one. */
void csv_write_speedups(FILE *out, const outline *all);

#endif
