/* Lasting changes in a series of times, among noise and spikes. */
#ifndef ANALYSIS_STEPS_H
#define ANALYSIS_STEPS_H

#include "results/results.h"

/* A level that fewer runs keep is a spike. */
enum { STEP_FEWEST_RUNS = 3 };

/* Runs that keep one level. */
typedef struct {
    size_t first, end;
    double seconds;
    estimate ratio; /* to the level before, with its 95% interval; unknown for the first */
} stretch;

/* Divides one or more times, oldest first, into stretches, which `owner` holds. */
gb_status steps_find(series seconds, arena *owner, stretch **stretches, size_t *count);

#endif
