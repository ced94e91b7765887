/* A back end is this table. The CPU's is linked in; a plug-in exports GB_BACKEND_ENTRY.
 * The public functions check arguments, so a back end never sees an empty or overflowing shape. */
#ifndef GB_BACKEND_H
#define GB_BACKEND_H

#include "compute/complex/reorder.h"
#include "compute/svm/solver.h"
#include "gpubench.h"

/* The number changes with the table, so that a stale plug-in is refused and never called. */
#define GB_BACKEND_ENTRY gb_backend_1
#define GB_BACKEND_ENTRY_NAME "gb_backend_1"

/* Receives one named fact about a device or its software. */
typedef void gb_fact_sink(void *sink, const char *name, const char *value);

void gb_report_fact(gb_fact_sink *report, void *sink, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

typedef enum { GB_UPLOAD, GB_DOWNLOAD } gb_direction;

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

    /* The device's own clock, from the start to the end of the last operation before the read. */
    gb_status (*start_timer)(void *context);
    gb_status (*read_timer)(void *context, double *seconds);

    gb_status (*matmul)(void *context, gb_location where, const gb_matmul_shape *shape,
                        const void *a, const void *b, void *c);
    /* c = factor * a + b, where b may be NULL. */
    gb_status (*add)(void *context, gb_location where, gb_precision precision, size_t count,
                     double factor, const void *a, const void *b, void *c);
    gb_status (*fft_plan)(void *context, const gb_fft_shape *shape, double seconds);
    gb_status (*fft)(void *context, gb_location where, const gb_fft_shape *shape, const void *in,
                     void *out);
    gb_status (*reorder)(void *context, gb_location where, const gb_reordering *job);
    gb_svm_solve_function *svm_solve;
    gb_svm_decide_function *svm_decide;
} gb_backend;

const gb_backend *gb_cpu_backend(void);

#endif
