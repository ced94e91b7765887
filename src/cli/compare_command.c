#include "base/claims.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/judging.h"

static const option compare_options[] = {
    {.name = "margin",
     .type = OPTION_TEXT,
     .initial = "10",
     .value_name = "PERCENT",
     .help = "added to the threshold where a file has only one round"},
    {0},
};

static gb_status check_usage(judging *chosen, const char *margin, int count, char **paths) {
    if (count != 2)
        return gb_fail(GB_INVALID, "compare takes two result files, the old one first");
    chosen->base_name = paths[0];
    chosen->new_name = paths[1];
    GB_TRY(io_claim_input(paths[0])); /* now, so that not even a refusal is saved over them */
    GB_TRY(io_claim_input(paths[1]));
    if (percentage_parse(margin, &chosen->rules.margin) != GB_OK)
        return gb_fail(GB_INVALID, "--margin: %s", gb_last_error());
    return judging_prepare(chosen);
}

static gb_status compare_files(char **paths, const comparison_rules *rules, results *runs,
                               comparison *made) {
    GB_TRY(results_read(paths[0], &runs[0]));
    GB_TRY(results_read(paths[1], &runs[1]));
    return comparison_make(&runs[0], &runs[1], rules, made);
}

static int run_compare(const command *self, int count, char **words) {
    judging chosen = {0};
    const char *margin = NULL;
    const option_group groups[] = {{judging_options, &chosen}, {compare_options, &margin}, {0}};
    int exit_code = EXIT_DONE;
    if (!command_parse(self, groups, count, words, &count, &exit_code))
        return exit_code;
    if (check_usage(&chosen, margin, count, words) != GB_OK)
        return count == 2 ? judging_save_refusal(&chosen, command_refuse(self))
                          : command_refuse(self);
    results runs[2] = {{0}};
    comparison made = {0};
    gb_status status = compare_files(words, &chosen.rules, runs, &made);
    exit_code = judging_publish(&chosen, status, &made);
    comparison_free(&made);
    results_free(&runs[0]);
    results_free(&runs[1]);
    return exit_code;
}

const command compare_command = {
    .name = "compare",
    .summary = "Tell whether stored results got slower.",
    .usage = "OLD.json NEW.json [options]",
    .description = "Record both files with --rounds, so that the noise between processes is known. "
                   "Exits 1 on\n"
                   "a regression, 2 if the files cannot be compared, and 3 if a case is missing, "
                   "wrong, failed\n"
                   "or has lost its GPU.",
    .example = "gpubench matmul --sizes 1000 --rounds 10 --output new.json\n"
               "gpubench compare old.json new.json --threshold 10",
    .run = run_compare,
};
