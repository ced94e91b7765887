/* The change in a time as a confidence sequence: intervals that all hold together, over every
 * number of pairs. So a gate may look as often as it likes, and stop when it has seen enough. */
#ifndef ANALYSIS_SEQUENTIAL_H
#define ANALYSIS_SEQUENTIAL_H

#include "results/results.h"

/* Fewer can agree by luck where a time has two or three typical values. */
enum { SEQUENCE_FEWEST_PAIRS = 6 };

/* From the first `pairs` values of both series. `family` is as in analysis/change.h. */
gb_status change_of_sequence(series base, series changed, size_t pairs, size_t family,
                             estimate *ratio);

/* Looking after each of thousands of pairs would take longer than the pairs themselves. */
size_t sequence_next_look(size_t pairs);

#endif
