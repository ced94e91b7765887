#include "base/folders.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/runner.h"
#include "cli/workload_main.h"
#include "harness/isolate.h"
#include "harness/plan/case_data.h"

static gb_status write_files(const case_list *list, const char *chosen_folder) {
    char folder[PATH_MAX];
    GB_TRY(data_folder(folder, chosen_folder));
    GB_TRY(cases_check_disk(list, folder));
    for (planned_case *each = list->first; each; each = each->next) {
        pointer_list paths;
        progress_subject("%s", each->id);
        foreign_stretch stretch = foreign_code_begin(each->spec.workload->source);
        gb_status status = case_generate(each, folder, &paths);
        foreign_code_end(stretch);
        progress_clear();
        GB_TRY(status);
        for (size_t i = 0; i < paths.count; i++)
            puts(paths.items[i]);
    }
    return GB_OK;
}

static int run(const command *self, int count, char **words) {
    request asked = {0};
    runner job = {0};
    chosen_workload chosen = {.alias = "svm", .alias_of = "svm-train"};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add(groups, size_options, &asked);
    groups_add(groups, data_folder_options, &job);
    groups_add(groups, data_options, &asked);
    int exit_code = EXIT_DONE;
    case_list list = {0};
    if (!parse_with_workload(self, groups, count, words, &chosen, &exit_code))
        return exit_code;
    if (cases_add(&list, chosen.kind, chosen.kind->command_options, &asked) != GB_OK) {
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
    .usage = "WORKLOAD|FILE [--sizes LIST] [options]",
    .description =
        "A run writes the files that it lacks by itself. A whole file is not written again,\n"
        "and one file serves every precision.",
    .example = "gpubench gen matmul --sizes 500,5000 --seed 7",
    .run = run,
};
