/* The list of formats. */
#include "report/report.h"

#include "base/files.h"
#include "base/json.h"
#include "base/options.h"
#include "base/status.h"
#include "report/csv.h"
#include "report/dashboards.h"
#include "report/pages.h"
#include "report/projection.h"
#include "report/ranking.h"

#include <string.h>
#include <strings.h>

/* Several runs become a list of result files. */
static gb_status write_json(FILE *out, const report_input *input) {
    bool several = input->count != 1;
    fputs(several ? "[\n" : "", out);
    for (size_t run = 0; run < input->count; run++) {
        fputs(run ? ",\n" : "", out);
        cJSON *root = cJSON_CreateObject();
        gb_status built = results_add_json(root, &input->runs[run]);
        if (built == GB_OK && input->against)
            built = add_projections_json(root, &input->runs[run], input->against);
        GB_TRY(json_finish(out, root, built));
    }
    fputs(several ? "]\n" : "", out);
    return GB_OK;
}

/* A format's name, the extension that stands for it (or NULL), and its writer. Those from
 * gbench on are for dashboards and fleets. */
#define EACH_FORMAT(X)                                                                             \
    X("table", ".txt", report_write_table)                                                         \
    X("json", ".json", write_json)                                                                 \
    X("csv", ".csv", report_write_csv)                                                             \
    X("md", ".md", report_write_markdown)                                                          \
    X("latex", ".tex", report_write_latex)                                                         \
    X("html", ".html", report_write_html)                                                          \
    X("gbench", ".gbench.json", report_write_gbench)                                               \
    X("bencher", ".bencher.json", report_write_bencher)                                            \
    X("github", ".github.json", report_write_github)                                               \
    X("junit", ".xml", report_write_junit)                                                         \
    X("fleet", NULL, report_write_fleet)

#define NAME(name, extension, write) name,
#define ROW(name, extension, write) {extension, write},

const char *const report_formats[] = {EACH_FORMAT(NAME) NULL};

static const struct {
    const char *extension;
    gb_status (*write)(FILE *out, const report_input *input);
} formats[] = {EACH_FORMAT(ROW)};

/* The longest extension wins, so that one like ".gbench.json" can stand beside ".json". */
gb_status report_format_of_path(const char *path, int *format) {
    char known[GB_MESSAGE_SIZE / 4] = "";
    size_t longest = 0, path_length = strlen(path);
    for (int each = 0; report_formats[each]; each++) {
        const char *extension = formats[each].extension;
        if (!extension)
            continue;
        size_t length = strlen(extension), used = strlen(known);
        if (length > longest && length <= path_length &&
            strcasecmp(path + path_length - length, extension) == 0) {
            longest = length;
            *format = each;
        }
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", extension);
    }
    return longest
               ? GB_OK
               : gb_fail(GB_INVALID, "cannot tell a format from the name %s; end it in one of %s",
                         path, known);
}

bool report_shows_projections(int format) {
    return format < choice_index(report_formats, "gbench");
}

gb_status report_write(FILE *out, int format, const report_input *input) {
    return formats[format].write(out, input);
}

typedef struct {
    int format;
    const report_input *input;
} saved_report;

static gb_status write_saved(FILE *out, const void *content) {
    const saved_report *report = content;
    return report_write(out, report->format, report->input);
}

gb_status report_save(const char *path, int format, const report_input *input) {
    return io_write_atomically(path, write_saved, &(saved_report){format, input});
}
