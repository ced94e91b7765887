#include "cli/judging.h"

#include "base/files.h"
#include "base/status.h"
#include "cli/command.h"
#include "report/verdicts.h"

#include <string.h>

static const char *const formats[] = {"table", "json", "md", NULL};
static const char *const extensions[] = {".txt", ".json", ".md", NULL};
static gb_status (*const writers[])(FILE *, const comparison *) = {
    verdicts_write_table, verdicts_write_json, verdicts_write_markdown};

const option judging_options[] = {
    {.name = "threshold",
     .type = OPTION_TEXTS,
     .offset = offsetof(judging, thresholds),
     .value_name = "[PATTERN=]PERCENT",
     .help = "the change that counts (default 5); repeat it with a pattern for some cases: "
             "'fft/*=10', '*:gpu-plain=20'"},
    {.name = "timings",
     .type = OPTION_CHOICES,
     .offset = offsetof(judging, rules.timings),
     .choices = timing_names,
     .value_name = "LIST",
     .help = "judge the speed of these alone"},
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
     .offset = offsetof(judging, format),
     .initial = "table",
     .choices = formats,
     .value_name = "FORMAT",
     .help = "what to print"},
    {.name = "output",
     .letter = 'o',
     .type = OPTION_TEXTS,
     .offset = offsetof(judging, outputs),
     .value_name = "FILE",
     .help = "also save the verdicts, as .txt, .json or .md; may be repeated"},
    {0},
};

static int format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? choice_index(extensions, dot) : -1;
}

gb_status judging_prepare(judging *chosen) {
    GB_TRY(thresholds_parse(&chosen->thresholds, &chosen->rules.thresholds));
    for (size_t i = 0; i < chosen->outputs.count; i++) {
        const char *path = chosen->outputs.items[i];
        if (format_of_path(path) < 0)
            return gb_fail(GB_INVALID,
                           "--output: cannot tell a format from the name %s; end it in .txt, .json "
                           "or .md, or use --format and redirect the output",
                           path);
        GB_TRY(io_check_writable(path));
    }
    return GB_OK;
}

typedef struct {
    int format;
    const comparison *made;
} saved_verdicts;

static gb_status write_saved(FILE *out, const void *content) {
    const saved_verdicts *saved = content;
    return writers[saved->format](out, saved->made);
}

int judging_publish(const judging *chosen, const comparison *made) {
    int exit_code = made->outcome == OUTCOME_PASSED   ? EXIT_DONE
                    : made->outcome == OUTCOME_FAILED ? EXIT_FAILED
                                                      : EXIT_REGRESSION;
    if (made->failure)
        fprintf(stderr, "gpubench: %s\n", made->failure);
    if (writers[chosen->format](stdout, made) != GB_OK)
        exit_code = command_fail(GB_FAILED);
    for (size_t i = 0; i < chosen->outputs.count; i++) {
        const char *path = chosen->outputs.items[i];
        if (io_write_atomically(path, write_saved, &(saved_verdicts){format_of_path(path), made}) !=
            GB_OK)
            exit_code = command_fail(GB_FAILED);
    }
    return exit_code;
}
