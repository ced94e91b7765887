/* What version 0.1.0 knew by heart, and so left out of its files. */
#ifndef RESULTS_RELEASED_H
#define RESULTS_RELEASED_H

#include "results/results.h"

/* One of its five workloads, or NULL. */
const workload_description *released_workload(const char *name);

/* The facts that name the libraries behind one of them; then NULL. */
const char *const *released_libraries(const char *workload);

/* The metrics that have columns in every CSV file, in their order; then NULL. */
extern const char *const released_csv_metrics[];

#endif
