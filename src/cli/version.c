#include "cli/version.h"

#include "base/json.h"
#include "cli/command.h"
#include "compute/device/device.h"
#include "machine/libraries.h"

#include "build_facts.h"

#ifdef HAVE_MATIO
#include <matio.h>
#endif

static void print_library(void *sink, const char *name, const char *value) {
    static const char *const names[] = {"cuda_toolkit", "cublas", "cufft", NULL};
    static const char *const labels[] = {"CUDA ", "cuBLAS ", "cuFFT "};
    int index = choice_index(names, name);
    if (index >= 0)
        fprintf(sink, "%s%s\n", labels[index], value);
}

static void print_cpu_libraries(void) {
    results found = {0};
    cpu_library *library = NULL;
    if (libraries_survey(&found, &(library_search){0}, &library) != GB_OK)
        printf("the CPU libraries could not be examined: %s\n", gb_last_error());
    for (; library; library = library->next)
        puts(library->failure ? library->failure : results_fact(&found, library->name));
    results_free(&found);
}

int print_version(void) {
    printf("gpubench " BUILD_VERSION " (commit " BUILD_COMMIT ")\n");
    print_cpu_libraries();
    printf("cJSON %s\n", cJSON_Version());
#ifdef HAVE_MATIO
    int major = 0, minor = 0, patch = 0;
    Mat_GetLibraryVersion(&major, &minor, &patch);
    printf("matio %d.%d.%d\n", major, minor, patch);
#endif
    const gb_backend *plugin = NULL;
    if (gb_load_plugin(&plugin, NULL) == GB_OK)
        plugin->describe(NULL, print_library, stdout);
    else
        printf("no CUDA plug-in in use; 'gpubench doctor' says why\n");
    return EXIT_DONE;
}
