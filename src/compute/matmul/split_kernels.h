/* The steps of GB_SPLIT32 around cuBLAS's products. Each queues its kernels on `stream`. */
#ifndef GB_SPLIT_KERNELS_H
#define GB_SPLIT_KERNELS_H

#include "compute/cuda/context.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A low half is stored times this, which keeps it as far from underflow as the high half. */
enum { GB_LOW_HALF_FACTOR = 1 << 11 };

/* Of a row of A, or a column of B. */
typedef struct {
    float largest;       /* magnitude */
    unsigned underflows; /* values so far below that, that their halves lose bits */
} gb_line_range;

/* All on the card. Halves and sums are padded with zeros, to `depth` and `width`. */
typedef struct {
    size_t m, k, n, depth, width;
    const float *a, *b;
    float *c;
    gb_line_range *rows, *columns;
    uint16_t *a_halves;    /* m x 2 depth: high, then low */
    uint16_t *b_halves;    /* 2 depth x width: low, then high */
    float *sums;           /* m x width: the product of the scaled factors */
    unsigned *repairs;     /* counts the elements that need the floats */
    unsigned most_repairs; /* beyond this many, they are left wrong */
} gb_split_product;

/* `columns` must hold zeros beforehand. */
gb_status gb_cuda_split_b(cudaStream_t stream, const gb_split_product *product);
gb_status gb_cuda_split_a(cudaStream_t stream, const gb_split_product *product);
gb_status gb_cuda_unscale(cudaStream_t stream, const gb_split_product *product);

#ifdef __cplusplus
}
#endif

#endif
