#include "cli/judging.h"

#include "base/status.h"
#include "cli/command.h"
#include "report/verdicts.h"

static const double USUAL_THRESHOLD = 0.05;

static const char *const formats[] = {"table", "json", "md", NULL};
static const char *const extensions[] = {".txt", ".json", ".md", NULL};
static io_writer *const writers[] = {verdicts_write_table, verdicts_write_json,
                                     verdicts_write_markdown};
static const finding_forms forms = {extensions, ".txt, .json or .md", writers};

const option judging_options[] = {
    {.name = "threshold",
     .type = OPTION_TEXTS,
     .offset = offsetof(judging, thresholds),
     .value_name = "[PATTERN=]PERCENT",
     .help = "the change that counts (default 5); repeat it with a pattern for some cases: "
             "'fft/*=10', '*:gpu-plain=20', '*:gpu/naive=30'"},
    {.name = "timings",
     .type = OPTION_TEXT,
     .offset = offsetof(judging, rules.timings),
     .value_name = "LIST",
     .help = "judge the speed of these alone, such as cpu,gpu-resident"},
    {.name = "strict",
     .type = OPTION_FLAG,
     .offset = offsetof(judging, rules.strict),
     .help = "exit 1 also when a verdict is inconclusive"},
    {.name = "allow-different",
     .type = OPTION_CHOICES,
     .offset = offsetof(judging, rules.allowed),
     .choices = difference_names,
     .value_name = "LIST",
     .help = "compare although the runs differ in"},
    {.name = "format",
     .type = OPTION_CHOICE,
     .offset = offsetof(judging, places.format),
     .initial = "table",
     .choices = formats,
     .value_name = "FORMAT",
     .help = "what to print"},
    {.name = "output",
     .letter = 'o',
     .type = OPTION_TEXTS,
     .offset = offsetof(judging, places.outputs),
     .value_name = "FILE",
     .help = "also save the verdicts, as .txt, .json or .md; may be repeated"},
    {0},
};

gb_status judging_prepare(judging *chosen) {
    GB_TRY(thresholds_parse(&chosen->thresholds, USUAL_THRESHOLD, &chosen->rules.thresholds));
    return findings_check(&forms, &chosen->places);
}

static gb_status name_sides(const judging *chosen, comparison *made) {
    const char *base = chosen->base_name, *changed = chosen->new_name;
    GB_TRY(results_text(&made->store, &made->base_name, "%s", base ? base : ""));
    return results_text(&made->store, &made->new_name, "%s", changed ? changed : "");
}

int judging_save_refusal(const judging *chosen, int exit_code) {
    comparison made = {.outcome = exit_code == EXIT_USAGE ? OUTCOME_REFUSED : OUTCOME_FAILED};
    if (results_text(&made.store, &made.failure, "%s", gb_last_error()) == GB_OK &&
        name_sides(chosen, &made) == GB_OK && findings_check(&forms, &chosen->places) == GB_OK)
        findings_save(&forms, &chosen->places, &made);
    comparison_free(&made);
    return exit_code;
}

int judging_publish(const judging *chosen, gb_status status, comparison *made) {
    if (status == GB_OK)
        status = name_sides(chosen, made);
    if (status != GB_OK)
        return judging_save_refusal(chosen, command_fail(status));
    int exit_code = made->outcome == OUTCOME_PASSED   ? EXIT_DONE
                    : made->outcome == OUTCOME_FAILED ? EXIT_FAILED
                                                      : EXIT_REGRESSION;
    if (made->failure)
        fprintf(stderr, "gpubench: %s\n", made->failure);
    return findings_publish(&forms, &chosen->places, made) ? exit_code : EXIT_FAILED;
}
