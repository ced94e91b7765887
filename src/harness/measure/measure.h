/* One case from its files to its result: load, time, check, audit. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "harness/plan/cases.h"
#include "machine/audit.h"

typedef struct {
    gb_device *cpu, *gpu; /* gpu is NULL without one */
    int gpu_index;
    char data_folder[PATH_MAX];
    auditor audit; /* its results own what is measured */
} test_bench;

/* What goes wrong with the case is recorded in its timings; a failing status is the harness's own.
 * Releases the case's data. */
gb_status measure_case(test_bench *bench, planned_case *planned, case_result *measured);

#endif
