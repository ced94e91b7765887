/* gpubench svm: training and prediction in one run. */
#include "base/status.h"
#include "cli/command.h"
#include "cli/runner.h"
#include "harness/workloads.h"

static const option test_size_options[] = {
    {.name = "test-sizes",
     .type = OPTION_TEXT,
     .value_name = "LIST",
     .help = "rows to predict, written like --sizes, which gives the rows to train on"},
    {0},
};

enum { TRAIN, PREDICT, BOTH };

typedef struct {
    const char *test_sizes; /* first, where its option's row points */
    const workload *kinds[BOTH];
    request asked;
    case_list list;
} svm_job;

static gb_status add_groups(option_group *groups, svm_job *self, runner *job) {
    static const char *const names[BOTH] = {"svm-train", "svm-predict"};
    groups_add(groups, test_size_options, self);
    groups_add_request(groups, &self->asked);
    for (int i = BOTH - 1; i >= 0; i--) {
        GB_TRY(workloads_open(names[i], NULL, &self->kinds[i]));
        GB_TRY(groups_add_workload(groups, self->kinds[i], self->kinds[i]->command_options));
    }
    groups_add_runner(groups, job);
    groups_add(groups, list_options, job);
    return GB_OK;
}

static gb_status add_both(svm_job *self) {
    if (self->test_sizes && self->asked.inputs.count > 0)
        return gb_fail(GB_INVALID,
                       "--test-sizes and --input exclude each other: a file has its own size");
    GB_TRY(cases_add(&self->list, self->kinds[TRAIN], self->kinds[TRAIN]->command_options,
                     &self->asked));
    self->asked.sizes = self->test_sizes;
    return cases_add(&self->list, self->kinds[PREDICT], self->kinds[PREDICT]->command_options,
                     &self->asked);
}

static int run(const command *self, int count, char **words) {
    svm_job both = {0};
    runner job = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    int exit_code = EXIT_DONE;
    if (add_groups(groups, &both, &job) != GB_OK)
        exit_code = command_fail(GB_FAILED);
    else if (command_parse(self, groups, count, words, NULL, &exit_code))
        exit_code =
            add_both(&both) == GB_OK ? runner_run(&job, &both.list, NULL) : command_refuse(self);
    cases_free(&both.list);
    return exit_code;
}

const command svm_command = {
    .name = "svm",
    .summary = "Time svm-train and svm-predict in one run.",
    .usage = "[--sizes LIST] [--test-sizes LIST] [options]",
    .example = "gpubench svm --sizes 3000,10000 --test-sizes 2000 --train-size 10000",
    .run = run,
};
