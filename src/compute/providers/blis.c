/* BLIS, and AMD's build of it in AOCL. It runs on one thread unless it is told otherwise. */
#include "base/status.h"
#include "compute/providers/provider.h"

#include <stdint.h>

static gb_status start(gb_library *library) {
    enum { NARROW = 32 };
    if (gb_library_number(library, "bli_info_get_blas_int_type_size", NARROW) != NARROW)
        return gb_refuse_wide_integers(library);
    library->has_own_threads = gb_library_number(library, "bli_info_get_enable_pthreads", 0);
    library->set_threads = gb_library_symbol(library, "bli_thread_set_num_threads");
    if (gb_library_number(library, "bli_info_get_enable_threading", 1))
        library->get_threads = gb_library_symbol(library, "bli_thread_get_num_threads");
    return GB_OK;
}

/* Its own integers are 32 or 64 bits wide, by its build. The low half serves for both. */
static int setting_of(const gb_library *library) {
    return library->get_threads ? ((int (*)(void))library->get_threads)() : 1;
}

static int threads_of(const gb_library *library) {
    return setting_of(library) > 1 ? setting_of(library) : 1; /* -1 stands for not set */
}

static int swap_threads(gb_library *library, int threads) {
    int before = setting_of(library);
    if (threads != before)
        ((void (*)(int64_t))library->set_threads)(threads);
    return before;
}

static void describe(const gb_library *library, const char *name, gb_fact_sink *report,
                     void *sink) {
    gb_report_fact(report, sink, name, "BLIS %s",
                   gb_library_text(library, "bli_info_get_version_str", "of unknown version"));
    const char *(*name_of)(int) = gb_library_symbol(library, "bli_arch_string");
    int kernel = gb_library_number(library, "bli_arch_query_id", -1);
    if (name_of && kernel >= 0)
        gb_report_part(report, sink, name, "_kernel", name_of(kernel));
}

const gb_provider gb_blis_provider = {
    .marks = {"bli_thread_set_num_threads"},
    .start = start,
    .swap_threads = swap_threads,
    .threads = threads_of,
    .describe = describe,
};
