/* Where a run's results go: standard output, --output files and the --out folder. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "base/options.h"
#include "report/progress.h"

#include <limits.h>

typedef struct {
    int format;
    text_list files;
    const char *folder;
    int file_formats[TEXT_LIST_CAPACITY];
    char folder_results[PATH_MAX]; /* results.json in the folder */
    report_progress *progress; /* of each file, and then of results.json; made by the first save */
    results planned;           /* a case of each kind that was claimed */
} run_outputs;

extern const option output_options[];

/* Refuses, before any work, what could not be written after it. Changes nothing. */
gb_status outputs_check(run_outputs *outputs);

/* Claims the files that a case of this kind brings to the folder. `suite` may be NULL. */
gb_status outputs_claim_case(run_outputs *outputs, const char *suite, const char *workload,
                             const char *precision);

/* The first file that takes JSON, or NULL. */
const char *outputs_json_path(const run_outputs *outputs);

/* Each tries every destination, prints each failure, and returns whether there was none. */
bool outputs_save_progress(run_outputs *outputs, const results *run,
                           case_result *latest); /* as for report_save_progress() */
bool outputs_save_all(run_outputs *outputs, const results *run);
bool outputs_print(const run_outputs *outputs, const results *run);

/* At the end, also of a run that was refused or interrupted. */
void outputs_close(run_outputs *outputs);

#endif
