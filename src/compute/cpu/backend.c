/* The CPU as a back end. "Device" memory is ordinary memory here. */
#include "compute/device/backend.h"
#include "base/cpu_name.h"
#include "base/host.h"
#include "base/status.h"
#include "compute/cpu/context.h"
#include "compute/cpu/peak.h"

#include <stdlib.h>
#include <string.h>

static gb_status open_cpu(int index, void **context) {
    (void)index;
    *context = calloc(1, sizeof(gb_cpu));
    return *context ? GB_OK : gb_fail(GB_NO_MEMORY, "out of host memory");
}

static gb_status trim(void *context) {
    return gb_trim_kept(&((gb_cpu *)context)->kept);
}

static void close_cpu(void *context) {
    (void)gb_release_kept(&((gb_cpu *)context)->kept);
    free(context);
}

static void describe(void *context, gb_fact_sink *report, void *sink) {
    (void)context;
    char name[GB_CPU_NAME_SIZE];
    gb_cpu_name("", name);
    report(sink, "name", name);
}

static void set_threads(void *context, int threads) {
    gb_cpu *cpu = context;
    cpu->threads = threads;
    cpu->library_threads = 0;
}

static gb_status allocate(void *context, gb_location where, size_t bytes, void **memory) {
    (void)context, (void)where;
    *memory = gb_host_allocate(bytes, 1);
    return *memory ? GB_OK : GB_NO_MEMORY;
}

static gb_status release(void *context, gb_location where, void *memory) {
    (void)context, (void)where;
    free(memory);
    return GB_OK;
}

static gb_status available_memory(void *context, size_t *bytes) {
    (void)context;
    *bytes = gb_host_available_memory();
    return GB_OK;
}

static gb_status copy(void *context, gb_direction direction, bool plain, void *to, const void *from,
                      size_t bytes) {
    (void)context, (void)direction, (void)plain;
    memmove(to, from, bytes);
    return GB_OK;
}

static gb_status start_timer(void *context) {
    (void)context;
    return gb_fail(GB_UNSUPPORTED, "the CPU has no clock apart from the host's");
}

static gb_status read_timer(void *context, double *seconds) {
    *seconds = 0;
    return start_timer(context);
}

static gb_status begin_foreign(void *context, void **stream) {
    (void)context;
    *stream = NULL;
    return GB_OK;
}

static gb_status finish_foreign(void *context) {
    (void)context;
    return GB_OK;
}

const gb_backend *gb_cpu_backend(void) {
    static const gb_backend backend = {
        .last_error = gb_last_error,
        .open = open_cpu,
        .close = close_cpu,
        .describe = describe,
        .set_threads = set_threads,
        .trim = trim,
        .allocate = allocate,
        .free = release,
        .available_memory = available_memory,
        .copy = copy,
        .start_timer = start_timer,
        .read_timer = read_timer,
        .begin_foreign = begin_foreign,
        .finish_foreign = finish_foreign,
        .evict_caches = gb_cpu_evict_caches,
        .exercise = gb_cpu_exercise,
    };
    return &backend;
}
