/* Whole reports for people to read. */
#ifndef REPORT_PAGES_H
#define REPORT_PAGES_H

#include "report/report.h"

gb_status report_write_table(FILE *out, const report_input *input);
gb_status report_write_markdown(FILE *out, const report_input *input);
gb_status report_write_latex(FILE *out, const report_input *input);
gb_status report_write_html(FILE *out, const report_input *input);

#endif
