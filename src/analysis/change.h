/* By what factor a time changed, with an interval. Times are compared on a log scale, where a
 * ratio is a difference and a slow outlier weighs less.
 *
 * `family` is the number of intervals that must hold together with 95% confidence: each gets an
 * equal share of the 5% risk (Bonferroni). An interval that cannot be had is NaN. */
#ifndef ANALYSIS_CHANGE_H
#define ANALYSIS_CHANGE_H

#include "results/results.h"

static const double FAMILY_RISK = 0.05;

/* Value i of both series comes from the same pair of processes. */
gb_status change_of_pairs(series base, series changed, size_t family, estimate *ratio);

/* One value for each process, from runs at different times. */
gb_status change_of_rounds(series base, series changed, size_t family, estimate *ratio);

/* From the medians' own intervals, which know nothing of the noise between processes. */
estimate change_of_medians(const timing_result *base, const timing_result *changed, size_t family);

/* The median with its interval or, from too few samples for one, with their range. */
estimate bounded_seconds(const timing_result *timing);

/* Of the times, or of times / divisors. Release them with free(); NULL is out of memory. */
double *sorted_logs(series times, const double *divisors);

#endif
