/* The files of the inputs that a workload declares as arrays: generating them, and reading them. */
#ifndef HARNESS_ARRAY_FILES_H
#define HARNESS_ARRAY_FILES_H

#include "harness/problem.h"

/* How many files a declared problem reads. */
size_t array_files_count(const case_problem *declared);

/* Gives each input its generated file. */
gb_status array_files_add(case_problem *declared);

/* Fills the inputs. Where the case has no size yet, it is declared again at the one that gives the
 * arrays the files' shapes. */
gb_status array_files_read(case_problem *declared, const char *const *paths, size_t path_count);

#endif
