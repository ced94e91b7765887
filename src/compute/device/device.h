/* The inside of a device, and what the harness needs from one beyond the public interface. */
#ifndef GB_DEVICE_H
#define GB_DEVICE_H

#include "base/status.h"
#include "compute/device/backend.h"

struct gb_device {
    const gb_backend *backend;
    void *context;
    char name[256];
    int threads; /* as last set, or 0 for every usable core */
};

/* Passes on a back end's status, fetching its message on failure. */
gb_status gb_relay(const gb_backend *backend, gb_status status);

#define GB_CALL(device, operation, ...)                                                            \
    gb_relay((device)->backend, (device)->backend->operation((device)->context, ##__VA_ARGS__))

/* Refuses NULL where a public function needs a pointer. */
#define GB_REQUIRE(present)                                                                        \
    do {                                                                                           \
        if (!(present))                                                                            \
            return gb_fail(GB_INVALID, "%s: an argument is NULL", __func__);                       \
    } while (0)

/* Opens the plug-in without touching a card. `path` receives its file name and may be NULL. */
gb_status gb_load_plugin(const gb_backend **backend, const char **path);

#endif
