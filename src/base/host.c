#include "base/host.h"

#include "base/cgroup.h"
#include "base/status.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { VECTOR_ALIGNMENT = 64, HUGE_PAGE = 2 << 20, MAX_CPUS = 8192 };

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

size_t gb_host_available_memory(void) {
    double page = (double)sysconf(_SC_PAGESIZE);
    double bytes = 1024 * gb_read_number("/proc/meminfo", "MemAvailable:", 0);
    if (isnan(bytes))
        bytes = page * (double)sysconf(_SC_AVPHYS_PAGES);
    bytes = fmin(bytes, gb_cgroup_available_memory(""));

    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        bytes =
            fmin(bytes, (double)limit.rlim_cur - page * gb_read_number("/proc/self/statm", "", 0));
    return (size_t)fmax(bytes, 0);
}

double gb_host_cpu_quota(void) {
    double cores = gb_cgroup_cpu_quota("");
    return isinf(cores) ? 0 : cores;
}

int gb_usable_cores(void) {
    cpu_set_t affinity[MAX_CPUS / CPU_SETSIZE];
    int cores = sched_getaffinity(0, sizeof affinity, affinity) == 0
                    ? CPU_COUNT_S(sizeof affinity, affinity)
                    : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin(cores, floor(gb_cgroup_cpu_quota(""))));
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
