/* Opening devices, and their memory. */
#include "compute/device/device.h"

#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 4096 };

gb_status gb_relay(const gb_backend *backend, gb_status status) {
    if (status != GB_OK)
        gb_set_error("%s", backend->last_error());
    return status;
}

static void keep_name(void *sink, const char *name, const char *value) {
    gb_device *device = sink;
    if (strcmp(name, "name") == 0)
        snprintf(device->name, sizeof device->name, "%s", value);
}

static gb_status open_device(const gb_backend *backend, int index, gb_device **opened) {
    gb_device *device = calloc(1, sizeof *device);
    if (!device)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    device->backend = backend;
    gb_status status = gb_relay(backend, backend->open(index, &device->context));
    if (status != GB_OK) {
        free(device);
        return status;
    }
    backend->set_threads(device->context, gb_usable_cores());
    backend->describe(device->context, keep_name, device);
    *opened = device;
    return GB_OK;
}

gb_status gb_open_cpu(gb_device **device) {
    GB_REQUIRE(device);
    *device = NULL;
    return open_device(gb_cpu_backend(), 0, device);
}

gb_status gb_open_gpu(int index, gb_device **device) {
    GB_REQUIRE(device);
    *device = NULL;
    const gb_backend *backend = NULL;
    GB_TRY(gb_load_plugin(&backend, NULL));
    return open_device(backend, index, device);
}

void gb_close(gb_device *device) {
    if (device)
        device->backend->close(device->context);
    free(device);
}

bool gb_is_gpu(const gb_device *device) {
    return device && device->backend != gb_cpu_backend();
}

const char *gb_device_name(const gb_device *device) {
    return device ? device->name : "";
}

gb_status gb_set_threads(gb_device *device, int threads) {
    GB_REQUIRE(device);
    if (threads < 1 || threads > MAX_THREADS)
        return gb_fail(GB_INVALID, "the thread count must be from 1 to %d, not %d", MAX_THREADS,
                       threads);
    device->threads = threads;
    device->backend->set_threads(device->context, threads);
    return GB_OK;
}

gb_status gb_trim(gb_device *device) {
    GB_REQUIRE(device);
    return gb_relay(device->backend, device->backend->trim(device->context));
}

gb_status gb_allocate(gb_device *device, gb_location where, size_t bytes, void **memory) {
    GB_REQUIRE(device && memory);
    *memory = NULL;
    return bytes ? GB_CALL(device, allocate, where, bytes, memory) : GB_OK;
}

gb_status gb_free(gb_device *device, gb_location where, void *memory) {
    GB_REQUIRE(device);
    return memory ? GB_CALL(device, free, where, memory) : GB_OK;
}

static gb_status copy(gb_device *device, gb_direction direction, void *to, const void *from,
                      size_t bytes) {
    GB_REQUIRE(device && (bytes == 0 || (to && from)));
    return bytes ? GB_CALL(device, copy, direction, false, to, from, bytes) : GB_OK;
}

gb_status gb_upload(gb_device *device, void *to, const void *from, size_t bytes) {
    return copy(device, GB_UPLOAD, to, from, bytes);
}

gb_status gb_download(gb_device *device, void *to, const void *from, size_t bytes) {
    return copy(device, GB_DOWNLOAD, to, from, bytes);
}

gb_status gb_available_memory(gb_device *device, size_t *bytes) {
    GB_REQUIRE(device && bytes);
    return GB_CALL(device, available_memory, bytes);
}
