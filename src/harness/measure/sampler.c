#include "harness/measure/sampler.h"

#include "base/status.h"

#include <math.h>

enum {
    FEWEST_SAMPLES = 3,
    FEWEST_TO_TRUST = 10, /* a handful can agree by luck */
    MOST_SAMPLES = 1000,
    WARM_UP_SAMPLES = 64,
    MOST_CALLS = 1 << 20,
};
static const double SHORTEST_SAMPLE = 1e-3, TIGHT_SPREAD = 0.02, CLOCK_TICK = 1e-9;

/* For warming up. Samples are spread over twice as long at least, so that they see some noise. */
static double short_while(double max_time) {
    return fmin(0.05, max_time / 20);
}

static gb_status take(sample_source source, size_t calls, double *each, double *spent) {
    sample taken = {0};
    GB_TRY(source.take(source.context, calls, &taken));
    taken.seconds = fmax(taken.seconds, CLOCK_TICK);
    *each = taken.seconds / (double)calls;
    *spent += fmax(taken.seconds, taken.cost);
    return GB_OK;
}

gb_status sampler_warm_up(sample_source source, double max_time, warm_state *warm) {
    double spent = 0, recent[WARM_UP_SAMPLES];
    *warm = (warm_state){.calls_per_sample = 1};
    GB_TRY(take(source, 1, &warm->seconds, &spent));
    if (spent >= fmax(max_time / 2, SHORTEST_SAMPLE * FEWEST_TO_TRUST))
        return GB_OK;
    size_t count = 0;
    for (spent = 0; spent < short_while(max_time) || count < 2; count++) {
        double *each = &recent[count % WARM_UP_SAMPLES];
        GB_TRY(take(source, warm->calls_per_sample, each, &spent));
        /* The fastest pace decides, so that one slow sample does not shrink the batch. */
        double calls = fmin(floor(SHORTEST_SAMPLE / *each), MOST_CALLS);
        warm->calls_per_sample = (size_t)fmax(calls, (double)warm->calls_per_sample);
        if (*each > short_while(max_time) && *each > SHORTEST_SAMPLE * FEWEST_TO_TRUST) {
            warm->seconds = *each;
            return GB_OK;
        }
    }
    count = count < WARM_UP_SAMPLES ? count : WARM_UP_SAMPLES;
    sort_doubles(recent, count);
    warm->seconds = median_of_sorted(recent, count).value;
    return GB_OK;
}

static gb_status is_enough(const series *samples, double spent, double max_time, bool *enough) {
    size_t count = samples->count;
    *enough = count >= MOST_SAMPLES || (count >= FEWEST_SAMPLES && spent >= max_time);
    if (*enough || count < FEWEST_TO_TRUST || spent < 2 * short_while(max_time))
        return GB_OK;
    estimate median;
    GB_TRY(median_of(samples->values, count, &median));
    *enough = estimate_spread(median) <= TIGHT_SPREAD;
    return GB_OK;
}

gb_status sampler_run(sample_source source, size_t calls_per_sample, double max_time,
                      size_t repeats, results *owner, timing_result *timing) {
    double spent = 0;
    for (bool enough = false; !enough;) {
        double each = 0;
        GB_TRY(take(source, calls_per_sample, &each, &spent));
        GB_TRY(series_append(owner, &timing->samples, &each, 1));
        if (repeats)
            enough = timing->samples.count == repeats;
        else
            GB_TRY(is_enough(&timing->samples, spent, max_time, &enough));
    }
    timing->calls_per_sample = (double)calls_per_sample;
    return median_of(timing->samples.values, timing->samples.count, &timing->seconds);
}
