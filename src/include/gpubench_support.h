/* Small helpers that workloads share with gpubench itself: failures, memory and elements. Include
 * gpubench_workload.h, which includes this file. */
#ifndef GPUBENCH_SUPPORT_H
#define GPUBENCH_SUPPORT_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets what gb_last_error() gives. The arguments may include that, to add context to it. */
GB_API void gb_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return gb_fail(GB_INVALID, "...")`. A macro, so that static analysis sees the status. */
#define gb_fail(status, ...) (gb_set_error(__VA_ARGS__), (status))

#define GB_TRY(call)                                                                               \
    do {                                                                                           \
        gb_status gb_tried = (call);                                                               \
        if (gb_tried != GB_OK)                                                                     \
            return gb_tried;                                                                       \
    } while (0)

/* Tells the user something that is no error. */
GB_API void gb_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ordinary, uninitialised memory, aligned for vectors and, when large, to huge pages. Release it
 * with free(). NULL comes with the message set: return GB_NO_MEMORY. */
GB_API void *gb_host_allocate(size_t count, size_t element_size);

/* GB_INVALID unless `bytes` are available: "`what` needs 3 GiB of memory, and 2 GiB is ...". */
GB_API gb_status gb_check_memory(const char *what, double bytes);

/* For OpenMP's num_threads(): `wanted`, or fewer where the process's limits do not let so many
 * start. At least 1. It costs a comparison unless the team is larger than this thread's last one.
 */
GB_API int gb_team(int wanted);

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

/* Half the distance from 1 to the next number in that storage. */
static inline double gb_unit_roundoff(gb_precision precision) {
    return precision == GB_F64 ? 0x1p-53 : 0x1p-24;
}

/* The larger, where NaN counts as larger than anything. */
static inline double gb_worse_error(double a, double b) {
    return a > b || a != a ? a : b;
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

#ifdef __cplusplus
}
#endif

#endif
