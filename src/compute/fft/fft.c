#include "compute/fft/fft.h"

#include "base/host.h"
#include "compute/device/operation.h"

gb_status gb_fft_plan(gb_device *device, const gb_fft_shape *shape, double seconds) {
    GB_REQUIRE(device && shape);
    GB_TRY(gb_check_array(shape->precision, shape->batch, gb_product(shape->points, 2)));
    if (!(seconds >= 0))
        return gb_fail(GB_INVALID, "the planning time must not be negative");
    if (shape->points == 0 || shape->batch == 0)
        return GB_OK;
    return GB_RUN(device, gb_cpu_fft_plan, gb_cuda_fft_plan, shape, seconds);
}

gb_status gb_fft(gb_device *device, gb_location where, const gb_fft_shape *shape, const void *in,
                 void *out) {
    GB_REQUIRE(device && shape);
    GB_TRY(gb_check_array(shape->precision, shape->batch, gb_product(shape->points, 2)));
    size_t bytes = 2 * shape->points * shape->batch * gb_element_size(shape->precision);
    if (bytes == 0)
        return GB_OK;
    GB_REQUIRE(in && out);
    if (gb_overlap(in, bytes, out, bytes))
        return gb_fail(GB_INVALID, "the input and the output of an FFT must not overlap");
    return GB_RUN(device, gb_cpu_fft, gb_cuda_fft, where, shape, in, out);
}
