#include "cli/suite_main.h"

#include "base/status.h"
#include "cli/runner.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int count;
    char **words;   /* as typed */
    char **scratch; /* for parsing, which rearranges them */
} command_line;

static void add_groups(option_group *groups, request *asked, runner *job) {
    groups_add_runner(groups, job);
    groups_add(groups, list_options, job);
    groups_add(groups, data_options, asked);
    groups_add(groups, timing_options, asked);
    groups_add(groups, sampling_options, asked);
    groups_add(groups, io_table_option_rows, &asked->table);
    groups_add(groups, build_options, NULL);
}

static char **fresh_words(const command_line *line) {
    return memcpy(line->scratch, line->words, (size_t)line->count * sizeof *line->words);
}

static gb_status apply_command_line(request *asked, const workload *kind, option_value *options,
                                    void *context) {
    const command_line *line = context;
    runner unused = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    add_groups(groups, asked, &unused);
    GB_TRY(groups_add_workload(groups, kind, options));
    groups_add_other_workloads(groups);
    return options_parse(groups, line->count, fresh_words(line), &(int){0});
}

static int run_suite(const command *self, command_line *line, suite_file suite, int operands,
                     const char *default_folder) {
    request checked = {0};
    runner job = {.outputs.folder = default_folder};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    if (suite.text && suite_open_workloads(&suite) != GB_OK)
        return command_refuse(self);
    add_groups(groups, &checked, &job);
    groups_add_other_workloads(groups);
    int exit_code = EXIT_DONE, operand_count = 0;
    if (!command_parse(self, groups, line->count, fresh_words(line),
                       operands ? &operand_count : NULL, &exit_code))
        return exit_code;
    suite.override = apply_command_line;
    suite.context = line;
    case_list list = {0};
    const char *name = NULL;
    if (operand_count != operands || !suite.text)
        gb_set_error("name one workload's file or one suite file");
    else if (suite_add_cases(&suite, &list, &name) == GB_OK)
        return runner_run(&job, &list, name);
    cases_free(&list);
    return command_refuse(self);
}

int suite_main(const command *self, int count, char **words, const suite_file *suite,
               const char *default_folder) {
    command_line line = {count, words, calloc((size_t)count + 1, sizeof *words)};
    if (!line.scratch)
        return command_fail(gb_fail(GB_NO_MEMORY, "out of host memory"));
    int exit_code = run_suite(self, &line, *suite, default_folder ? 0 : 1, default_folder);
    free(line.scratch);
    return exit_code;
}
