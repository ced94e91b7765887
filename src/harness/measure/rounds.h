/* --rounds: the same run in fresh processes, since one process's samples share its luck. */
#ifndef HARNESS_ROUNDS_H
#define HARNESS_ROUNDS_H

#include "results/results.h"

/* Put before a command, makes it print its results as JSON and touch no output file. */
#define ROUND_WORD "--internal-round"

/* Makes the case's own medians its first round. */
gb_status rounds_begin(results *run, case_result *measured);

/* The fewest rounds that any passing timing has, or `wanted` if that is less. */
size_t rounds_done(const case_result *measured, size_t wanted);

/* Runs this program's command again. Free `round` also after a failure. */
gb_status rounds_run_one(results *round);

/* Adds `round` to each timing that has fewer than `wanted`. Its failures replace earlier passes. */
gb_status rounds_merge(results *run, const results *round, size_t wanted);

#endif
