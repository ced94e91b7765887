#include "cli/outputs.h"

#include "base/files.h"
#include "base/folders.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/command.h"
#include "report/report.h"

#include <errno.h>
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
                                                  : GB_OK;
}

gb_status outputs_check(run_outputs *outputs) {
    for (size_t i = 0; i < outputs->files.count; i++) {
        GB_TRY(report_format_of_path(outputs->files.items[i], &outputs->file_formats[i]));
        GB_TRY(io_check_writable(outputs->files.items[i]));
    }
    return outputs->folder ? check_folder(outputs) : GB_OK;
}

gb_status outputs_spare(const run_outputs *outputs, const char *path) {
    for (size_t i = 0; i < outputs->files.count; i++)
        GB_TRY(io_check_distinct(outputs->files.items[i], path));
    return io_check_distinct(outputs->folder_results, path);
}

const char *outputs_json_path(const run_outputs *outputs) {
    for (size_t i = 0; i < outputs->files.count; i++)
        if (outputs->file_formats[i] == format_named("json"))
            return outputs->files.items[i];
    return outputs->folder ? outputs->folder_results : NULL;
}

static report_input live(const results *run) {
    static const char *const no_source[] = {NULL};
    return (report_input){run, no_source, 1};
}

static bool succeeded(gb_status status) {
    if (status != GB_OK) {
        progress_clear();
        command_fail(status);
    }
    return status == GB_OK;
}

static bool save_files(const run_outputs *outputs, const results *run, bool finished) {
    report_input input = live(run);
    bool saved = !outputs->folder ||
                 (succeeded(io_make_folders(outputs->folder)) &&
                  succeeded(report_save(outputs->folder_results, format_named("json"), &input)));
    for (size_t i = 0; i < outputs->files.count; i++) {
        int format = outputs->file_formats[i];
        bool keeps_up = (format == format_named("json") || format == format_named("csv")) &&
                        !io_is_stream(outputs->files.items[i]);
        if (finished || keeps_up)
            saved &= succeeded(report_save(outputs->files.items[i], format, &input));
    }
    return saved;
}

bool outputs_save_progress(const run_outputs *outputs, const results *run) {
    return save_files(outputs, run, false);
}

bool outputs_save_all(const run_outputs *outputs, const results *run) {
    report_input input = live(run);
    bool saved = save_files(outputs, run, true);
    return (!outputs->folder || succeeded(report_save_folder(outputs->folder, &input))) && saved;
}

bool outputs_print(const run_outputs *outputs, const results *run) {
    report_input input = live(run);
    return succeeded(report_write(stdout, outputs->format, &input));
}
