/* The generated files of cases: whether there is room for them, and making and reading them. */
#ifndef HARNESS_CASE_DATA_H
#define HARNESS_CASE_DATA_H

#include "harness/plan/cases.h"

/* Each gives GB_INVALID with what is needed and what there is, and writes nothing. */
gb_status cases_check_memory(const case_list *list);
gb_status cases_check_disk(const case_list *list, const char *folder);

gb_status case_generate(const planned_case *planned, const char *folder,
                        char paths[MAX_CASE_FILES][PATH_MAX], size_t *count);

/* Fills planned->loaded, unless the user's own files have filled it already. */
gb_status case_load(planned_case *planned, const char *folder, gb_device *cpu);

#endif
