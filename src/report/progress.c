#include "report/progress.h"

#include "base/options.h"
#include "base/status.h"

/* A short run's file is simply written again, in its final order and without a twin. */
enum { GROW_FROM_CASES = 64 };

typedef struct {
    const report_progress *saved;
    const results *run;
    const case_result *latest; /* NULL at the file's start */
    const outline *news;
} growth;

static bool is_format(int format, const char *name) {
    return format == choice_index(report_formats, name);
}

bool report_keeps_up(int format) {
    return is_format(format, "json") || is_format(format, "csv");
}

void report_end_progress(report_progress *progress) {
    io_stop_growing(&progress->file);
    csv_layout_free(&progress->layout);
    progress->has_begun = false;
}

static gb_status add_json(FILE *out, const void *content) {
    const growth *step = content;
    return results_write_json_news(out, step->run, step->latest, step->saved->warning_count);
}

static gb_status end_json(FILE *out, const void *content) {
    const growth *step = content;
    return results_write_json_ending(out, step->run);
}

static gb_status add_csv(FILE *out, const void *content) {
    const growth *step = content;
    if (!step->latest)
        csv_write_header(out, &step->saved->layout);
    csv_write_rows(out, &step->saved->layout, step->news, NULL);
    return GB_OK;
}

/* A case that brings a new column changes every row, so the file starts again. */
static gb_status grow_csv(report_progress *progress, const char *path, const results *run,
                          case_result *latest) {
    size_t columns = progress->layout.count;
    for (size_t i = 0; i < (latest ? 1 : run->case_count); i++)
        GB_TRY(csv_layout_add(&progress->layout, latest ? latest : &run->cases[i]));
    if (progress->layout.count > columns) {
        io_stop_growing(&progress->file);
        latest = NULL;
    }
    results news = *run;
    if (latest) {
        news.cases = latest;
        news.case_count = 1;
    }
    document page = {0};
    outline all = outline_of(&page, &(report_input){.runs = &news, .count = 1});
    gb_status status = page.out_of_memory ? GB_OK
                                          : io_grow(&progress->file, path, add_csv, NULL,
                                                    &(growth){progress, run, latest, &all});
    GB_TRY(document_free(&page));
    return status;
}

gb_status report_save_progress(report_progress *progress, const char *path, int format,
                               const results *run, case_result *latest) {
    if (run->case_count < GROW_FROM_CASES)
        return report_save(path, format, &(report_input){.runs = run, .count = 1});
    latest = progress->has_begun ? latest : NULL;
    if (!latest)
        report_end_progress(progress);
    gb_status status = is_format(format, "csv") ? grow_csv(progress, path, run, latest)
                                                : io_grow(&progress->file, path, add_json, end_json,
                                                          &(growth){progress, run, latest, NULL});
    progress->has_begun = true;
    progress->warning_count = run->warning_count;
    if (status != GB_OK)
        report_end_progress(progress);
    return status;
}
