/* The driver is opened at run time, so that one MEX file works with and without it. */
#include "mex/context.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

/* Each gives 0 for success. */
static struct {
    int (*initialise)(unsigned flags);
    int (*get_device)(int *device, int index);
    int (*create)(card_context *context, unsigned flags, int device);
    int (*push)(card_context context);
    int (*pop)(card_context *context);
    int (*destroy)(card_context context);
} driver;

static bool load_driver(void) {
    static void *library;
    if (!library && !(library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)))
        return false;
    return (driver.initialise = dlsym(library, "cuInit")) &&
           (driver.get_device = dlsym(library, "cuDeviceGet")) &&
           (driver.create = dlsym(library, "cuCtxCreate_v2")) &&
           (driver.push = dlsym(library, "cuCtxPushCurrent_v2")) &&
           (driver.pop = dlsym(library, "cuCtxPopCurrent_v2")) &&
           (driver.destroy = dlsym(library, "cuCtxDestroy_v2"));
}

card_context context_create(int index) {
    card_context context = NULL;
    int device = 0;
    if (!load_driver() || driver.initialise(0) || driver.get_device(&device, index) ||
        driver.create(&context, 0, device))
        return NULL;
    context_leave(context); /* a new context is current */
    return context;
}

/* These three fail only for a context that is broken, which the library's next call reports. */
void context_enter(card_context context) {
    if (context)
        (void)driver.push(context);
}

void context_leave(card_context context) {
    if (context)
        (void)driver.pop(&context);
}

void context_destroy(card_context context) {
    if (context)
        (void)driver.destroy(context);
}
