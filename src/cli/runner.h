/* The life of a run, for every command that measures: refuse what cannot work, measure and save
 * case by case, then report and choose the exit code. */
#ifndef CLI_RUNNER_H
#define CLI_RUNNER_H

#include "cli/outputs.h"
#include "harness/measure/measure.h"
#include "machine/libraries.h"

/* Starts zeroed. */
typedef struct {
    run_outputs outputs;
    const char *data, *name, *revision;
    uint64_t device, rounds;
    double min_speedup;
    bool require_gpu, resume;
    library_search libraries;

    results run;
    test_bench bench;
    bool has_begun;
    bool has_news; /* something was measured, which may replace an earlier file */
    bool write_failed;
    const char *stored_run; /* where a GPU was wanted in vain: what to project against */
} runner;

extern const option data_folder_options[], device_options[], list_options[];

/* The options of a runner, apart from list_options, which only runner_run() heeds. */
void groups_add_runner(option_group *groups, runner *self);

/* This process is one of --rounds: it prints JSON, and touches no file. */
void runner_become_round(void);

/* Measures the list and frees it. Returns the exit code. */
int runner_run(runner *self, case_list *list, const char *suite_name);

/* The same in steps. runner_close() follows runner_open() in any case, and is given the first
 * status that was not GB_OK. */
gb_status runner_open(runner *self, case_list *list);
gb_status runner_measure(runner *self, planned_case *planned);
int runner_close(runner *self, gb_status status);

#endif
