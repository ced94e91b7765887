/* The scores of a grid search as text. The writers take a tuning, as an io_writer. */
#ifndef REPORT_SCORES_H
#define REPORT_SCORES_H

#include "report/markup/document.h"
#include "results/tuning.h"

gb_status scores_write_best(FILE *out, const void *content);
gb_status scores_write_table(FILE *out, const void *content);
gb_status scores_write_markdown(FILE *out, const void *content);
gb_status scores_write_html(FILE *out, const void *content);
gb_status scores_write_csv(FILE *out, const void *content);
gb_status scores_write_svg(FILE *out, const void *content);

/* A grid is shown as a panel for each epsilon, with a row for each C and a column for each gamma.
 */
const char *scores_caption(document *page, const tuning *search, size_t panel);
const char *scores_label(document *page, const gb_svm_axis *axis, size_t place);
/* `best` is gb_svm_best_point(). */
table_cell scores_cell(document *page, const tuning *search, size_t point, size_t best);

/* scores_plot.c. The heat map as an SVG drawing, which lives as long as the page. */
const char *scores_plot(document *page, const tuning *search);

#endif
