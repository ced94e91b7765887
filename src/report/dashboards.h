/* Results in the formats that CI services read. */
#ifndef REPORT_DASHBOARDS_H
#define REPORT_DASHBOARDS_H

#include "report/report.h"

/* dashboards.c: one entry for each timing that was measured and right. */
gb_status report_write_gbench(FILE *out, const report_input *input);
gb_status report_write_bencher(FILE *out, const report_input *input);
gb_status report_write_github(FILE *out, const report_input *input);

/* junit.c: one test for each timing, whatever its status. */
gb_status report_write_junit(FILE *out, const report_input *input);

#endif
