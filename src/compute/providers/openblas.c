/* OpenBLAS: its choice of kernel, and its threads' buffers. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "compute/providers/provider.h"

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL_VARIABLE "OPENBLAS_CORETYPE"

enum { SERIAL_BUILD, PTHREAD_BUILD, OPENMP_BUILD }; /* as openblas_get_parallel() has them */

static bool is_among(const char *const *names, const char *name) {
    while (*names && strcasecmp(*names, name) != 0)
        names++;
    return *names;
}

/* A name that is not listed is newer than this list, or not an x86 kernel: nothing to correct. */
gb_vector_level gb_openblas_kernel_level(const char *kernel) {
    static const char *const avx2[] = {"Haswell", "Zen", NULL};
    static const char *const avx[] = {"Sandybridge", "Bulldozer", "Piledriver",
                                      "Steamroller", "Excavator", NULL};
    static const char *const sse[] = {
        "Katmai",  "Coppermine", "Northwood", "Prescott",     "Banias",  "Atom", "Core2",
        "Penryn",  "Dunnington", "Nehalem",   "Athlon",       "Opteron", "Nano", "Bobcat",
        "Generic", "Unknown",    "Barcelona", "Opteron_SSE3", NULL};
    return is_among(sse, kernel)    ? GB_VECTOR_BASE
           : is_among(avx, kernel)  ? GB_VECTOR_AVX
           : is_among(avx2, kernel) ? GB_VECTOR_AVX2
                                    : GB_VECTOR_AVX512;
}

static const char *kernel_of(const gb_library *library) {
    return gb_library_text(library, "openblas_get_corename", "");
}

/* A release that is older than the CPU falls back to slow kernels, and reads the variable that
 * overrides its choice only as it loads. So it is loaded again, unless that choice is another's. */
static gb_status correct_kernel(gb_library *library) {
    /* The oldest name of each level, which every release accepts. */
    static const char *const kernels[] = {NULL, "Sandybridge", "Haswell", "SkylakeX"};
    gb_vector_level level = gb_host_vector_level();
    if (gb_openblas_kernel_level(kernel_of(library)) >= level || library->is_hosts ||
        getenv(KERNEL_VARIABLE) || setenv(KERNEL_VARIABLE, kernels[level], 1) != 0)
        return GB_OK;
    snprintf(library->replaced_kernel, sizeof library->replaced_kernel, "%s", kernel_of(library));
    dlclose(library->handle);
    gb_status status = gb_load_file(library->file, &library->handle);
    (void)unsetenv(KERNEL_VARIABLE);
    if (status == GB_OK && strcmp(library->replaced_kernel, kernel_of(library)) == 0)
        library->replaced_kernel[0] = '\0';
    return status;
}

static gb_status start(gb_library *library) {
    if (strstr(gb_library_text(library, "openblas_get_config", ""), "USE64BITINT"))
        return gb_refuse_wide_integers(library);
    GB_TRY(correct_kernel(library));
    library->set_threads = gb_library_symbol(library, "openblas_set_num_threads");
    library->get_threads = gb_library_symbol(library, "openblas_get_num_threads");
    library->has_own_threads =
        gb_library_number(library, "openblas_get_parallel", PTHREAD_BUILD) == PTHREAD_BUILD;
    return library->set_threads && library->get_threads
               ? GB_OK
               : gb_library_lacks(library, "setting for its threads");
}

/* Debian's builds stop at 64 threads, and a serial build at one. */
static int threads_of(const gb_library *library) {
    return ((int (*)(void))library->get_threads)();
}

static int swap_threads(gb_library *library, int threads) {
    int before = threads_of(library);
    if (threads != before)
        ((void (*)(int))library->set_threads)(threads);
    return before;
}

/* Buffers are mapped when first used, and the room may be gone by then. So use them now. */
static gb_status claim_buffers(gb_library *library, int threads) {
    enum { SIDE = 256, ROWS_A_THREAD = 64 };
    int rows = SIDE + ROWS_A_THREAD * threads;
    float *zeros = calloc((2 * (size_t)rows + SIDE) * SIDE, sizeof *zeros);
    if (!zeros)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    float *a = zeros + (size_t)SIDE * SIDE, *c = a + (size_t)rows * SIDE;
    int before = swap_threads(library, threads);
    omp_set_num_threads(threads); /* which an OpenMP build goes by */
    if (library->cblas.sgemm)
        library->cblas.sgemm(GB_CBLAS_ROW_MAJOR, GB_CBLAS_AS_IS, GB_CBLAS_AS_IS, rows, SIDE, SIDE,
                             1, a, SIDE, zeros, SIDE, 0, c, SIDE);
    swap_threads(library, before);
    free(zeros);
    return GB_OK;
}

static gb_status pay_for_threads(gb_library *library, int wanted) {
    double room = gb_host_address_room();
    if (library->paid_threads == 0 && room < GB_BLAS_BUFFER_BYTES)
        return gb_fail(GB_NO_MEMORY,
                       "OpenBLAS needs %d MiB of address space to work in, and %.0f MiB is "
                       "left" GB_REMEDY "raise ulimit -v",
                       GB_BLAS_BUFFER_BYTES >> 20, ldexp(room, -20));
    int running = (int)gb_max(library->paid_threads, threads_of(library));
    int paid = running + gb_startable_threads(wanted - running, GB_BLAS_BUFFER_BYTES);
    if (isfinite(room) && paid > library->paid_threads)
        GB_TRY(claim_buffers(library, paid));
    library->paid_threads = paid;
    return GB_OK;
}

static gb_status afford_threads(gb_library *library, int *threads) {
    if (!library->has_own_threads)
        *threads = gb_team(*threads);
    if (*threads > library->paid_threads && *threads != library->callers_threads)
        GB_TRY(pay_for_threads(library, *threads));
    *threads = (int)gb_min(*threads, library->paid_threads);
    return GB_OK;
}

static void describe(const gb_library *library, const char *name, gb_fact_sink *report,
                     void *sink) {
    report(sink, name, gb_library_text(library, "openblas_get_config", "OpenBLAS"));
    gb_report_part(report, sink, name, "_kernel", kernel_of(library));
    if (*library->replaced_kernel)
        gb_report_part(report, sink, name, "_kernel_replaced", library->replaced_kernel);
}

static void audit(const gb_library *library, gb_fact_sink *warn, void *sink) {
    gb_vector_level used = gb_openblas_kernel_level(kernel_of(library));
    gb_vector_level level = gb_host_vector_level();
    if (used < level)
        gb_report_fact(warn, sink, "blas-kernel",
                       "OpenBLAS runs its %s kernel (%s) on a CPU with %s, so speedups over it may "
                       "be up to %d times too high" GB_REMEDY "%s",
                       kernel_of(library), gb_vector_level_name(used), gb_vector_level_name(level),
                       1 << (level - used),
                       getenv(KERNEL_VARIABLE)
                           ? "unset " KERNEL_VARIABLE
                           : "install an OpenBLAS that was built with DYNAMIC_ARCH");
}

const gb_provider gb_openblas_provider = {
    .marks = {"openblas_get_config"},
    .start = start,
    .afford_threads = afford_threads,
    .swap_threads = swap_threads,
    .threads = threads_of,
    .describe = describe,
    .audit = audit,
};
