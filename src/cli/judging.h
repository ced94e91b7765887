/* What gate and compare share: the options of a verdict, its output and its exit code. */
#ifndef CLI_JUDGING_H
#define CLI_JUDGING_H

#include "analysis/comparison.h"
#include "cli/findings.h"

typedef struct {
    comparison_rules rules;
    text_list thresholds;
    finding_places places;
    const char *base_name, *new_name; /* the commands or the files, where known */
} judging;

extern const option judging_options[];

/* Reads the thresholds and checks that the outputs can be written, before any work. */
gb_status judging_prepare(judging *chosen);

/* Prints and saves the verdicts or, after a `status` other than GB_OK, the reason why there are
 * none. Returns the exit code. */
int judging_publish(const judging *chosen, gb_status status, comparison *made);

/* Saves gb_last_error() in the outputs, so that a job's next step finds neither no file nor an
 * earlier run's. Gives `exit_code` back. */
int judging_save_refusal(const judging *chosen, int exit_code);

#endif
