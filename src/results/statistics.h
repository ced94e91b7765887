/* Medians and their intervals, which assume no distribution, since run times are skewed. */
#ifndef RESULTS_STATISTICS_H
#define RESULTS_STATISTICS_H

#include "gpubench.h"

/* A value with its 95% interval. low and high are NaN when there were too few samples. */
typedef struct {
    double value, low, high;
} estimate;

estimate estimate_unknown(void);

void sort_doubles(double *values, size_t count);

/* The median of sorted values, between the two order statistics that cover it with at least 95%
 * confidence. That takes six values. */
estimate median_of_sorted(const double *values, size_t count);
/* The same for values in any order, which it leaves alone. */
gb_status median_of(const double *values, size_t count, estimate *median);

/* Of two independent, positive estimates. */
estimate estimate_ratio(estimate numerator, estimate denominator);

/* Half of the interval's width, as a share of the value. */
double estimate_spread(estimate measured);

enum { STUDENT_MAX_DEGREES = 1000 }; /* as good as the normal distribution */
/* The t that Student's distribution exceeds, to either side, with probability `risk`. */
double student_quantile(double risk, size_t degrees);

#endif
