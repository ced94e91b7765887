/* Finds and opens the CUDA plug-in, so that one binary runs with or without CUDA. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "compute/device/operation.h"

#include "seam_version.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLUGIN_NAME "libgpubench-cuda.so"

static struct {
    pthread_once_t once;
    void *library;
    const gb_backend *backend;
    char path[PATH_MAX];
    char failure[GB_MESSAGE_SIZE];
} plugin = {.once = PTHREAD_ONCE_INIT};

/* The program or shared library that this code is part of. */
static gb_status find_own_file(char path[PATH_MAX]) {
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(&plugin, &symbol, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", path))
        return gb_fail(GB_UNAVAILABLE,
                       "the CUDA plug-in cannot be located" GB_REMEDY "set GPUBENCH_PLUGIN");
    return GB_OK;
}

static gb_status find_plugin(char path[PATH_MAX]) {
    const char *chosen = getenv("GPUBENCH_PLUGIN");
    if (chosen && *chosen) {
        if (realpath(chosen, path))
            return GB_OK;
        return gb_fail(GB_UNAVAILABLE,
                       "the CUDA plug-in %s does not exist" GB_REMEDY
                       "correct or unset GPUBENCH_PLUGIN",
                       chosen);
    }
    /* In the build folder, beside the installed library, and as seen from the installed program. */
    static const char *const places[] = {"", "gpubench/", "../lib/gpubench/"};
    char own[PATH_MAX];
    GB_TRY(find_own_file(own));
    const char *folder = dirname(own);
    for (size_t i = 0; i < GB_COUNT_OF(places); i++)
        if (snprintf(path, PATH_MAX, "%s/%s" PLUGIN_NAME, folder, places[i]) < PATH_MAX &&
            access(path, F_OK) == 0)
            return GB_OK;
    path[0] = '\0';
    return gb_fail(GB_UNAVAILABLE, "this build has no CUDA plug-in" GB_REMEDY
                                   "install the CUDA toolkit and build again, with NVCC set if "
                                   "nvcc is not on the PATH");
}

static gb_status open_plugin(void) {
    GB_TRY(find_plugin(plugin.path));
    /* Never closed: the CUDA runtime's threads and exit handlers live in it. */
    void *library = dlopen(plugin.path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return gb_fail(GB_UNAVAILABLE,
                       "the CUDA plug-in does not load: %s" GB_REMEDY
                       "add the toolkit's library folder to LD_LIBRARY_PATH, or build again with "
                       "the toolkit that is installed",
                       dlerror());
    gb_plugin (*entry)(void) = (gb_plugin(*)(void))dlsym(library, "gb_plugin_entry");
    gb_plugin offered = entry ? entry() : (gb_plugin){0};
    if (offered.version != GB_SEAM_VERSION || offered.backend_size != sizeof(gb_backend))
        return gb_fail(GB_UNAVAILABLE,
                       "%s belongs to another version of gpubench" GB_REMEDY
                       "build and install both together",
                       plugin.path);
    plugin.library = library;
    plugin.backend = offered.backend;
    return GB_OK;
}

static void load_once(void) {
    if (open_plugin() != GB_OK)
        snprintf(plugin.failure, sizeof plugin.failure, "%s", gb_last_error());
}

gb_status gb_load_plugin(const gb_backend **backend, const char **path) {
    if (pthread_once(&plugin.once, load_once) != 0)
        return gb_fail(GB_FAILED, "the CUDA plug-in could not be initialised");
    *backend = plugin.backend;
    if (path)
        *path = plugin.path;
    return plugin.backend ? GB_OK : gb_fail(GB_UNAVAILABLE, "%s", plugin.failure);
}

void *gb_find_in_plugin(const char *name, void *_Atomic *found) {
    void *function = *found;
    if (!function)
        *found = function = dlsym(plugin.library, name);
    if (!function)
        gb_set_error("the plug-in %s was built without %s", plugin.path, name);
    return function;
}
