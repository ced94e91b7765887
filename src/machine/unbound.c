#include "machine/unbound.h"

#include "base/host.h"

#include <omp.h>
#include <string.h>

static const char *const variables[] = {"OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY="};
static char *hidden[GB_COUNT_OF(variables)];

/* It runs before any library has started, the C library too, so it cannot call unsetenv(). */
static void hide(int count, char **words, char **environment) {
    (void)count, (void)words;
    for (char **setting = environment; setting && *setting; setting++)
        for (size_t i = 0; i < GB_COUNT_OF(variables); i++)
            if (!hidden[i] && strncmp(*setting, variables[i], strlen(variables[i])) == 0) {
                hidden[i] = *setting;
                **setting = '_';
            }
}

__attribute__((used, section(".preinit_array"))) static void (*const first)(int, char **,
                                                                            char **) = hide;

__attribute__((constructor)) static void reveal(void) {
    /* LLVM's runtime reads its variables only now. A team must also have the size that is asked. */
    omp_set_dynamic(false);
    if (omp_get_max_active_levels() == 0)
        omp_set_max_active_levels(1);
    for (size_t i = 0; i < GB_COUNT_OF(variables); i++)
        if (hidden[i])
            *hidden[i] = *variables[i];
}

const char *ignored_thread_binding(void) {
    for (size_t i = 0; i < GB_COUNT_OF(variables); i++)
        if (hidden[i])
            return hidden[i];
    return NULL;
}
