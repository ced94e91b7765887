/* A result file or a CSV file that keeps up with a run, at a cost that does not grow with it. */
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include "base/growing_file.h"
#include "report/csv.h"

/* Starts zeroed. */
typedef struct {
    io_growing_file file;
    bool has_begun;
    size_t warning_count; /* that the file holds */
    csv_layout layout;
} report_progress;

bool report_keeps_up(int format);

/* To be called after each change to the run. If that was one case, new or measured again, only
 * `latest` is added to the file. With NULL all is written. */
gb_status report_save_progress(report_progress *progress, const char *path, int format,
                               const results *run, case_result *latest);

/* Removes the file's hidden twin. The file stays, and the next save writes all. */
void report_end_progress(report_progress *progress);

#endif
