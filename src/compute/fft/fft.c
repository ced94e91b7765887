#include "compute/fft/fft.h"

#include "compute/device/operation.h"
#include "compute/fft/fft_shape.h"

static gb_status check_shape(const gb_fftn_shape *shape) {
    if (shape->rank < 1 || shape->rank > GB_FFT_MAX_RANK)
        return gb_fail(GB_INVALID, "a transform has 1 to %d dimensions, and not %zu",
                       GB_FFT_MAX_RANK, shape->rank);
    if (shape->real && shape->stride > 1)
        return gb_fail(GB_UNSUPPORTED, "a real transform needs a stride of 1");
    return gb_check_array(shape->precision, shape->batch, gb_fft_numbers(shape, true));
}

static bool is_empty(const gb_fftn_shape *shape) {
    return shape->batch == 0 || gb_fft_numbers(shape, true) == 0;
}

gb_status gb_fftn_plan(gb_device *device, const gb_fftn_shape *shape, double seconds) {
    GB_REQUIRE(device && shape);
    GB_TRY(check_shape(shape));
    if (!(seconds >= 0))
        return gb_fail(GB_INVALID, "the planning time must not be negative");
    if (is_empty(shape))
        return GB_OK;
    return GB_RUN(device, gb_cpu_fft_plan, gb_cuda_fft_plan, shape, seconds);
}

gb_status gb_fftn(gb_device *device, gb_location where, const gb_fftn_shape *shape, const void *in,
                  void *out) {
    GB_REQUIRE(device && shape);
    GB_TRY(check_shape(shape));
    if (is_empty(shape))
        return GB_OK;
    GB_REQUIRE(in && out);
    if (gb_overlap(in, shape->batch * gb_fft_input_bytes(shape), out,
                   shape->batch * gb_fft_output_bytes(shape)))
        return gb_fail(GB_INVALID, "the input and the output of an FFT must not overlap");
    return GB_RUN(device, gb_cpu_fft, gb_cuda_fft, where, shape, in, out);
}

static gb_fftn_shape in_one_dimension(const gb_fft_shape *shape) {
    return (gb_fftn_shape){.rank = 1,
                           .lengths = {shape->points},
                           .batch = shape->batch,
                           .stride = 1,
                           .precision = shape->precision,
                           .inverse = shape->inverse};
}

gb_status gb_fft_plan(gb_device *device, const gb_fft_shape *shape, double seconds) {
    GB_REQUIRE(shape);
    gb_fftn_shape general = in_one_dimension(shape);
    return gb_fftn_plan(device, &general, seconds);
}

gb_status gb_fft(gb_device *device, gb_location where, const gb_fft_shape *shape, const void *in,
                 void *out) {
    GB_REQUIRE(shape);
    gb_fftn_shape general = in_one_dimension(shape);
    return gb_fftn(device, where, &general, in, out);
}
