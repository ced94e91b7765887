#include "base/status.h"
#include "cli/command.h"
#include "cli/findings.h"
#include "report/trends.h"

/* Lower than a gate's, since many runs tell more than a few pairs. */
static const double USUAL_THRESHOLD = 0.03;

static const char *const formats[] = {"table", "json", "md", "html", NULL};
static const char *const extensions[] = {".txt", ".json", ".md", ".html", NULL};
static io_writer *const writers[] = {trends_write_table, trends_write_json, trends_write_markdown,
                                     trends_write_html};
static const finding_forms forms = {extensions, ".txt, .json, .md or .html", writers};

typedef struct {
    history_rules rules;
    text_list thresholds;
    finding_places places;
} history_settings;

static const option history_options[] = {
    {"threshold", .type = OPTION_TEXTS, .offset = offsetof(history_settings, thresholds),
     .value_name = "[PATTERN=]PERCENT",
     .help = "the smallest step to report (default 3); patterns as for gate"},
    {"fail-recent", .type = OPTION_WHOLE, .offset = offsetof(history_settings, rules.recent_runs),
     .min = STEP_FEWEST_RUNS, .max = 1e6, .value_name = "RUNS",
     .help = "exit 1 if a slowdown began within a machine's last RUNS runs, and still stands"},
    {"format", .type = OPTION_CHOICE, .offset = offsetof(history_settings, places.format),
     .initial = "table", .choices = formats, .value_name = "FORMAT", .help = "what to print"},
    {"output", 'o', .type = OPTION_TEXTS, .offset = offsetof(history_settings, places.outputs),
     .value_name = "FILE", .help = "also save it, as .txt, .json, .md or .html; may be repeated"},
    {0},
};

static gb_status check_usage(history_settings *settings, int count) {
    if (count == 0)
        return gb_fail(GB_INVALID, "name result files, or a folder of them");
    GB_TRY(thresholds_parse(&settings->thresholds, USUAL_THRESHOLD, &settings->rules.thresholds));
    return findings_check(&forms, &settings->places);
}

static gb_status follow(history *all, const history_rules *rules, int count, char **paths) {
    GB_TRY(history_read(all, paths, (size_t)count));
    for (size_t i = 0; i < all->skipped_count; i++) {
        gb_set_error("skipped: %s", all->skipped[i].reason);
        command_fail(GB_INVALID);
    }
    return history_analyse(all, rules);
}

static int run_history(const command *self, int count, char **words) {
    history_settings settings = {0};
    const option_group groups[] = {{history_options, &settings}, {0}};
    int exit_code = EXIT_DONE;
    if (!command_parse(self, groups, count, words, &count, &exit_code))
        return exit_code;
    if (check_usage(&settings, count) != GB_OK)
        return command_refuse(self);
    history all = {0};
    gb_status status = follow(&all, &settings.rules, count, words);
    if (status != GB_OK)
        exit_code = command_fail(status);
    else if (!findings_publish(&forms, &settings.places, &all))
        exit_code = EXIT_FAILED;
    else if (all.alarm_count > 0)
        exit_code = EXIT_REGRESSION;
    history_free(&all);
    return exit_code;
}

const command history_command = {
    .name = "history",
    .summary = "Follow timings over many runs, and name the revision of each lasting step.",
    .usage = "RESULTS.json|FOLDER... [options]",
    .description =
        "Reads result files, also Google Benchmark's and NVBench's, and orders them by date. Each\n"
        "machine has lines of its own. A file that cannot be read is named and skipped.",
    .example = "gpubench history nightly/ --output history.html\n"
               "gpubench history nightly/ --fail-recent 10 --threshold 5",
    .run = run_history,
};
