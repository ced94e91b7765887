/* A history as text. Each takes a history, as an io_writer. */
#ifndef REPORT_TRENDS_H
#define REPORT_TRENDS_H

#include "analysis/history.h"
#include "report/markup/document.h"

gb_status trends_write_table(FILE *out, const void *content);
gb_status trends_write_markdown(FILE *out, const void *content);
gb_status trends_write_html(FILE *out, const void *content);
/* trends_json.c; docs/schemas/history.schema.json describes it. */
gb_status trends_write_json(FILE *out, const void *content);

/* The run's name, with a commit's hash cut short. */
const char *trends_run_label(document *page, const history_run *run);
/* trends_plot.c. One line as an SVG drawing, which lives as long as the page. */
const char *trends_plot(document *page, const history *all, const history_line *line);

#endif
