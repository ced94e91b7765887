#include "base/files.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/reference_runs.h"
#include "report/projection.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FORMAT = -1 };

typedef struct {
    int format;
    text_list outputs;
    const char *folder, *against;
} report_settings;

static const option report_options[] = {
    {"format", .type = OPTION_CHOICE, .offset = offsetof(report_settings, format),
     .choices = report_formats, .value_name = "FORMAT",
     .help = "what to print (a table, unless files are asked for)"},
    {"output", .type = OPTION_TEXTS, .offset = offsetof(report_settings, outputs),
     .value_name = "FILE", .help = "write this file, in the format of its extension; repeatable"},
    {"out", .type = OPTION_TEXT, .offset = offsetof(report_settings, folder), .value_name = "DIR",
     .help = "write every table, every figure and report.html into this folder"},
    {"against", .type = OPTION_TEXT, .offset = offsetof(report_settings, against),
     .value_name = "FILE|NAME",
     .help = "project the CPU times against a stored run's GPU times; h100 and h200 come with it"},
    {0},
};

static gb_status check_format(const report_settings *settings, int format) {
    if (!settings->against || report_shows_projections(format))
        return GB_OK;
    return gb_fail(GB_INVALID, "the %s format has no place for a projection; leave --against out",
                   report_formats[format]);
}

static gb_status read_against(const char *name, const report_input *input, results *against) {
    GB_TRY(reference_run_read(name, against));
    for (const results *run = input->runs; run < input->runs + input->count; run++)
        for (size_t i = 0; i < run->case_count; i++)
            if (case_can_be_projected(&run->cases[i], against))
                return GB_OK;
    document memory = {0};
    gb_set_error(
        "--against: no case has a CPU time here and, for the same id and input, a GPU time "
        "in %s. %s",
        name, describe_stored_cases(&memory, input->runs, against));
    GB_TRY(document_free(&memory));
    return GB_INVALID;
}

static gb_status check_destinations(const report_settings *settings, const report_input *input,
                                    int *formats) {
    GB_TRY(check_format(settings, settings->format));
    for (size_t i = 0; i < settings->outputs.count; i++) {
        const char *path = settings->outputs.items[i];
        GB_TRY(report_format_of_path(path, &formats[i]));
        GB_TRY(check_format(settings, formats[i]));
        GB_TRY(io_check_writable(path));
    }
    if (!settings->folder)
        return GB_OK;
    if (!*settings->folder)
        return gb_fail(GB_INVALID, "--out needs the name of a folder");
    GB_TRY(report_claim_folder(settings->folder, input));
    if (io_make_folders(settings->folder) != GB_OK)
        return GB_INVALID;
    char page[PATH_MAX];
    snprintf(page, sizeof page, "%s/report.html", settings->folder);
    return io_check_writable(page);
}

/* Two runs of one machine are a before and an after; more are a series. */
static void suggest_history(const report_input *input) {
    size_t alike = 0;
    while (alike < input->count && strcmp(machine_name(input, alike), machine_name(input, 0)) == 0)
        alike++;
    if (alike == input->count && alike > 2)
        fprintf(stderr, "gpubench: these runs share a name; to follow one machine over time, use "
                        "gpubench history\n");
}

static int write_reports(const report_settings *settings, const report_input *input,
                         const int *formats) {
    gb_status status = GB_OK;
    if (settings->format != NO_FORMAT || (!settings->outputs.count && !settings->folder))
        status = report_write(stdout, settings->format == NO_FORMAT ? 0 : settings->format, input);
    for (size_t i = 0; i < settings->outputs.count && status == GB_OK; i++)
        status = report_save(settings->outputs.items[i], formats[i], input);
    if (settings->folder && status == GB_OK)
        status = report_save_folder(settings->folder, input);
    if (status != GB_OK)
        return command_fail(GB_FAILED);
    suggest_history(input);
    if (settings->folder)
        fprintf(stderr, "Wrote the report into %s; start with report.html.\n", settings->folder);
    return EXIT_DONE;
}

static int run(const command *self, int count, char **words) {
    report_settings settings = {.format = NO_FORMAT};
    int file_count = 0, exit_code = EXIT_DONE, formats[TEXT_LIST_CAPACITY] = {0};
    const option_group groups[] = {{report_options, &settings}, {0}};
    if (!command_parse(self, groups, count, words, &file_count, &exit_code))
        return exit_code;
    if (file_count == 0) {
        gb_set_error("name at least one result file, as written by --output FILE.json");
        return command_refuse(self);
    }
    results *runs = calloc((size_t)file_count, sizeof *runs);
    if (!runs)
        return command_fail(gb_fail(GB_NO_MEMORY, "out of host memory"));
    results against = {0};
    report_input input = {runs, (const char *const *)words, (size_t)file_count,
                          settings.against ? &against : NULL};
    gb_status status = GB_OK;
    for (int i = 0; i < file_count && status == GB_OK; i++)
        status = results_read(words[i], &runs[i]);
    if (status == GB_OK && settings.against)
        status = read_against(settings.against, &input, &against);
    if (status == GB_OK)
        status = check_destinations(&settings, &input, formats);
    exit_code = status == GB_OK ? write_reports(&settings, &input, formats) : command_fail(status);
    for (int i = 0; i < file_count; i++)
        results_free(&runs[i]);
    results_free(&against);
    free(runs);
    return exit_code;
}

const command report_command = {
    .name = "report",
    .summary = "Render stored results as tables, figures or a web page.",
    .usage = "RESULTS.json... [options]",
    .description = "It needs no GPU. Several files give one table with a column group for each\n"
                   "machine, and - reads standard input. Figures need gnuplot.",
    .example = "gpubench report results/h100/results.json --format md\n"
               "gpubench report laptop.json server.json --out comparison\n"
               "gpubench report laptop.json --against h100",
    .run = run,
};
