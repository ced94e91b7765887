/* What gate and compare share: the options of a verdict, its output and its exit code. */
#ifndef CLI_JUDGING_H
#define CLI_JUDGING_H

#include "analysis/comparison.h"

typedef struct {
    comparison_rules rules;
    text_list thresholds, outputs;
    int format;
} judging;

extern const option judging_options[];

/* Reads the thresholds and checks that the outputs can be written, before any work. */
gb_status judging_prepare(judging *chosen);

/* Prints and saves the verdicts, and returns the exit code. */
int judging_publish(const judging *chosen, const comparison *made);

#endif
