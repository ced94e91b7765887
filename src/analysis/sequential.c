/* Robbins's method of mixtures (1970). A likelihood ratio that is averaged over the alternatives is
 * a martingale while the hypothesis is true, and by Ville's inequality it ever reaches 1 / risk
 * with no more than that probability. The interval holds the changes that are not so rejected.
 *
 * Two such sequences share the risk, and the interval is what both allow. Student's decides a quiet
 * timing in a few pairs, but one spike widens it for long. That of the signs is slower to start,
 * and neither assumes a distribution nor minds spikes. */
#include "analysis/sequential.h"

#include "analysis/change.h"
#include "base/host.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

enum { SEQUENCES = 2, LOOK_ONE_IN = 16 };
/* Of the normal prior on a change in standard deviations. It sets the power, not the risk. */
static const double PRIOR_PRECISION = 0.25;

size_t sequence_next_look(size_t pairs) {
    return gb_max(SEQUENCE_FEWEST_PAIRS, pairs + gb_max(1, pairs / LOOK_ONE_IN));
}

/* For normal values of unknown variance (Lai 1976, with the prior of Wang and Ramdas 2023). */
static estimate mean_sequence(const double *values, size_t count, double risk) {
    double n = (double)count, mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / n;
    for (size_t i = 0; i < count; i++)
        variance += pow(values[i] - mean, 2) / n;
    double prior_share = PRIOR_PRECISION / (n + PRIOR_PRECISION);
    double bound = pow(risk * risk * prior_share, 1 / n);
    double reach =
        bound > prior_share ? sqrt(variance * (1 - bound) / (bound - prior_share)) : INFINITY;
    return (estimate){mean, mean - reach, mean + reach};
}

/* A candidate with k of n values on one side is rejected once 2^n / ((n + 1) C(n, k)), the
 * likelihood ratio of a coin of uniformly unknown bias to a fair one, reaches 1 / risk. */
static estimate median_sequence(const double *sorted, size_t count, double risk) {
    estimate median = {median_of_sorted(sorted, count).value, -INFINITY, INFINITY};
    double log_ratio = (double)count * M_LN2 - log((double)count + 1);
    for (size_t k = 0; log_ratio >= -log(risk); k++) {
        median.low = sorted[k];
        median.high = sorted[count - 1 - k];
        log_ratio -= log((double)(count - k) / (double)(k + 1));
    }
    return median;
}

/* They part only where the ratios are skewed, and the median's then still holds. */
static estimate both_allow(estimate mean, estimate median) {
    double low = fmax(mean.low, median.low), high = fmin(mean.high, median.high);
    return low > high ? median : (estimate){fmin(fmax(median.value, low), high), low, high};
}

gb_status change_of_sequence(series base, series changed, size_t pairs, size_t family,
                             estimate *ratio) {
    if (pairs == 0 || pairs > base.count || pairs > changed.count)
        return gb_fail(GB_INVALID, "a sequential comparison needs whole pairs");
    double *logs = sorted_logs((series){changed.values, pairs}, base.values);
    if (!logs)
        return GB_NO_MEMORY;
    double risk = FAMILY_RISK / (double)family / SEQUENCES;
    estimate found =
        both_allow(mean_sequence(logs, pairs, risk), median_sequence(logs, pairs, risk));
    free(logs);
    *ratio = pairs >= SEQUENCE_FEWEST_PAIRS && isfinite(found.low)
                 ? (estimate){exp(found.value), exp(found.low), exp(found.high)}
                 : (estimate){exp(found.value), NAN, NAN};
    return GB_OK;
}
