/* The host's memory and limits, for both back ends and the program. */
#ifndef GB_HOST_H
#define GB_HOST_H

#include "gpubench.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Compiles a function for each vector width, and picks one when the program loads. */
#if defined(__x86_64__)
#define GB_VECTOR_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define GB_VECTOR_CLONES
#endif

static inline size_t gb_element_size(gb_precision precision) {
    return precision == GB_F64 ? sizeof(double) : sizeof(float);
}

static inline double gb_element(const void *array, gb_precision precision, size_t index) {
    return precision == GB_F64 ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void gb_store(void *array, gb_precision precision, size_t index, double value) {
    if (precision == GB_F64)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

static inline size_t gb_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t gb_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t gb_divide_up(size_t a, size_t b) {
    return a / b + (a % b != 0);
}

/* Saturates at SIZE_MAX, which no allocation grants, so that a size never wraps. */
static inline size_t gb_product(size_t a, size_t b) {
    return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

/* Ordinary, uninitialised memory, aligned for vectors and, when large, to huge pages. Release it
 * with free(). NULL comes with the message set: return GB_NO_MEMORY. */
void *gb_host_allocate(size_t count, size_t element_size);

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
