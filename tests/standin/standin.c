/* A back end that stands in for the GPU in tests: the CPU's, with faults planted on request.
 * faults.h lists those of operations.
 *
 * STANDIN_ERROR   a CUDA error number that opening fails with.
 * STANDIN_DRIVER  the driver's version in that failure.
 * STANDIN_NAME    the card's name.
 * STANDIN_ONLY    a file to lock, so that one process at a time has the card, as in exclusive mode.
 */
#include "base/clock.h"
#include "base/status.h"
#include "compute/device/backend.h"
#include "compute/device/diagnosis.h"
#include "tests/standin/faults.h"
#include "tests/standin/setting.h"

#include "seam_version.h"

#include <fcntl.h>
#include <unistd.h>

static double timer_start;

/* The lock lasts until the process ends, as a context does. */
static bool is_taken(void) {
    const char *path = getenv("STANDIN_ONLY");
    return path && lockf(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), F_TLOCK, 0) != 0;
}

static gb_status open_card(int index, void **context) {
    if (is_taken())
        return gb_diagnose(&(gb_cuda_failure){.error = 46});
    if (setting("STANDIN_ERROR") != 0)
        return gb_diagnose(&(gb_cuda_failure){(int)setting("STANDIN_ERROR"), "planted", "open",
                                              (int)setting("STANDIN_DRIVER"), 13000});
    if (index > 1)
        return gb_fail(GB_UNAVAILABLE, "there is no GPU %d", index);
    return gb_cpu_backend()->open(0, context);
}

static void describe(void *context, gb_fact_sink *report, void *sink) {
    if (!context)
        return;
    report(sink, "name", getenv("STANDIN_NAME") ? getenv("STANDIN_NAME") : "Stand-in");
    report(sink, "gpu_pci_address", "0000:00:00.0");
}

/* One thread, which keeps tests steady on a busy machine. */
static void set_threads(void *context, int threads) {
    (void)threads;
    gb_cpu_backend()->set_threads(context, 1);
}

static gb_status allocate(void *context, gb_location where, size_t bytes, void **memory) {
    if (where == GB_DEVICE && has_fault("full", bytes / sizeof(float)))
        return gb_fail(GB_NO_MEMORY, "out of GPU memory in the stand-in");
    return gb_cpu_backend()->allocate(context, where, bytes, memory);
}

static gb_status start_timer(void *context) {
    (void)context;
    timer_start = clock_seconds();
    return GB_OK;
}

static gb_status read_timer(void *context, double *seconds) {
    (void)context;
    *seconds = clock_seconds() - timer_start;
    return GB_OK;
}

gb_plugin gb_plugin_entry(void) {
    static gb_backend backend;
    backend = *gb_cpu_backend();
    backend.open = open_card;
    backend.describe = describe;
    backend.set_threads = set_threads;
    backend.allocate = allocate;
    backend.start_timer = start_timer;
    backend.read_timer = read_timer;
    return (gb_plugin){GB_SEAM_VERSION, sizeof backend, &backend};
}
