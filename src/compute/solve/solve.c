#include "compute/solve/solve.h"

#include "base/host.h"
#include "compute/device/operation.h"

gb_status gb_solve(gb_device *device, gb_location where, const gb_solve_shape *shape, const void *a,
                   const void *b, void *x) {
    GB_REQUIRE(device && shape);
    if (shape->method != GB_LU && shape->method != GB_CHOLESKY)
        return gb_fail(GB_INVALID, "%d is not a factorization", (int)shape->method);
    GB_TRY(gb_check_array(shape->precision, shape->n, shape->n));
    GB_TRY(gb_check_array(shape->precision, shape->right_sides, shape->n));
    size_t line = shape->n * gb_element_size(shape->precision), bytes = shape->right_sides * line;
    if (bytes == 0)
        return GB_OK;
    GB_REQUIRE(a && b && x);
    if (shape->right_sides > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "LAPACK takes at most %d right-hand sides", INT32_MAX);
    if (gb_overlap(x, bytes, a, shape->n * line) || (x != b && gb_overlap(x, bytes, b, bytes)))
        return gb_fail(GB_INVALID, "a solution must not overlap the matrix, or a part of b");
    return GB_RUN(device, gb_cpu_solve, gb_cuda_solve, where, shape, a, b, x);
}
