/* Complex values, moved between two planes (real, imaginary) and the pairs that the FFT takes. */
#ifndef GB_REORDER_H
#define GB_REORDER_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    bool to_pairs;
    gb_precision precision;
    size_t count;
    double factor;          /* applies on the way to the planes */
    void *real, *imaginary; /* a NULL imaginary plane reads as zeros, and is not written */
    void *pairs;
} gb_reordering;

typedef gb_status gb_reorder_function(void *context, gb_location where, const gb_reordering *job);
gb_reorder_function gb_cpu_reorder;
GB_API gb_reorder_function gb_cuda_reorder;

/* Both back ends use this for host arrays, which are not worth a trip to the card. */
void gb_reorder_on_host(const gb_reordering *job, int threads);

#ifdef __cplusplus
}
#endif

#endif
