/* Whole reports for people to read. */
#ifndef REPORT_PAGES_H
#define REPORT_PAGES_H

#include "report/outline.h"

/* The tables, each with its answer. */
gb_status report_write_table(FILE *out, const report_input *input);
gb_status report_write_markdown(FILE *out, const report_input *input);
gb_status report_write_latex(FILE *out, const report_input *input);
/* The full report. */
gb_status report_write_html(FILE *out, const report_input *input);

/* The answer, tables, figures, machine, warnings, method and command. `folder` is as for
 * add_figures(). A failure concerns the figures alone: the rest of the page is there. */
gb_status add_full_report(document *page, const outline *all, const char *folder);

#endif
