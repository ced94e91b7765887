/* Warnings about whatever could make a speedup misleading, each with its likely effect. */
#ifndef MACHINE_AUDIT_H
#define MACHINE_AUDIT_H

#include "machine/load.h"
#include "results/results.h"

typedef struct {
    results *run;
    load_reading load;     /* at the start of the period being watched */
    double gpu_idle_since; /* by clock_seconds() */
    double core_rate;      /* measured when first needed */
} auditor;

/* Once the machine's facts are in `run`. Checks the environment and the card. */
gb_status audit_start(auditor *audit, results *run);

gb_status audit_before_timing(auditor *audit, const char *kind);
gb_status audit_after_timing(auditor *audit, const char *kind);

/* What the audit needs to know of a case besides its result. */
typedef struct {
    uint64_t threads; /* as asked for; 0 for the best count */
    gb_precision precision;
    bool near_peak; /* a tuned library should come close to the cores' arithmetic rate */
} audited_case;

gb_status audit_case(auditor *audit, const audited_case *asked, const case_result *measured);

/* Adds a warning. One that is about the whole run is added only if its code is new. */
typedef enum { ABOUT_RUN, ABOUT_CASE } warning_scope;
gb_status audit_warn(results *run, warning_scope scope, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
