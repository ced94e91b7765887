/* The CPU's evict_caches and exercise, as backend.h describes them. */
#ifndef GB_CPU_PEAK_H
#define GB_CPU_PEAK_H

#include "compute/device/backend.h"

gb_status gb_cpu_evict_caches(void *context);
gb_status gb_cpu_exercise(void *context, gb_resource resource, gb_precision precision,
                          double *amount);

#endif
