/* Where a run's results go: standard output, --output files and the --out folder. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "base/options.h"
#include "results/results.h"

#include <limits.h>

typedef struct {
    int format;
    text_list files;
    const char *folder;
    int file_formats[TEXT_LIST_CAPACITY];
    char folder_results[PATH_MAX]; /* results.json in the folder */
} run_outputs;

extern const option output_options[];

/* Refuses, before any work, what could not be written after it. Changes nothing. */
gb_status outputs_check(run_outputs *outputs);

/* Refuses an output that would replace this file, which the run reads. */
gb_status outputs_spare(const run_outputs *outputs, const char *path);

/* The first file that takes JSON, or NULL. */
const char *outputs_json_path(const run_outputs *outputs);

/* Each tries every destination, prints each failure, and returns whether there was none. */
bool outputs_save_progress(const run_outputs *outputs, const results *run); /* JSON and CSV */
bool outputs_save_all(const run_outputs *outputs, const results *run);
bool outputs_print(const run_outputs *outputs, const results *run);

#endif
