/* Commands that run one workload: gpubench matmul, gpubench run FILE.cu, gen and crossover. */
#ifndef CLI_WORKLOAD_MAIN_H
#define CLI_WORKLOAD_MAIN_H

#include "cli/command.h"
#include "harness/workloads.h"

/* A built-in workload's words follow its name; those of a file include it. */
int workload_main(const workload *kind, int count, char **words);

/* Finds the first wanted operand of a measuring command, and sets its --flags. */
gb_status preview_words(int count, char **words, bool (*is_wanted)(const char *word),
                        build_settings *build, const char **operand);

typedef struct {
    const char *alias, *alias_of; /* optional: another word for a built-in workload */
    const workload *kind;         /* its options are in kind->command_options */
} chosen_workload;

/* command_parse() for a command whose one operand is a workload, whose options it adds to `groups`.
 */
bool parse_with_workload(const command *self, option_group *groups, int count, char **words,
                         chosen_workload *chosen, int *exit_code);

#endif
