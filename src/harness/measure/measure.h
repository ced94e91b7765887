/* One case from its files to its result: load, time, check, audit.
 *
 * The main process does none of that, and never opens a card. It forks a process for the case,
 * which loads the data and forks one for each implementation. So a crash, a sticky CUDA error or a
 * library's spinning threads end with their process, and a card in exclusive mode has one user at a
 * time. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "harness/plan/cases.h"
#include "machine/audit.h"

#include <limits.h>

typedef struct {
    bool has_gpu, omits_peaks;
    int gpu_index;
    char data_folder[PATH_MAX];
    auditor audit; /* its results own what is measured */
} test_bench;

/* Once the host's facts are in `run`. Adds the card's if it is wanted, and starts the audit. */
gb_status bench_open(test_bench *bench, results *run, bool wants_gpu);

/* What goes wrong with the case is recorded in its timings; a failing status is the harness's own.
 * Releases the case's data. */
gb_status measure_case(test_bench *bench, planned_case *planned, case_result *measured);

#endif
