/* Transforms of any rank on the CPU, through the device's library, with the latest plans kept. */
#ifndef GB_FFT_PLANS_H
#define GB_FFT_PLANS_H

#include "compute/cpu/context.h"
#include "compute/device/backend.h"
#include "gpubench_algebra.h"

/* As gb_fft_plan(). No side of the shape is 0, and its arrays can be addressed. */
gb_status gb_cpu_plan_transform(gb_cpu *cpu, const gb_fftn_shape *shape, double seconds);

/* Out of place. A real inverse overwrites its input. */
gb_status gb_cpu_transform(gb_cpu *cpu, const gb_fftn_shape *shape, const void *in, void *out);

/* Warns if the plan that was used last is not the library's best, or could not be kept. */
void gb_audit_fft_plans(gb_cpu *cpu, gb_fact_sink *warn, void *sink);

#endif
