#include "cli/version.h"

#include "base/json.h"
#include "cli/command.h"
#include "compute/device/device.h"
#include "machine/cpu_libraries.h"

#include "build_facts.h"

#ifdef HAVE_MATIO
#include <matio.h>
#endif

static void print_library(void *sink, const char *name, const char *value) {
    static const char *const names[] = {"openblas", "fftw",  "cuda_toolkit",
                                        "cublas",   "cufft", NULL};
    static const char *const labels[] = {"", "FFTW ", "CUDA ", "cuBLAS ", "cuFFT "};
    int index = choice_index(names, name);
    if (index >= 0)
        fprintf(sink, "%s%s\n", labels[index], value);
}

int print_version(void) {
    blas_correct_kernel();
    printf("gpubench " BUILD_VERSION " (commit " BUILD_COMMIT ")\n");
    gb_cpu_backend()->describe(NULL, print_library, stdout);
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
