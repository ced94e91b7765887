#include "base/folders.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/runner.h"
#include "cli/workload_main.h"
#include "harness/plan/case_data.h"
#include "harness/workloads.h"

#include <string.h>

static gb_status write_files(const case_list *list, const char *chosen_folder) {
    char folder[PATH_MAX], paths[MAX_CASE_FILES][PATH_MAX];
    GB_TRY(data_folder(folder, chosen_folder));
    GB_TRY(cases_check_disk(list, folder));
    for (const planned_case *each = list->first; each; each = each->next) {
        size_t count = 0;
        progress_subject("%s", each->id);
        gb_status status = case_generate(each, folder, paths, &count);
        progress_clear();
        GB_TRY(status);
        for (size_t i = 0; i < count; i++)
            puts(paths[i]);
    }
    return GB_OK;
}

static int run(const command *self, int count, char **words) {
    request asked = {0};
    runner job = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add(groups, size_options, &asked);
    groups_add(groups, data_folder_options, &job);
    groups_add(groups, data_options, &asked);
    groups_add_parameters(groups, &asked, NULL);
    int exit_code = EXIT_DONE, operand_count = 0;
    if (!command_parse(self, groups, count, words, &operand_count, &exit_code))
        return exit_code;
    if (operand_count == 1 && strcmp(words[0], "svm") == 0)
        words[0] = "svm-train";
    const workload *kind = workload_operand(operand_count, words);
    case_list list = {0};
    if (!kind || cases_add(&list, kind, &asked) != GB_OK) {
        exit_code = command_refuse(self);
    } else {
        gb_status status = write_files(&list, job.data);
        exit_code = status == GB_OK ? EXIT_DONE : command_fail(status);
    }
    cases_free(&list);
    return exit_code;
}

const command gen_command = {
    .name = "gen",
    .summary = "Write a workload's input files, and print their paths.",
    .usage = "WORKLOAD [--sizes LIST] [options]",
    .description =
        "A run writes the files that it lacks by itself. A whole file is not written again,\n"
        "and one file serves every precision.",
    .example = "gpubench gen matmul --sizes 500,5000 --seed 7",
    .run = run,
};
