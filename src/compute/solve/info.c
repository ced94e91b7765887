#include "base/status.h"
#include "compute/solve/solve.h"

gb_status gb_factorization_status(gb_factorization method, int info) {
    if (info == 0)
        return GB_OK;
    if (info < 0)
        return gb_fail(GB_FAILED, "the factorization refused its argument %d", -info);
    if (method == GB_LU)
        return gb_fail(GB_INVALID, "the matrix is singular: pivot %d is zero", info);
    return gb_fail(GB_INVALID,
                   "the matrix is not positive definite: Cholesky's pivot %d is not positive",
                   info);
}
