/* Suite files: a list of runs, each a workload with options. docs/file-formats.md has the form. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/compile.h"
#include "harness/plan/cases.h"

typedef struct {
    const char *source; /* names the suite in messages; its inputs are relative to this path */
    const char *text;
    size_t length;
    const build_settings *build; /* the command line's; without it, no workload file is taken */
    /* Optional: applies the command line to each run, so that it has the last word. */
    gb_status (*override)(request *asked, const workload *kind, option_value *options,
                          void *context);
    void *context;
} suite_file;

/* Compiles and loads the workload files that it names, so that their options are known. */
gb_status suite_open_workloads(const suite_file *suite);

/* `name` lives as long as `list`, and is NULL for a suite without one. */
gb_status suite_add_cases(const suite_file *suite, case_list *list, const char **name);

#endif
