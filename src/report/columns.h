/* A section's table, built a column at a time. */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include "report/outline.h"

/* The table being filled, and whose measurements go into the next column. */
typedef struct {
    document *page;
    document_block *table;
    const section *part;
    size_t run;
    const results *measured; /* that run, in a main table */
    const char *group;
    const metric_description *metric; /* for metric_of() and phase_of() */
    double typical_seconds;     /* if above 0, it picks the unit for all columns that have one */
    struct column_times *times; /* while a column is filled that has one unit for all */
} builder;

typedef table_cell cell_maker(const builder *at, const timing_result *timing);
cell_maker time_of, time_or_missing, speedup_of, headline_speedup, speedup_or_status, error_of,
    threads_of, gflops_of, gbytes_of, peak_share_of, phase_of, device_time_of, first_cpu_time_of,
    metric_of, solver_of, winner_of;

table_cell plain_cell(const char *text);

/* It starts with the column of sizes. */
builder begin_table(document *page, const section *part, const char *caption);
void add_column(const builder *at, const char *heading, cell_maker *make, const char *timing);
/* Each later run's time over the first run's, for the same input. */
void add_ratio_to_first(const builder *at, const char *heading, const char *timing);
/* The largest error among each case's timings. */
void add_worst_error(const builder *at);
/* Under `group`, a column for each of the timing's implementations, if it has several. */
void add_rivals(builder at, const char *group, cell_maker *make, const char *timing);
/* Their times, and the name of the fastest. */
void add_race(builder at, const char *group, const char *timing);

/* The timing whose value of `at->metric` stands for its side: cpu or the headline where that has
 * one, and else the first known timing that does. */
const char *metric_source(const builder *at, bool on_gpu);

#endif
