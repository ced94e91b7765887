/* The public operations: each checks its arguments, settles empty shapes, and calls a back end. */
#include "base/host.h"
#include "compute/device/device.h"

#include <stdlib.h>
#include <string.h>

static gb_status check_array(gb_precision precision, size_t rows, size_t columns) {
    if (precision != GB_F32 && precision != GB_F64 && precision != GB_TF32)
        return gb_fail(GB_INVALID, "%d is not a precision", (int)precision);
    if (gb_product(gb_product(rows, columns), gb_element_size(precision)) > PTRDIFF_MAX)
        return gb_fail(GB_INVALID, "an array of %zu x %zu values is too large to address", rows,
                       columns);
    return GB_OK;
}

static gb_status fill_with_zeros(gb_device *device, gb_location where, void *array, size_t bytes) {
    if (where == GB_HOST) {
        memset(array, 0, bytes);
        return GB_OK;
    }
    void *zeros = calloc(1, bytes);
    if (!zeros)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gb_status status = gb_upload(device, array, zeros, bytes);
    free(zeros);
    return status;
}

gb_status gb_matmul(gb_device *device, gb_location where, const gb_matmul_shape *shape,
                    const void *a, const void *b, void *c) {
    GB_REQUIRE(device && shape);
    GB_TRY(check_array(shape->precision, shape->m, shape->k));
    GB_TRY(check_array(shape->precision, shape->k, shape->n));
    GB_TRY(check_array(shape->precision, shape->m, shape->n));
    size_t result_bytes = shape->m * shape->n * gb_element_size(shape->precision);
    if (result_bytes == 0)
        return GB_OK;
    GB_REQUIRE(c);
    if (shape->k == 0)
        return fill_with_zeros(device, where, c, result_bytes);
    GB_REQUIRE(a && b);
    if (gb_max(shape->m, gb_max(shape->k, shape->n)) > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "BLAS takes at most %d rows or columns", INT32_MAX);
    return GB_CALL(device, matmul, where, shape, a, b, c);
}

gb_status gb_add(gb_device *device, gb_location where, gb_precision precision, size_t count,
                 const void *a, const void *b, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && b && c)));
    GB_TRY(check_array(precision, count, 1));
    return count ? GB_CALL(device, add, where, precision, count, 1, a, b, c) : GB_OK;
}

gb_status gb_scale(gb_device *device, gb_location where, gb_precision precision, size_t count,
                   double factor, const void *a, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && c)));
    GB_TRY(check_array(precision, count, 1));
    return count ? GB_CALL(device, add, where, precision, count, factor, a, NULL, c) : GB_OK;
}

gb_status gb_fft_plan(gb_device *device, const gb_fft_shape *shape, double seconds) {
    GB_REQUIRE(device && shape);
    GB_TRY(check_array(shape->precision, shape->batch, gb_product(shape->points, 2)));
    if (!(seconds >= 0))
        return gb_fail(GB_INVALID, "the planning time must not be negative");
    return shape->points && shape->batch ? GB_CALL(device, fft_plan, shape, seconds) : GB_OK;
}

gb_status gb_fft(gb_device *device, gb_location where, const gb_fft_shape *shape, const void *in,
                 void *out) {
    GB_REQUIRE(device && shape);
    GB_TRY(check_array(shape->precision, shape->batch, gb_product(shape->points, 2)));
    size_t bytes = 2 * shape->points * shape->batch * gb_element_size(shape->precision);
    if (bytes == 0)
        return GB_OK;
    GB_REQUIRE(in && out);
    if ((uintptr_t)in < (uintptr_t)out + bytes && (uintptr_t)out < (uintptr_t)in + bytes)
        return gb_fail(GB_INVALID, "the input and the output of an FFT must not overlap");
    return GB_CALL(device, fft, where, shape, in, out);
}

static gb_status reorder(gb_device *device, gb_location where, const gb_reordering *job) {
    GB_REQUIRE(device && (job->count == 0 || (job->real && job->pairs)));
    GB_TRY(check_array(job->precision, job->count, 2));
    return job->count ? GB_CALL(device, reorder, where, job) : GB_OK;
}

gb_status gb_interleave(gb_device *device, gb_location where, gb_precision precision, size_t count,
                        const void *real, const void *imaginary, void *pairs) {
    gb_reordering job = {true, precision, count, 1, (void *)real, (void *)imaginary, pairs};
    return reorder(device, where, &job);
}

gb_status gb_deinterleave(gb_device *device, gb_location where, gb_precision precision,
                          size_t count, double factor, const void *pairs, void *real,
                          void *imaginary) {
    gb_reordering job = {false, precision, count, factor, real, imaginary, (void *)pairs};
    return reorder(device, where, &job);
}
