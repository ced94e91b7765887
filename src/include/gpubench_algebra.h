/* Dense solves, sparse matrices, and transforms of several dimensions. The rules of gpubench.h
 * hold here too. GB_TF32 and GB_SPLIT32 compute as GB_F32. */
#ifndef GPUBENCH_ALGEBRA_H
#define GPUBENCH_ALGEBRA_H

#include "gpubench.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Dense systems ------------------------------------------------------------------------------- */

/* LU pivots partially. Cholesky takes A to be symmetric, and reads the triangle whose lines start
 * at the diagonal: the upper one of a row-major matrix, the lower one of a column-major one. */
typedef enum { GB_LU, GB_CHOLESKY } gb_factorization;

/* A is n x n. B and X hold `right_sides` vectors of n values, one after another. */
typedef struct {
    size_t n, right_sides;
    gb_precision precision;
    gb_factorization method;
    bool column_major; /* of A */
} gb_solve_shape;

/* Solves A X = B, and leaves A as it is. x may be b. GB_INVALID says that a pivot was zero or, for
 * Cholesky, not positive. As in LAPACK, a nearly singular matrix is not refused. */
GB_API gb_status gb_solve(gb_device *device, gb_location where, const gb_solve_shape *shape,
                          const void *a, const void *b, void *x);

/* Sparse matrices ----------------------------------------------------------------------------- */

/* Compressed sparse rows in host memory, counted from 0. Row i has the entries from row_starts[i]
 * up to row_starts[i + 1], in rising order of their columns. */
typedef struct {
    size_t rows, columns;
    gb_precision precision;
    const int32_t *row_starts; /* rows + 1 of them */
    const int32_t *column_indices;
    const void *values;
} gb_csr;

/* A sparse matrix that a device keeps. Free it before closing the device. */
typedef struct gb_sparse gb_sparse;

/* Checks the arrays and copies them, for a GPU onto the card. */
GB_API gb_status gb_sparse_create(gb_device *device, const gb_csr *csr, gb_sparse **matrix);
/* The same in the memory of `matrix`, whose size, precision and count of entries must stay. After
 * a failure the matrix can only be replaced or freed. */
GB_API gb_status gb_sparse_replace(gb_sparse *matrix, const gb_csr *csr);
GB_API void gb_sparse_free(gb_sparse *matrix);

/* y = A x. `where` is the place of the two vectors, which must not overlap. */
GB_API gb_status gb_spmv(gb_sparse *matrix, gb_location where, const void *x, void *y);

/* Solves A x = b from x = 0, by conjugate gradients with A's diagonal as the preconditioner, until
 * the true residual has |b - A x| <= tolerance |b| in the 2-norm. A is taken to be symmetric.
 * GB_INVALID says that it is not positive definite. GB_NOT_CONVERGED says that `max_steps` ran out,
 * or that the precision cannot reach the tolerance. `steps` and `residual`, which is relative to
 * |b|, may be NULL. b and x must not overlap. */
GB_API gb_status gb_cg(gb_sparse *matrix, gb_location where, double tolerance, size_t max_steps,
                       const void *b, void *x, size_t *steps, double *residual);

/* Transforms of one to three dimensions ------------------------------------------------------- */

enum { GB_FFT_MAX_RANK = 3 };

/* The array is row-major, batch x lengths[0] x ... x lengths[rank - 1] x stride, and is transformed
 * along the middle dimensions. For a column-major array, list the lengths in reverse: `stride` is
 * then the product of the dimensions before them, and `batch` that of those after. Both are 1 for
 * a plain transform.
 *
 * With `real`, the signal has real values and the spectrum keeps the first
 * lengths[rank - 1] / 2 + 1 complex values of the last dimension; `stride` must be 1. The inverse
 * goes from the spectrum to the signal, and is not divided by the count of points. */
typedef struct {
    size_t rank, lengths[GB_FFT_MAX_RANK];
    size_t batch, stride;
    gb_precision precision;
    bool inverse, real;
} gb_fftn_shape;

/* As gb_fft_plan() and gb_fft(). The input is left as it is. */
GB_API gb_status gb_fftn_plan(gb_device *device, const gb_fftn_shape *shape, double seconds);
GB_API gb_status gb_fftn(gb_device *device, gb_location where, const gb_fftn_shape *shape,
                         const void *in, void *out);

#ifdef __cplusplus
}
#endif

#endif
