/* From requests to the list of cases that a run will measure. */
#ifndef HARNESS_CASES_H
#define HARNESS_CASES_H

#include "base/name_index.h"
#include "harness/plan/request.h"
#include "harness/problem.h"

enum { MAX_CASES = 10000 };

typedef struct planned_case {
    struct planned_case *next;
    case_spec spec;
    measure_settings measure;
    const char *parameters; /* the last parts of its id, or NULL */
    const char *id;         /* lacks the size of the user's own files until they have been read */
    case_problem data;      /* declared; loaded too where the files are the user's */
} planned_case;

/* Starts zeroed. */
typedef struct {
    planned_case *first, *last;
    pointer_list all;
    name_index by_id;
    arena owned;
} case_list;

/* One case for each size or input, in each precision. A case that is in the list already gains the
 * timings of the new request. `options` must outlive the list. */
gb_status cases_add(case_list *list, const workload *kind, const option_value *options,
                    const request *asked);

/* Reads the user's own files, so that bad ones are refused before any work, and names their cases.
 */
gb_status cases_read_inputs(case_list *list);

void cases_free(case_list *list);

#endif
