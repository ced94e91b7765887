/* The figures printed in the paper that gpubench reproduces. */
#ifndef REPORT_PUBLISHED_H
#define REPORT_PUBLISHED_H

#include "results/results.h"

enum { PUBLISHED_TABLES = 4, PUBLISHED_ROWS = 5, SUMMARY_TABLE = 5 };

typedef struct {
    const char *size;
    double cpu_seconds, gpu_seconds, speedup;
    double cpu_accuracy, gpu_accuracy; /* percent, on training rows; 0 outside Table 4 */
} published_row;

typedef struct {
    int number, figure_number;
    const char *workload, *short_name;
    bool is_simple; /* as the paper calls the product and the FFT, in contrast to the SVM */
    double growth;  /* last ÷ first speedup, as its text gives it */
    published_row rows[PUBLISHED_ROWS];
} published_table;

extern const published_table published_tables[PUBLISHED_TABLES];
extern const char published_citation[];

/* NULL for what the paper did not measure. */
const published_table *published_table_of(const case_result *measured);
const published_row *published_row_of(const case_result *measured);

#endif
