/* The host's memory and limits, for both back ends and the program. */
#ifndef GB_HOST_H
#define GB_HOST_H

#include "gpubench_support.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What can be allocated without swapping, within the cgroup's and the process's limits. */
size_t gb_host_available_memory(void);

/* The bytes that can still be mapped under `ulimit -v` and `ulimit -d`, or infinity. */
double gb_host_address_room(void);

/* The cgroup's CPU quota in cores, or 0 when there is none. */
double gb_host_cpu_quota(void);

typedef enum { GB_VECTOR_BASE, GB_VECTOR_AVX, GB_VECTOR_AVX2, GB_VECTOR_AVX512 } gb_vector_level;

/* The widest x86 vector instructions that this CPU runs; AVX2 includes FMA. */
gb_vector_level gb_host_vector_level(void);
const char *gb_vector_level_name(gb_vector_level level);

#ifdef __cplusplus
}
#endif

#endif
