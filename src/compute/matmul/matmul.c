#include "compute/matmul/matmul.h"

#include "base/host.h"
#include "compute/device/operation.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local const char *fallback;

const char *gb_matmul_fallback(void) {
    return fallback;
}

gb_status gb_cpu_split_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                              const void *a, const void *b, void *c, const char **declined) {
    (void)context, (void)where, (void)shape, (void)a, (void)b, (void)c;
    *declined = "it is for a GPU's tensor cores";
    return GB_OK;
}

static gb_status multiply(gb_device *device, gb_location where, gb_matmul_shape shape,
                          const void *a, const void *b, void *c) {
    if (shape.precision == GB_SPLIT32) {
        GB_TRY(GB_RUN(device, gb_cpu_split_matmul, gb_cuda_split_matmul, where, &shape, a, b, c,
                      &fallback));
        if (!fallback)
            return GB_OK;
        shape.precision = GB_F32;
    }
    return GB_RUN(device, gb_cpu_matmul, gb_cuda_matmul, where, &shape, a, b, c);
}

/* For a `c` that overlaps a factor, which BLAS would overwrite while it still reads it. */
static gb_status multiply_aside(gb_device *device, gb_location where, const gb_matmul_shape *shape,
                                const void *a, const void *b, void *c, size_t bytes) {
    void *product = NULL;
    if (where == GB_DEVICE)
        GB_TRY(gb_allocate(device, where, bytes, &product));
    else if (!(product = gb_host_allocate(bytes, 1)))
        return GB_NO_MEMORY;
    gb_status status = multiply(device, where, *shape, a, b, product);
    if (where == GB_HOST) {
        if (status == GB_OK)
            memcpy(c, product, bytes);
        free(product);
        return status;
    }
    if (status == GB_OK)
        status = GB_CALL(device, copy, GB_WITHIN, true, c, product, bytes);
    gb_status freed = gb_free(device, where, product);
    return status != GB_OK ? status : freed;
}

gb_status gb_matmul(gb_device *device, gb_location where, const gb_matmul_shape *shape,
                    const void *a, const void *b, void *c) {
    fallback = NULL;
    GB_REQUIRE(device && shape);
    GB_TRY(gb_check_array(shape->precision, shape->m, shape->k));
    GB_TRY(gb_check_array(shape->precision, shape->k, shape->n));
    GB_TRY(gb_check_array(shape->precision, shape->m, shape->n));
    size_t element = gb_element_size(shape->precision),
           result_bytes = shape->m * shape->n * element;
    if (result_bytes == 0)
        return GB_OK;
    GB_REQUIRE(c);
    if (shape->k == 0)
        return gb_fill_with_zeros(device, where, c, result_bytes);
    GB_REQUIRE(a && b);
    if (gb_max(shape->m, gb_max(shape->k, shape->n)) > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "BLAS takes at most %d rows or columns", INT32_MAX);
    if (gb_overlap(c, result_bytes, a, shape->m * shape->k * element) ||
        gb_overlap(c, result_bytes, b, shape->k * shape->n * element))
        return multiply_aside(device, where, shape, a, b, c, result_bytes);
    return multiply(device, where, *shape, a, b, c);
}
