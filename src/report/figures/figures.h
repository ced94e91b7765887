/* Which figures a report has, and having gnuplot draw them. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "report/outline.h"

/* Adds the figures to the page. With a folder, each is left there as SVG, PDF and PNG, beside its
 * script and data; with NULL nothing is left. That gnuplot is missing is no failure: the page and
 * standard error then say what to install. */
gb_status add_figures(document *page, const outline *all, const char *folder);
/* Claims each file that add_figures() would write or remove in that folder. */
gb_status claim_figures(document *page, const outline *all, const char *folder);

#endif
