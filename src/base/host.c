#include "base/host.h"

#include "base/cgroup.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { VECTOR_ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

void *gb_host_allocate(size_t count, size_t element_size) {
    size_t bytes = gb_max(gb_product(count, element_size), 1);
    bool huge = bytes >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if (bytes > PTRDIFF_MAX ||
        posix_memalign(&memory, huge ? HUGE_PAGE : VECTOR_ALIGNMENT, bytes)) {
        gb_set_error("out of host memory: %.4g GiB could not be allocated",
                     ldexp((double)count * (double)element_size, -30));
        return NULL;
    }
    if (huge)
        (void)madvise(memory, bytes, MADV_HUGEPAGE); /* a hint, as NumPy gives; refusal is fine */
    return memory;
}

/* `field` of /proc/self/statm counts the pages that are charged to the limit. */
static double room_under(int resource, int field) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    double used = (double)sysconf(_SC_PAGESIZE) * gb_read_number("/proc/self/statm", "", field);
    return fmax((double)limit.rlim_cur - used, 0);
}

double gb_host_address_room(void) {
    enum { ALL_PAGES = 0, DATA_PAGES = 5 };
    return fmin(room_under(RLIMIT_AS, ALL_PAGES), room_under(RLIMIT_DATA, DATA_PAGES));
}

size_t gb_host_available_memory(void) {
    double page = (double)sysconf(_SC_PAGESIZE);
    double bytes = 1024 * gb_read_number("/proc/meminfo", "MemAvailable:", 0);
    if (isnan(bytes))
        bytes = page * (double)sysconf(_SC_AVPHYS_PAGES);
    bytes = fmin(bytes, gb_cgroup_available_memory(""));
    return (size_t)fmax(fmin(bytes, gb_host_address_room()), 0);
}

double gb_host_cpu_quota(void) {
    double cores = gb_cgroup_cpu_quota("");
    return isinf(cores) ? 0 : cores;
}

gb_vector_level gb_host_vector_level(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return GB_VECTOR_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return GB_VECTOR_AVX2;
    if (__builtin_cpu_supports("avx"))
        return GB_VECTOR_AVX;
#endif
    return GB_VECTOR_BASE;
}

const char *gb_vector_level_name(gb_vector_level level) {
    static const char *const names[] = {"SSE", "AVX", "AVX2", "AVX-512"};
    return names[level];
}
