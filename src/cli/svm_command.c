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

static gb_status add_both(case_list *list, request asked, const char *test_sizes) {
    if (test_sizes && asked.inputs.count > 0)
        return gb_fail(GB_INVALID,
                       "--test-sizes and --input exclude each other: a file has its own size");
    GB_TRY(cases_add(list, find_workload("svm-train"), &asked));
    asked.sizes = test_sizes;
    return cases_add(list, find_workload("svm-predict"), &asked);
}

static int run(const command *self, int count, char **words) {
    request asked = {0};
    runner job = {0};
    const char *test_sizes = NULL;
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add(groups, test_size_options, &test_sizes);
    groups_add_request(groups, &asked, find_workload("svm-predict"));
    groups_add_parameters(groups, &asked, find_workload("svm-train"));
    groups_add_runner(groups, &job);
    groups_add(groups, list_options, &job);
    int exit_code = EXIT_DONE;
    if (!command_parse(self, groups, count, words, NULL, &exit_code))
        return exit_code;
    case_list list = {0};
    if (add_both(&list, asked, test_sizes) == GB_OK)
        return runner_run(&job, &list, NULL);
    cases_free(&list);
    return command_refuse(self);
}

const command svm_command = {
    .name = "svm",
    .summary = "Time svm-train and svm-predict in one run.",
    .usage = "[--sizes LIST] [--test-sizes LIST] [options]",
    .example = "gpubench svm --sizes 3000,10000 --test-sizes 2000 --train-size 10000",
    .run = run,
};
