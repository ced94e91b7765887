/* The workloads in bench/, as the build found them. */
#ifndef HARNESS_WORKLOADS_H
#define HARNESS_WORKLOADS_H

#include "harness/workload.h"

/* Ends with NULL. */
extern const workload *const all_workloads[];

/* NULL, with a message that lists the known ones, for a name that is not one. */
const workload *find_workload(const char *name);

#endif
