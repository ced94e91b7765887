#include "cli/workload_main.h"

#include "base/status.h"
#include "cli/runner.h"

#include <string.h>

static void describe(const gb_workload *kind, char *text, size_t size) {
    const char *const parts[][3] = {
        {"A size is ", kind->size_help, ".\n"},
        {"The default sizes are ", kind->default_sizes, ".\n"},
        {"--input takes ",
         kind->input_help ? kind->input_help : "a file for each array that is read, in order",
         "."}};
    *text = '\0';
    for (size_t i = 0; i < GB_COUNT_OF(parts); i++)
        if (parts[i][1])
            snprintf(text + strlen(text), size - strlen(text), "%s%s%s", parts[i][0], parts[i][1],
                     parts[i][2]);
}

static void add_groups(option_group *groups, request *asked, runner *job) {
    groups_add_request(groups, asked);
    groups_add_runner(groups, job);
    groups_add(groups, list_options, job);
}

int workload_main(const workload *kind, int count, char **words) {
    const gb_workload *view = &kind->view;
    char name[PATH_MAX], summary[256], description[GB_MESSAGE_SIZE];
    snprintf(name, sizeof name, "%s%s", kind->source ? "run " : "",
             kind->source ? kind->source : view->name);
    snprintf(summary, sizeof summary, "%s, timed on the CPU and on the GPU.", view->title);
    describe(view, description, sizeof description);
    const command self = {.name = name,
                          .summary = summary,
                          .usage = "[--sizes LIST | --input FILE...] [options]",
                          .description = description,
                          .example = view->example ? view->example
                                                   : "gpubench run stencil.cu --sizes 1024,4096"};
    request asked = {0};
    runner job = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    add_groups(groups, &asked, &job);
    if (kind->source)
        groups_add(groups, build_options, NULL);
    if (groups_add_workload(groups, kind, kind->command_options) != GB_OK)
        return command_fail(GB_INVALID);
    int exit_code = EXIT_DONE, operand_count = 0;
    if (!command_parse(&self, groups, count, words, kind->source ? &operand_count : NULL,
                       &exit_code))
        return exit_code;
    case_list list = {0};
    if (operand_count > 1)
        gb_set_error("name one file; a suite runs several, and --flags takes further sources");
    else if (cases_add(&list, kind, kind->command_options, &asked) == GB_OK)
        return runner_run(&job, &list, NULL);
    cases_free(&list);
    return command_refuse(&self);
}

gb_status preview_words(int count, char **words, bool (*is_wanted)(const char *word),
                        build_settings *build, const char **operand) {
    request asked;
    runner job;
    option_group groups[MAX_OPTION_GROUPS] = {0};
    add_groups(groups, &asked, &job);
    for (option_group *each = groups; each->rows; each++)
        each->target = NULL;
    groups_add(groups, build_options, build);
    groups_add_other_workloads(groups);
    return options_preview(groups, count, words, is_wanted, operand);
}

static bool is_workload(const char *word) {
    return is_workload_file(word) || find_workload(word);
}

static gb_status add_chosen(option_group *groups, int count, char **words,
                            chosen_workload *chosen) {
    build_settings build = {0};
    const char *word = NULL;
    GB_TRY(preview_words(count, words, is_workload, &build, &word));
    for (int i = 0; !word && chosen->alias && i < count; i++)
        word = strcmp(words[i], chosen->alias) == 0 ? chosen->alias_of : NULL;
    groups_add(groups, build_options, NULL);
    if (word) {
        GB_TRY(workloads_open(word, &build, &chosen->kind));
        GB_TRY(groups_add_workload(groups, chosen->kind, chosen->kind->command_options));
    }
    groups_add_other_workloads(groups);
    return GB_OK;
}

bool parse_with_workload(const command *self, option_group *groups, int count, char **words,
                         chosen_workload *chosen, int *exit_code) {
    int operand_count = 0;
    if (add_chosen(groups, count, words, chosen) != GB_OK) {
        *exit_code = command_fail(GB_INVALID);
        return false;
    }
    if (!command_parse(self, groups, count, words, &operand_count, exit_code))
        return false;
    if (operand_count == 1 && chosen->kind)
        return true;
    if (operand_count != 1 || find_workload(words[0]))
        gb_set_error("name one workload, such as %s, or its file", workloads_first()->view.name);
    *exit_code = command_refuse(self);
    return false;
}
