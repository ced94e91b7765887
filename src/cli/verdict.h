/* What a finished run says on standard error, and its exit code. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "results/results.h"

bool verdict_has_failure(const results *run);

/* Prints the warnings, the timings that went wrong and the speedups below `min_speedup`. */
int verdict_announce(const results *run, bool require_gpu, double min_speedup);

#endif
