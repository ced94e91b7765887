/* The tables of a report. */
#ifndef REPORT_TABLES_H
#define REPORT_TABLES_H

#include "report/outline.h"

/* Size, CPU, GPU, speedups and error: a column group for each run, and one for the paper. */
void add_main_table(document *page, const outline *all, const section *part);
/* Whatever else one run measured: the other timings, rates, threads, phases and SVM models. */
void add_details(document *page, const outline *all, const section *part, size_t run);
/* The paper's Table 5. */
void add_speedup_table(document *page, const outline *all);

#endif
