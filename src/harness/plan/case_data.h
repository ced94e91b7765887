/* The generated files of cases: whether there is room for them, and making them. */
#ifndef HARNESS_CASE_DATA_H
#define HARNESS_CASE_DATA_H

#include "harness/plan/cases.h"

/* Each gives GB_INVALID with what is needed and what there is, and writes nothing. */
gb_status cases_check_memory(const case_list *list);
gb_status cases_check_disk(const case_list *list, const char *folder);

/* The paths live as long as the case's data. */
gb_status case_generate(planned_case *planned, const char *folder, pointer_list *paths);

#endif
