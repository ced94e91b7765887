/* Opening a library, telling its family, and refusing one that cannot be called safely. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "compute/providers/provider.h"

#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const gb_routine_names[] = {"blas", "lapack", "fft", "sparse", NULL};

enum { CODE_BYTES = 48 << 20 /* a BLAS with kernels for every CPU, and its Fortran runtime */ };

static gb_library *opened;

void *gb_library_symbol(const gb_library *library, const char *name) {
    return dlsym(library->handle, name);
}

const gb_cblas *gb_library_cblas(const gb_library *library) {
    return &library->cblas;
}

gb_status gb_library_lacks(const gb_library *library, const char *what) {
    return gb_fail(GB_UNSUPPORTED, "%s has no %s", library->file, what);
}

const char *gb_library_text(const gb_library *library, const char *function,
                            const char *otherwise) {
    const char *(*get)(void) = gb_library_symbol(library, function);
    const char *text = get ? get() : NULL;
    return text ? text : otherwise;
}

int gb_library_number(const gb_library *library, const char *function, int otherwise) {
    int (*get)(void) = gb_library_symbol(library, function);
    return get ? get() : otherwise;
}

gb_status gb_refuse_wide_integers(const gb_library *library) {
    return gb_fail(GB_UNSUPPORTED,
                   "%s has 64-bit integers (ILP64)" GB_REMEDY
                   "use its build with 32-bit integers (LP64)",
                   library->file);
}

/* A library's calls to itself go first to the same names in the program, such as MATLAB's BLAS with
 * its 64-bit integers. RTLD_DEEPBIND prevents that, but the sanitizers abort on it. */
static int binding_mode(void) {
    bool clashes = dlsym(RTLD_DEFAULT, "sgemm_") || dlsym(RTLD_DEFAULT, "cblas_sgemm") ||
                   dlsym(RTLD_DEFAULT, "fftw_execute") || dlsym(RTLD_DEFAULT, "fftwf_execute");
    return clashes && !dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") ? RTLD_DEEPBIND : 0;
}

static gb_status load(const char *file, void **handle) {
    gb_cores before;
    bool widened = gb_widen_cores(&before);
    *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL | binding_mode());
    if (widened)
        gb_restore_cores(&before);
    return *handle ? GB_OK : gb_fail(GB_UNAVAILABLE, "%s does not load: %s", file, dlerror());
}

/* With each of the variables set to 1 meanwhile. */
static gb_status load_for_one_thread(const char *file, void **handle) {
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    const char *before[GB_COUNT_OF(variables)]; /* setenv() frees no earlier value */
    bool is_set = true;
    for (size_t i = 0; i < GB_COUNT_OF(variables); i++) {
        before[i] = getenv(variables[i]);
        is_set = setenv(variables[i], "1", 1) == 0 && is_set;
    }
    gb_status status = is_set ? load(file, handle) : gb_fail(GB_NO_MEMORY, "out of host memory");
    for (size_t i = 0; i < GB_COUNT_OF(variables); i++)
        (void)(before[i] ? setenv(variables[i], before[i], 1) : unsetenv(variables[i]));
    return status;
}

/* As it loads, a BLAS may start a thread and map a buffer for each core, and hang or abort if it
 * cannot. Loaded for one thread, it starts the others only when it is asked to. */
gb_status gb_load_file(const char *file, void **handle) {
    if (strstr(basename(file), "fftw"))
        return load(file, handle);
    double room = gb_host_address_room();
    if (room < CODE_BYTES + GB_BLAS_BUFFER_BYTES)
        return gb_fail(GB_NO_MEMORY,
                       "%s needs %d MiB of address space, and %.0f MiB is left" GB_REMEDY
                       "raise ulimit -v",
                       file, (CODE_BYTES + GB_BLAS_BUFFER_BYTES) >> 20, ldexp(room, -20));
    gb_cores cores;
    int count = gb_process_cores(&cores) ? CPU_COUNT_S(sizeof cores, cores.sets) : 1;
    bool all_fit = room > (double)sysconf(_SC_NPROCESSORS_CONF) * GB_BLAS_BUFFER_BYTES &&
                   gb_startable_threads(count, GB_BLAS_BUFFER_BYTES) == count;
    return all_fit ? load(file, handle) : load_for_one_thread(file, handle);
}

/* The length is 2 to a library that reads 32 bits of it, and negative to one that reads 64. */
static bool has_wide_integers(const gb_library *library) {
    const int64_t length = 2 - ((int64_t)1 << 32), step = 1;
    const float values[] = {1, 2};
    int (*by_value)(int64_t, const float *, int64_t) = gb_library_symbol(library, "cblas_isamax");
    int (*by_address)(const int64_t *, const float *, const int64_t *) =
        gb_library_symbol(library, "isamax_");
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && (defined(__x86_64__) || defined(__aarch64__))
    return by_address ? by_address(&length, values, &step) == 0
                      : by_value && by_value(length, values, step) == 0;
#else
    return (void)by_value, (void)by_address, (void)length, (void)step, (void)values, false;
#endif
}

static gb_status find_routines(gb_library *library) {
    library->cblas = (gb_cblas){
        gb_library_symbol(library, "cblas_sgemm"), gb_library_symbol(library, "cblas_dgemm"),
        gb_library_symbol(library, "cblas_sgemv"), gb_library_symbol(library, "cblas_dgemv")};
    const bool offered[GB_ROUTINE_KINDS] = {
        [GB_BLAS_ROUTINES] = library->cblas.sgemm || library->cblas.dgemm,
        [GB_LAPACK_ROUTINES] = gb_library_symbol(library, "dgetrf_"),
        [GB_FFT_ROUTINES] = gb_find_fftw_api(library),
        [GB_SPARSE_ROUTINES] = gb_library_symbol(library, "mkl_sparse_d_mv")};
    for (int kind = 0; kind < GB_ROUTINE_KINDS; kind++)
        library->offers |= offered[kind] ? GB_OFFERS(kind) : 0;
    library->is_serial = !library->provider->swap_threads && !offered[GB_FFT_ROUTINES] &&
                         !gb_library_symbol(library, "omp_get_max_threads");
    if (library->offers)
        return has_wide_integers(library) ? gb_refuse_wide_integers(library) : GB_OK;
    static const char *const suffixed[] = {"cblas_sgemm64_", "cblas_sgemm_64", "sgemm_64_",
                                           "scipy_cblas_sgemm64_"};
    for (size_t i = 0; i < GB_COUNT_OF(suffixed); i++)
        if (gb_library_symbol(library, suffixed[i]))
            return gb_refuse_wide_integers(library);
    return gb_library_lacks(library, "routines of CBLAS, LAPACK or FFTW 3");
}

static const gb_provider *provider_of(const gb_library *library) {
    static const gb_provider *const providers[] = {&gb_mkl_provider, &gb_openblas_provider,
                                                   &gb_blis_provider, &gb_fftw_provider};
    static const gb_provider plain = {0};
    for (size_t i = 0; i < GB_COUNT_OF(providers); i++)
        for (const char *const *mark = providers[i]->marks; *mark; mark++)
            if (gb_library_symbol(library, *mark))
                return providers[i];
    return &plain;
}

static gb_status start(gb_library *library, const char *file) {
    library->is_hosts = library->handle != NULL;
    if (!library->handle)
        GB_TRY(gb_load_file(file, &library->handle));
    struct link_map *object = NULL;
    if (dlinfo(library->handle, RTLD_DI_LINKMAP, &object) != 0 ||
        !realpath(object->l_name, library->file))
        snprintf(library->file, sizeof library->file, "%s", file);
    gb_name_library(library->name, file);
    library->provider = provider_of(library);
    if (library->provider->start)
        GB_TRY(library->provider->start(library));
    return find_routines(library);
}

static gb_status open_once(const char *file, gb_library **found) {
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    for (*found = opened; *found; *found = (*found)->next)
        if ((*found)->handle == handle)
            return GB_OK;
    gb_library *library = calloc(1, sizeof *library);
    if (!library)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    library->handle = handle;
    gb_status status = start(library, file);
    if (status != GB_OK) {
        free(library);
        return status;
    }
    library->next = opened;
    *found = opened = library;
    return GB_OK;
}

gb_status gb_open_library(const char *file, gb_library **library) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, gb_hold_forks_for_calls); /* cannot fail on Linux */
    gb_lock_libraries();
    const gb_library *newest = opened;
    gb_status status = open_once(file, library);
    bool is_new = opened != newest;
    gb_unlock_libraries();
    if (is_new)
        gb_hold_forks_for_calls();
    return status;
}

bool gb_libraries_are_busy(void) {
    for (const gb_library *library = opened; library; library = library->next)
        if (library->callers > 0)
            return true;
    return false;
}
