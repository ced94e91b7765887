/* A result file or a CSV file that keeps up with a run, at a cost that does not grow with it. */
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include "base/growing_file.h"
#include "report/csv.h"

/* Starts zeroed. */
typedef struct {
    io_growing_file file;
    size_t case_count, warning_count; /* that the file holds */
    csv_layout layout;
} report_progress;

bool report_keeps_up(int format);

/* To be called after each change to the run. Where the run has gained just one case, only that is
 * written; after any other change, all is. */
gb_status report_save_progress(report_progress *progress, const char *path, int format,
                               const results *run);

/* Removes the file's hidden twin. The file stays, and the next save writes all. */
void report_end_progress(report_progress *progress);

#endif
