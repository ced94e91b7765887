/* Running code that may crash, hang or corrupt memory so that nothing else is lost. */
#ifndef HARNESS_ISOLATE_H
#define HARNESS_ISOLATE_H

#include "results/results.h"

typedef gb_status isolated_work(void *context, case_result *found);

/* Does the work in a forked copy of this process, which must not have opened a card. What comes
 * back is its status, the facts and warnings that it gave `run`, and `found`, which may be NULL. A
 * copy that dies gives GB_FAILED, with the cause. */
gb_status run_isolated(results *run, isolated_work *work, void *context, case_result *found);

/* In such a copy: ends it unless this is called again within `seconds`. 0 lifts the limit. */
void isolate_limit_time(double seconds);

/* Some of a workload's code has to run in the main process. Between these two, what it prints goes
 * to standard error, and a crash gives a message that names `source` and exit code 3. NULL there
 * stands for gpubench's own code, which needs neither. */
typedef struct {
    int own_output;
} foreign_stretch;

foreign_stretch foreign_code_begin(const char *source);
void foreign_code_end(foreign_stretch stretch);

#endif
