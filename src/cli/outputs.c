#include "cli/outputs.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/command.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const option output_options[] = {
    {.name = "format",
     .type = OPTION_CHOICE,
     .offset = offsetof(run_outputs, format),
     .initial = "table",
     .choices = report_formats,
     .value_name = "FORMAT",
     .help = "of standard output"},
    {.name = "output",
     .type = OPTION_TEXTS,
     .offset = offsetof(run_outputs, files),
     .value_name = "FILE",
     .help = "also write this file, in the format of its extension; repeatable"},
    {.name = "out",
     .type = OPTION_TEXT,
     .offset = offsetof(run_outputs, folder),
     .value_name = "DIR",
     .help = "write results.json, tables, figures and report.html there"},
    {0},
};

static int format_named(const char *name) {
    return choice_index(report_formats, name);
}

static gb_status check_folder(run_outputs *outputs) {
    char existing[PATH_MAX], inside[PATH_MAX];
    GB_TRY(path_join(outputs->folder_results, outputs->folder, "results.json"));
    existing_folder(existing, outputs->folder);
    GB_TRY(path_join(inside, existing, "."));
    if (access(inside, W_OK | X_OK) != 0)
        return gb_fail(GB_INVALID, "cannot write to the folder %s: %s", outputs->folder,
                       strerror(errno));
    return strcmp(existing, outputs->folder) == 0 ? io_check_writable(outputs->folder_results)
                                                  : io_claim_output(outputs->folder_results);
}

gb_status outputs_check(run_outputs *outputs) {
    for (size_t i = 0; i < outputs->files.count; i++) {
        GB_TRY(report_format_of_path(outputs->files.items[i], &outputs->file_formats[i]));
        GB_TRY(io_check_writable(outputs->files.items[i]));
    }
    return outputs->folder ? check_folder(outputs) : GB_OK;
}

gb_status outputs_claim_case(run_outputs *outputs, const char *suite, const char *workload,
                             const char *precision) {
    results *run = &outputs->planned;
    case_result kind = {.workload = workload, .size = "", .precision = precision};
    if (!outputs->folder)
        return GB_OK;
    GB_TRY(results_text(run, &kind.id, "%s/%s", workload, precision));
    if (results_find_case(run, kind.id))
        return GB_OK;
    run->suite = suite;
    GB_TRY(results_put_case(run, &kind));
    return report_claim_folder(outputs->folder, &(report_input){.runs = run, .count = 1});
}

const char *outputs_json_path(const run_outputs *outputs) {
    for (size_t i = 0; i < outputs->files.count; i++)
        if (outputs->file_formats[i] == format_named("json"))
            return outputs->files.items[i];
    return outputs->folder ? outputs->folder_results : NULL;
}

static report_input live(const results *run) {
    return (report_input){.runs = run, .count = 1};
}

static bool succeeded(gb_status status) {
    if (status != GB_OK) {
        progress_clear();
        command_fail(status);
    }
    return status == GB_OK;
}

/* The file at that place among --output's or, after those, the folder's results.json. */
static bool save_file(run_outputs *outputs, size_t place, const results *run, case_result *latest,
                      bool finished) {
    bool in_folder = place == outputs->files.count;
    const char *path = in_folder ? outputs->folder_results : outputs->files.items[place];
    int format = in_folder ? format_named("json") : outputs->file_formats[place];
    report_input input = live(run);
    if (in_folder && !succeeded(io_make_folders(outputs->folder)))
        return false;
    if (finished)
        return succeeded(report_save(path, format, &input));
    return !report_keeps_up(format) || io_is_stream(path) ||
           succeeded(report_save_progress(&outputs->progress[place], path, format, run, latest));
}

static bool save_files(run_outputs *outputs, const results *run, case_result *latest,
                       bool finished) {
    bool saved =
        !outputs->folder || save_file(outputs, outputs->files.count, run, latest, finished);
    for (size_t i = 0; i < outputs->files.count; i++)
        saved &= save_file(outputs, i, run, latest, finished);
    return saved;
}

bool outputs_save_progress(run_outputs *outputs, const results *run, case_result *latest) {
    if (!outputs->progress &&
        !(outputs->progress = calloc(outputs->files.count + 1, sizeof *outputs->progress)))
        return succeeded(gb_fail(GB_NO_MEMORY, "out of host memory"));
    return save_files(outputs, run, latest, false);
}

void outputs_close(run_outputs *outputs) {
    for (size_t i = 0; outputs->progress && i <= outputs->files.count; i++)
        report_end_progress(&outputs->progress[i]);
    free(outputs->progress);
    outputs->progress = NULL;
    results_free(&outputs->planned);
}

bool outputs_save_all(run_outputs *outputs, const results *run) {
    report_input input = live(run);
    outputs_close(outputs);
    bool saved = save_files(outputs, run, NULL, true);
    return (!outputs->folder || succeeded(report_save_folder(outputs->folder, &input))) && saved;
}

bool outputs_print(const run_outputs *outputs, const results *run) {
    report_input input = live(run);
    return succeeded(report_write(stdout, outputs->format, &input));
}
