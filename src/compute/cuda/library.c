#include "compute/cuda/library.h"

#include "base/status.h"
#include "compute/device/diagnosis.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static gb_status cannot_load(const char *file) {
    return gb_fail(GB_UNSUPPORTED,
                   "%s cannot be used (%s)" GB_REMEDY
                   "install it from the CUDA toolkit that gpubench was built with",
                   file, dlerror());
}

gb_status gb_cuda_load_library(const char *name, int major, const char *const *functions,
                               void *pointers) {
    char file[64];
    snprintf(file, sizeof file, "lib%s.so.%d", name, major);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return cannot_load(file);
    for (size_t i = 0; functions[i]; i++) {
        void *function = dlsym(library, functions[i]);
        if (!function)
            return cannot_load(file);
        memcpy((char *)pointers + i * sizeof function, &function, sizeof function);
    }
    return GB_OK;
}
