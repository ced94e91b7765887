#include "compute/matmul/matmul.h"

#include "base/host.h"
#include "compute/device/operation.h"

gb_status gb_matmul(gb_device *device, gb_location where, const gb_matmul_shape *shape,
                    const void *a, const void *b, void *c) {
    GB_REQUIRE(device && shape);
    GB_TRY(gb_check_array(shape->precision, shape->m, shape->k));
    GB_TRY(gb_check_array(shape->precision, shape->k, shape->n));
    GB_TRY(gb_check_array(shape->precision, shape->m, shape->n));
    size_t result_bytes = shape->m * shape->n * gb_element_size(shape->precision);
    if (result_bytes == 0)
        return GB_OK;
    GB_REQUIRE(c);
    if (shape->k == 0)
        return gb_fill_with_zeros(device, where, c, result_bytes);
    GB_REQUIRE(a && b);
    if (gb_max(shape->m, gb_max(shape->k, shape->n)) > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "BLAS takes at most %d rows or columns", INT32_MAX);
    return GB_RUN(device, gb_cpu_matmul, gb_cuda_matmul, where, shape, a, b, c);
}
