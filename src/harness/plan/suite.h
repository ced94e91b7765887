/* Suite files: a list of runs, each a workload with options. docs/file-formats.md has the form. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/plan/cases.h"

typedef struct {
    const char *source; /* names the suite in messages; its inputs are relative to this path */
    const char *text;
    size_t length;
    /* Optional: applies the command line to each run's request, so that it has the last word. */
    gb_status (*override)(request *asked, void *context);
    void *context;
} suite_file;

/* `name` lives as long as `list`, and is NULL for a suite without one. */
gb_status suite_add_cases(const suite_file *suite, case_list *list, const char **name);

#endif
