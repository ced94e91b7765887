/* The FFT through the device's library. */
#include "compute/fft/fft.h"
#include "compute/fft/fft_shape.h"
#include "compute/providers/fft_plans.h"

#include <stdlib.h>
#include <string.h>

gb_status gb_cpu_fft_plan(void *context, const gb_fftn_shape *shape, double seconds) {
    return gb_cpu_plan_transform(context, shape, seconds);
}

gb_status gb_cpu_fft(void *context, gb_location where, const gb_fftn_shape *shape, const void *in,
                     void *out) {
    (void)where;
    if (!(shape->real && shape->inverse)) /* the others leave their input alone */
        return gb_cpu_transform(context, shape, in, out);
    void *copy = gb_host_allocate(shape->batch, gb_fft_input_bytes(shape));
    if (!copy)
        return GB_NO_MEMORY;
    memcpy(copy, in, shape->batch * gb_fft_input_bytes(shape));
    gb_status status = gb_cpu_transform(context, shape, copy, out);
    free(copy);
    return status;
}
