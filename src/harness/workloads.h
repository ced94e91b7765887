/* The workloads that this process knows: those in bench/, and the files that it has loaded. They
 * stay until it ends. */
#ifndef HARNESS_WORKLOADS_H
#define HARNESS_WORKLOADS_H

#include "harness/compile.h"
#include "harness/workload.h"

/* Defines the built-in ones. Call it before the others here. */
gb_status workloads_start(void);

/* The others follow by `next`, the built-in ones first. */
const workload *workloads_first(void);

/* Whether the word ends as a workload's source or shared object does. */
bool is_workload_file(const char *word);

/* A built-in one. NULL comes with a message that lists them. */
const workload *find_workload(const char *name);

/* A built-in one by its name, or a file, which is compiled unless it is a shared object. This runs
 * the file's code. Without `build`, files are not taken. */
gb_status workloads_open(const char *word, const build_settings *build, const workload **kind);

/* The options of them all, as one table to recognise names by. */
const option *workloads_option_rows(void);

#endif
