#include "cli/suite_main.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/status.h"
#include "cli/runner.h"
#include "harness/plan/suite.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SUITE_BYTES = 1 << 20 };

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
    groups_add_parameters(groups, asked, NULL);
}

static char **fresh_words(const command_line *line) {
    return memcpy(line->scratch, line->words, (size_t)line->count * sizeof *line->words);
}

static gb_status apply_command_line(request *asked, void *context) {
    const command_line *line = context;
    runner unused = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    add_groups(groups, asked, &unused);
    return options_parse(groups, line->count, fresh_words(line), &(int){0});
}

static gb_status add_file(suite_file *suite, int operand_count, char **operands, case_list *list,
                          const char **name) {
    if (operand_count != 1)
        return gb_fail(GB_INVALID, "name one suite file");
    char *text = NULL;
    suite->source = operands[0];
    GB_TRY(io_claim_input(suite->source));
    GB_TRY(io_read_file(suite->source, MAX_SUITE_BYTES, &text, &suite->length));
    suite->text = text;
    gb_status status = suite_add_cases(suite, list, name);
    free(text);
    return status;
}

static int run_suite(const command *self, command_line *line, const char *built_in,
                     const char *default_folder) {
    request checked = {0};
    runner job = {.outputs.folder = default_folder};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    add_groups(groups, &checked, &job);
    int exit_code = EXIT_DONE, operand_count = 0;
    if (!command_parse(self, groups, line->count, fresh_words(line),
                       built_in ? NULL : &operand_count, &exit_code))
        return exit_code;
    suite_file suite = {self->name, built_in, built_in ? strlen(built_in) : 0, apply_command_line,
                        line};
    case_list list = {0};
    const char *name = NULL;
    if ((built_in ? suite_add_cases(&suite, &list, &name)
                  : add_file(&suite, operand_count, line->scratch, &list, &name)) == GB_OK)
        return runner_run(&job, &list, name);
    cases_free(&list);
    return command_refuse(self);
}

int suite_main(const command *self, int count, char **words, const char *built_in,
               const char *default_folder) {
    command_line line = {count, words, calloc((size_t)count + 1, sizeof *words)};
    if (!line.scratch)
        return command_fail(gb_fail(GB_NO_MEMORY, "out of host memory"));
    int exit_code = run_suite(self, &line, built_in, default_folder);
    free(line.scratch);
    return exit_code;
}
