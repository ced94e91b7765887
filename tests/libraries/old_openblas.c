/* Linked with OpenBLAS, this seems not to know the CPU, as releases older than the CPU do. Like
 * them, it chooses its kernel as it loads. */
#include <stdio.h>
#include <stdlib.h>

static char kernel[32];

__attribute__((constructor)) static void choose_kernel(void) {
    const char *chosen = getenv("OPENBLAS_CORETYPE");
    snprintf(kernel, sizeof kernel, "%s", chosen ? chosen : "Prescott");
}

const char *openblas_get_corename(void) {
    return kernel;
}
