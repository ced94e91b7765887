#include "results/statistics.h"

#include "base/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

estimate estimate_unknown(void) {
    return (estimate){NAN, NAN, NAN};
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

/* The largest r for which fewer than r of `count` fair coins fall heads at most 2.5% of the time.
 */
static size_t interval_rank(size_t count) {
    double log_probability = -(double)count * M_LN2, tail = 0;
    size_t rank = 0;
    while ((tail += exp(log_probability)) <= 0.025) {
        log_probability += log((double)(count - rank) / (double)(rank + 1));
        rank++;
    }
    return rank;
}

estimate median_of_sorted(const double *values, size_t count) {
    estimate median = estimate_unknown();
    if (count == 0)
        return median;
    median.value = (values[(count - 1) / 2] + values[count / 2]) / 2;
    size_t rank = interval_rank(count);
    if (rank > 0) {
        median.low = values[rank - 1];
        median.high = values[count - rank];
    }
    return median;
}

gb_status median_of(const double *values, size_t count, estimate *median) {
    double *sorted = gb_host_allocate(count, sizeof *sorted);
    if (!sorted)
        return GB_NO_MEMORY;
    if (count > 0)
        memcpy(sorted, values, count * sizeof *sorted);
    sort_doubles(sorted, count);
    *median = median_of_sorted(sorted, count);
    free(sorted);
    return GB_OK;
}

/* On a log scale a ratio is a difference, and independent uncertainties add in quadrature. */
estimate estimate_ratio(estimate numerator, estimate denominator) {
    double ratio = numerator.value / denominator.value;
    double down =
        hypot(log(numerator.value / numerator.low), log(denominator.high / denominator.value));
    double up =
        hypot(log(numerator.high / numerator.value), log(denominator.value / denominator.low));
    return (estimate){ratio, ratio * exp(-down), ratio * exp(up)};
}

double estimate_spread(estimate measured) {
    return (measured.high - measured.low) / (2 * measured.value);
}

/* P(|T| <= sqrt(degrees) tan(angle)) is the integral of cos^(degrees - 1) up to the angle, as a
 * share of the integral up to a right angle. Integration by parts lowers the power by two. */
static double student_mass(double angle, size_t degrees) {
    bool odd = degrees % 2;
    double cosine = cos(angle), mass = odd ? angle / M_PI_2 : sin(angle);
    double term = sin(angle) * cosine * (odd ? 1 / M_PI_2 : cosine / 2);
    for (size_t reached = odd ? 3 : 4; reached <= degrees; reached += 2) {
        mass += term;
        term *= cosine * cosine * (double)(reached - 1) / (double)reached;
    }
    return mass;
}

static double solve_quantile(double risk, size_t degrees) {
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 48; step++) {
        double middle = (low + high) / 2;
        *(student_mass(middle, degrees) < 1 - risk ? &low : &high) = middle;
    }
    return sqrt((double)degrees) * tan(high);
}

/* Thousands of timings ask for the same few, and one takes up to a tenth of a millisecond. */
double student_quantile(double risk, size_t degrees) {
    static _Thread_local struct { double risk, quantile; } latest[STUDENT_MAX_DEGREES + 1];
    degrees = gb_min(degrees, STUDENT_MAX_DEGREES);
    if (latest[degrees].risk != risk)
        latest[degrees].quantile = solve_quantile(latest[degrees].risk = risk, degrees);
    return latest[degrees].quantile;
}
