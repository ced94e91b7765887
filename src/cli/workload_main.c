#include "cli/workload_main.h"

#include "base/status.h"
#include "cli/runner.h"
#include "harness/workloads.h"

int workload_main(const workload *kind, int count, char **words) {
    char summary[256], description[GB_MESSAGE_SIZE];
    snprintf(summary, sizeof summary, "%s, timed on the CPU and on the GPU.", kind->title);
    snprintf(description, sizeof description,
             "A size is %s.\nThe default sizes are %s.\n--input takes %s.", kind->size_help,
             kind->default_sizes, kind->input_help);
    const command self = {.name = kind->name,
                          .summary = summary,
                          .usage = "[--sizes LIST | --input FILE...] [options]",
                          .description = description,
                          .example = kind->example};
    request asked = {0};
    runner job = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add_request(groups, &asked, kind);
    groups_add_runner(groups, &job);
    groups_add(groups, list_options, &job);
    int exit_code = EXIT_DONE;
    if (!command_parse(&self, groups, count, words, NULL, &exit_code))
        return exit_code;
    case_list list = {0};
    if (cases_add(&list, kind, &asked) == GB_OK)
        return runner_run(&job, &list, NULL);
    cases_free(&list);
    return command_refuse(&self);
}

const workload *workload_operand(int operand_count, char **operands) {
    if (operand_count == 1)
        return find_workload(operands[0]);
    gb_set_error("name one workload, such as %s", all_workloads[0]->name);
    return NULL;
}
