/* The paper's three conclusions, tested against one run. */
#ifndef REPORT_CONCLUSIONS_H
#define REPORT_CONCLUSIONS_H

#include "report/outline.h"

/* The three verdicts alone. */
void add_verdicts(document *page, const outline *all, size_t run);
/* Each verdict with its reasons, and a table of the figures behind them. */
void add_conclusions(document *page, const outline *all, size_t run);

#endif
