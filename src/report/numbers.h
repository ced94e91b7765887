/* Numbers for people: a fitting unit, and only the digits that the interval supports. */
#ifndef REPORT_NUMBERS_H
#define REPORT_NUMBERS_H

#include "report/markup/document.h"

/* Each gives NULL for a number that is not known. */
const char *format_digits(document *page, double value, int significant_digits);
const char *format_seconds(document *page, estimate seconds); /* "82.4 ms" */
const char *format_speedup(document *page, estimate speedup); /* "8.0×" */
const char *format_spread(document *page, estimate measured); /* "±2%": the farther bound */
const char *format_share(document *page, double share);       /* "37%" */
const char *format_change(document *page, double ratio);      /* "+5.2%" for 1.052 */
const char *format_error(document *page, double error);       /* "2e-7" */
/* "+4.1% to +6.3%" */
const char *format_change_interval(document *page, estimate ratio);
/* In the format of a metric_description, which may be NULL. */
const char *format_metric(document *page, double value, const char *format);

/* From the value to the farther end of its interval. */
double estimate_reach(estimate measured);
/* A value without an interval, which gets two digits. */
estimate rough(double value);

/* The value with its spread. A timing that is not ok shows its status, and an absent one nothing.
 */
table_cell seconds_cell(document *page, const timing_result *timing);
table_cell speedup_cell(document *page, const timing_result *timing);

typedef struct {
    const char *name;
    double per_second;
} time_unit;

/* The unit in which that time has one to three digits before the point. */
time_unit time_unit_for(estimate seconds);
/* A time and its spread, without the unit's name. */
table_cell cell_in_unit(document *page, estimate seconds, time_unit unit);

#endif
