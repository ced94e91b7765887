/* On a shared machine a few processes in every run are far slower than the rest. They would blow
 * up a mean's interval, and a rank test on ten pairs cannot reach the confidence that many cases
 * need. So the estimate is a trimmed mean, whose standard error comes from the variance of the same
 * values with the trimmed ones moved in to the nearest kept one (Tukey and McLaughlin for pairs,
 * Yuen for two samples). */
#include "analysis/change.h"

#include "base/host.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

static const double NORMAL_95 = 1.96; /* standard errors in a median's own interval */

enum {
    MIN_COUNT_TO_TRIM = 8, /* below it, too few values would be left to estimate the spread */
    TRIMMED_ONE_IN = 5,    /* at each end */
};

typedef struct {
    double mean, variance; /* the variance is that of the mean */
    double degrees;
} location;

static location trimmed_mean(const double *sorted, size_t count) {
    size_t cut = count < MIN_COUNT_TO_TRIM ? 0 : count / TRIMMED_ONE_IN;
    double kept = (double)(count - 2 * cut), sum = 0, squares = 0;
    double lowest = sorted[cut], highest = sorted[count - 1 - cut];
    for (size_t i = cut; i < count - cut; i++)
        sum += sorted[i];
    double centre = (sum + (double)cut * (lowest + highest)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(sorted[i], lowest), highest) - centre, 2);
    /* The textbook's kept - 1 degrees cover only 92 to 94% when the noise is normal. Giving up half
     * a degree for each value cut from an end restores 95%; tests/unit/test_change.c holds that. */
    return (location){sum / kept, squares / (kept * (kept - 1)), kept - 1 - (double)cut / 2};
}

double *sorted_logs(series times, const double *divisors) {
    double *logs = gb_host_allocate(times.count, sizeof *logs);
    if (!logs)
        return NULL;
    for (size_t i = 0; i < times.count; i++)
        logs[i] = log(times.values[i]) - (divisors ? log(divisors[i]) : 0);
    sort_doubles(logs, times.count);
    return logs;
}

static gb_status locate_logs(series times, const double *divisors, location *found) {
    double *logs = sorted_logs(times, divisors);
    if (!logs)
        return GB_NO_MEMORY;
    *found = trimmed_mean(logs, times.count);
    free(logs);
    return GB_OK;
}

static estimate ratio_at(location logs, size_t family) {
    size_t degrees = (size_t)fmax(logs.degrees, 1);
    double reach = student_quantile(FAMILY_RISK / (double)family, degrees) * sqrt(logs.variance);
    return (estimate){exp(logs.mean), exp(logs.mean - reach), exp(logs.mean + reach)};
}

gb_status change_of_pairs(series base, series changed, size_t family, estimate *ratio) {
    location logs;
    if (base.count < 2 || base.count != changed.count)
        return gb_fail(GB_INVALID, "a paired comparison needs two or more whole pairs");
    GB_TRY(locate_logs(changed, base.values, &logs));
    *ratio = ratio_at(logs, family);
    return GB_OK;
}

gb_status change_of_rounds(series base, series changed, size_t family, estimate *ratio) {
    location before, after;
    if (base.count < 2 || changed.count < 2)
        return gb_fail(GB_INVALID, "a comparison of rounds needs two or more on each side");
    GB_TRY(locate_logs(base, NULL, &before));
    GB_TRY(locate_logs(changed, NULL, &after));
    double variance = before.variance + after.variance;
    /* Welch's degrees of freedom; 0 / 0, where nothing varied, is harmless in ratio_at(). */
    double degrees = pow(variance, 2) / (pow(before.variance, 2) / before.degrees +
                                         pow(after.variance, 2) / after.degrees);
    *ratio = ratio_at((location){after.mean - before.mean, variance, degrees}, family);
    return GB_OK;
}

estimate bounded_seconds(const timing_result *timing) {
    estimate seconds = timing->seconds;
    if (isfinite(seconds.low + seconds.high) || timing->samples.count < 2)
        return seconds;
    seconds.low = seconds.high = seconds.value;
    for (size_t i = 0; i < timing->samples.count; i++) {
        seconds.low = fmin(seconds.low, timing->samples.values[i]);
        seconds.high = fmax(seconds.high, timing->samples.values[i]);
    }
    return seconds;
}

estimate change_of_medians(const timing_result *base, const timing_result *changed, size_t family) {
    estimate ratio = estimate_ratio(bounded_seconds(changed), bounded_seconds(base));
    double stretch =
        student_quantile(FAMILY_RISK / (double)family, STUDENT_MAX_DEGREES) / NORMAL_95;
    ratio.low = ratio.value * pow(ratio.low / ratio.value, stretch);
    ratio.high = ratio.value * pow(ratio.high / ratio.value, stretch);
    return ratio;
}
