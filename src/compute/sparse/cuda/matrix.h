/* A sparse matrix on the card. */
#ifndef GB_SPARSE_CUDA_MATRIX_H
#define GB_SPARSE_CUDA_MATRIX_H

#include "compute/cuda/context.h"
#include "compute/sparse/sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    gb_csr csr; /* its arrays are on the card */
    size_t entries;
    struct gb_cusparse_product *product; /* made by the first gb_cuda_spmv() */
} gb_card_matrix;

/* For when the arrays change, and for when they go. */
void gb_cuda_outdate_product(gb_card_matrix *matrix);
void gb_cuda_free_product(gb_card_matrix *matrix);

/* Gives a call's two vectors on the card: themselves, or for the host's the first two kept buffers,
 * with `*in` uploaded. gb_cuda_return_vector() brings the output back. */
enum { GB_VECTOR_BUFFERS = 2 };
gb_status gb_cuda_take_vectors(gb_cuda *cuda, const gb_csr *csr, gb_location where, const void **in,
                               void **out);
gb_status gb_cuda_return_vector(gb_cuda *cuda, const gb_csr *csr, gb_location where, void *to,
                                const void *out);

#ifdef __cplusplus
}
#endif

#endif
