/* The stand-in exports the card's functions, and runs the CPU's. */
#include "compute/add/add.h"
#include "compute/complex/reorder.h"
#include "compute/fft/fft.h"
#include "compute/fft/fft_shape.h"
#include "compute/matmul/matmul.h"
#include "tests/standin/faults.h"

gb_status gb_cuda_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                         const void *a, const void *b, void *c) {
    return WITH_FAULTS(gb_cpu_matmul(context, where, shape, a, b, c), c, shape->precision,
                       shape->m * shape->n);
}

gb_status gb_cuda_split_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                               const void *a, const void *b, void *c, const char **declined) {
    *declined = shape->k < 64 ? "the stand-in finds it too thin" : NULL;
    gb_matmul_shape plain = {shape->m, shape->k, shape->n, GB_F32};
    return *declined ? GB_OK : gb_cuda_matmul(context, where, &plain, a, b, c);
}

gb_status gb_cuda_add(void *context, gb_location where, gb_precision precision, size_t count,
                      double factor, const void *a, const void *b, void *c) {
    return WITH_FAULTS(gb_cpu_add(context, where, precision, count, factor, a, b, c), c, precision,
                       count);
}

gb_status gb_cuda_fft_plan(void *context, const gb_fftn_shape *shape, double seconds) {
    (void)context, (void)shape, (void)seconds;
    return GB_OK;
}

gb_status gb_cuda_fft(void *context, gb_location where, const gb_fftn_shape *shape, const void *in,
                      void *out) {
    return WITH_FAULTS(gb_cpu_fft(context, where, shape, in, out), out, shape->precision,
                       shape->batch * gb_fft_numbers(shape, !shape->inverse));
}

gb_status gb_cuda_reorder(void *context, gb_location where, const gb_reordering *job) {
    return gb_cpu_reorder(context, where, job);
}
