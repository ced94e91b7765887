/* Dense systems, as gb_solve() describes them.
 *
 * LAPACK and cuSOLVER are column-major, so they see a row-major A as its transpose. They factor
 * that, and solve with the factors transposed, which moves no data. */
#ifndef GB_SOLVE_H
#define GB_SOLVE_H

#include "gpubench_algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef gb_status gb_solve_function(void *context, gb_location where, const gb_solve_shape *shape,
                                    const void *a, const void *b, void *x);
gb_solve_function gb_cpu_solve;
GB_API gb_solve_function gb_cuda_solve;

/* The status and message for the `info` of a factorization. */
gb_status gb_factorization_status(gb_factorization method, int info);

#ifdef __cplusplus
}
#endif

#endif
