/* The CPU back end's operations, as backend.h describes them. */
#ifndef GB_CPU_OPERATIONS_H
#define GB_CPU_OPERATIONS_H

#include "compute/cpu/context.h"
#include "compute/device/backend.h"

gb_status gb_cpu_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                        const void *a, const void *b, void *c);
gb_status gb_cpu_add(void *context, gb_location where, gb_precision precision, size_t count,
                     double factor, const void *a, const void *b, void *c);
gb_status gb_cpu_fft_plan(void *context, const gb_fft_shape *shape, double seconds);
gb_status gb_cpu_fft(void *context, gb_location where, const gb_fft_shape *shape, const void *in,
                     void *out);
void gb_cpu_forget_fft_plans(gb_cpu *cpu);

#endif
