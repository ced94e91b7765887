/* One command's processes as one run, in which each process is a round. */
#ifndef ANALYSIS_FOLDING_H
#define ANALYSIS_FOLDING_H

#include "results/results.h"

#include <stdint.h>

/* `all` is the first process's own run. A process counts once, even if it has --rounds. */
gb_status folding_start(results *all);
/* Of the `decided` timings (results/decided.h), only a fault is taken. */
gb_status folding_add(results *all, const results *latest, uint64_t pair, const char *decided);
/* Each time becomes the median of its rounds. */
gb_status folding_finish(results *all);

#endif
