/* Preloaded, this makes OpenBLAS seem not to know the CPU, as releases older than the CPU do. */
#include <stdlib.h>

__attribute__((visibility("default"))) const char *openblas_get_corename(void) {
    const char *chosen = getenv("OPENBLAS_CORETYPE");
    return chosen ? chosen : "Prescott";
}
