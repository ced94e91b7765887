/* --resume: which of an earlier run's cases still stand. */
#ifndef HARNESS_RESUME_H
#define HARNESS_RESUME_H

#include "harness/plan/cases.h"
#include "results/results.h"

/* Records a checksum of each workload file's code, so that cases of other code are run again. */
gb_status resume_record_code(const case_list *list, results *run);

/* Gives `run`, which has this machine's facts, the cases and warnings stored at `path`. GB_INVALID
 * if they come from another machine, other libraries or other data than `list` would use. */
gb_status resume_from(const char *path, const case_list *list, results *run);

/* Whether `run` has every timing that the case asks for, none of them failed. */
bool case_is_finished(const results *run, const planned_case *planned);

#endif
