/* The files beside results.json. */
#include "compute/status.h"
#include "report/report.h"

#include <limits.h>

gb_status report_save_folder(const char *folder, const report_input *input) {
    static const char *const names[] = {"results.csv", "report.md", "report.tex", "report.html"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[PATH_MAX];
        int format = 0;
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        GB_TRY(report_format_of_path(path, &format));
        GB_TRY(report_save(path, format, input));
    }
    return GB_OK;
}
