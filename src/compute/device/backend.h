/* A back end is this table: a device's memory, copies and clock. The CPU's is linked in, and a
 * plug-in exports one. Operations are not listed here: operation.h says how they are found. */
#ifndef GB_BACKEND_H
#define GB_BACKEND_H

#include "gpubench.h"

/* Receives one named fact about a device or its software. */
typedef void gb_fact_sink(void *sink, const char *name, const char *value);

void gb_report_fact(gb_fact_sink *report, void *sink, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

typedef enum { GB_UPLOAD, GB_DOWNLOAD, GB_WITHIN /* the device */ } gb_direction;

typedef enum { GB_ARITHMETIC, GB_MEMORY } gb_resource;

typedef struct {
    const char *(*last_error)(void); /* a plug-in keeps its own message */
    gb_status (*open)(int index, void **context);
    void (*close)(void *context);
    /* With a NULL context, only the facts that need no card. "name" is the device's. */
    void (*describe)(void *context, gb_fact_sink *report, void *sink);
    void (*set_threads)(void *context, int threads);
    gb_status (*trim)(void *context);

    gb_status (*allocate)(void *context, gb_location where, size_t bytes, void **memory);
    gb_status (*free)(void *context, gb_location where, void *memory);
    gb_status (*available_memory)(void *context, size_t *bytes);
    /* `plain` asks for the driver's own copy instead of the fastest one. */
    gb_status (*copy)(void *context, gb_direction direction, bool plain, void *to, const void *from,
                      size_t bytes);

    /* The device's own clock, from the start of the next operation to the end of the last one. */
    gb_status (*start_timer)(void *context);
    gb_status (*read_timer)(void *context, double *seconds);

    /* These two bracket a user's own launches. The first selects the card and gives a stream (NULL
     * on the CPU). The second waits for every stream, and the timer covers them all. */
    gb_status (*begin_foreign)(void *context, void **stream);
    gb_status (*finish_foreign)(void *context);

    /* Leaves none of the caller's data in any of the device's caches. */
    gb_status (*evict_caches)(void *context);
    /* One burst of some milliseconds, for the caller to time. `amount` is the operations done or
     * the bytes moved. Bursts may differ: the highest rate of several is the device's peak. */
    gb_status (*exercise)(void *context, gb_resource resource, gb_precision precision,
                          double *amount);
} gb_backend;

const gb_backend *gb_cpu_backend(void);

/* What a plug-in's entry gives. This layout never changes, so that a stale plug-in is recognised
 * before any of it is called. The build derives GB_SEAM_VERSION, in seam_version.h, from the
 * headers that the two sides share. */
typedef struct {
    unsigned long version;
    size_t backend_size;
    const gb_backend *backend;
} gb_plugin;

GB_API gb_plugin gb_plugin_entry(void);

#endif
