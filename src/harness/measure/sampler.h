/* When to start and stop sampling. The clock is the subject's, so the rules can be tested without.
 */
#ifndef HARNESS_SAMPLER_H
#define HARNESS_SAMPLER_H

#include "results/results.h"

typedef struct {
    double seconds; /* of all the calls together */
    double cost;    /* what taking the sample used of the time limit, if that was more */
} sample;

typedef struct {
    gb_status (*take)(void *context, size_t calls, sample *taken);
    void *context;
} sample_source;

typedef struct {
    size_t calls_per_sample; /* enough that reading the clock does not count */
    double seconds;          /* of one call, roughly */
} warm_state;

/* Runs the subject for a twentieth of `max_time`, at most 50 ms, after a first call that does not
 * count. A call that takes half of `max_time` is made only once. */
gb_status sampler_warm_up(sample_source source, double max_time, warm_state *warm);

/* Takes `repeats` samples. With 0 there, it stops when the median's interval is within 2%, or after
 * `max_time` and at least 3 samples. Fills in the samples, the seconds and calls_per_sample. */
gb_status sampler_run(sample_source source, size_t calls_per_sample, double max_time,
                      size_t repeats, results *owner, timing_result *timing);

#endif
