/* Intel's MKL, through libmkl_rt, which loads its other parts at the first call. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "compute/providers/provider.h"

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum { LP64_INTERFACE = 0, ILP64_BIT = 1, INTEL_THREADS = 0, GNU_THREADS = 3 };
/* Its parts for one CPU. It ends the process if it cannot map them. */
enum { PARTS_BYTES = 320 << 20 };

/* Its threading layer expects libm and the OpenMP runtime among the global symbols, where they are
 * not if this code is itself a plug-in. */
static void publish_library_of(const void *function) {
    Dl_info symbol;
    if (dladdr(function, &symbol))
        (void)dlopen(symbol.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);
}

static gb_status start(gb_library *library) {
    int (*set_interface)(int) = gb_library_symbol(library, "MKL_Set_Interface_Layer");
    int (*set_layer)(int) = gb_library_symbol(library, "MKL_Set_Threading_Layer");
    void (*set_dynamic)(int) = gb_library_symbol(library, "MKL_Set_Dynamic");
    library->set_threads = gb_library_symbol(library, "MKL_Set_Num_Threads_Local");
    library->get_threads = gb_library_symbol(library, "MKL_Get_Max_Threads");
    if (!set_interface || !set_layer || !set_dynamic || !library->set_threads ||
        !library->get_threads)
        return gb_fail(GB_UNSUPPORTED, "%s is only a part of MKL" GB_REMEDY "name libmkl_rt",
                       library->file);
    if (library->is_hosts)
        return GB_OK;
    if (gb_host_address_room() < PARTS_BYTES)
        return gb_fail(GB_NO_MEMORY,
                       "MKL needs %d MiB of address space" GB_REMEDY "raise ulimit -v",
                       PARTS_BYTES >> 20);
    publish_library_of((const void *)omp_get_max_threads);
    publish_library_of((const void *)lgamma);
    if (set_interface(LP64_INTERFACE) & ILP64_BIT)
        return gb_refuse_wide_integers(library);
    set_layer(GNU_THREADS); /* a second OpenMP runtime would spin beside ours */
    set_dynamic(false);     /* or it stops at the physical cores, whatever is asked */
    return GB_OK;
}

static int threads_of(const gb_library *library) {
    return ((int (*)(void))library->get_threads)();
}

static int swap_threads(gb_library *library, int threads) {
    return ((int (*)(int))library->set_threads)(threads);
}

static void describe(const gb_library *library, const char *name, gb_fact_sink *report,
                     void *sink) {
    char text[256] = "";
    void (*get_version)(char *, int) = gb_library_symbol(library, "MKL_Get_Version_String");
    get_version(text, sizeof text - 1);
    const char *number = strstr(text, "Version ");
    number = number ? number + strlen("Version ") : text;
    gb_report_fact(report, sink, name, "MKL %.*s", (int)strcspn(number, "- "), number);
}

const gb_provider gb_mkl_provider = {
    .marks = {"MKL_Get_Version_String"},
    .start = start,
    .swap_threads = swap_threads,
    .threads = threads_of,
    .threads_are_local = true,
    .plans_keep_threads = true,
    .describe = describe,
};

void gb_advise_mkl(gb_routines routines, gb_fact_sink *warn, void *sink) {
    static const char *const gains[GB_ROUTINE_KINDS] = {
        [GB_BLAS_ROUTINES] = "products ran 1.1 to 1.4 times as fast as OpenBLAS's",
        [GB_LAPACK_ROUTINES] = "LU solves ran 1.1 to 1.9 times as fast as OpenBLAS's",
        [GB_FFT_ROUTINES] = "transforms ran 1.3 to 2.1 times as fast as FFTW's"};
    bool is_intel = false;
#if defined(__x86_64__)
    is_intel = __builtin_cpu_is("intel");
#endif
    if (is_intel && gb_host_vector_level() >= GB_VECTOR_AVX2 && gains[routines])
        gb_report_fact(warn, sink, "faster-library",
                       "MKL is not here; on a 16-core Xeon its %s, so speedups on this Intel CPU "
                       "may be too high by as much" GB_REMEDY "pip install mkl",
                       gains[routines]);
}
