/* The facts that go with every result. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "results/results.h"

/* The host, the CPU, this build, and the command. */
gb_status machine_describe_host(results *run, gb_device *cpu);

/* Opens the card and records it. Without one `gpu` is NULL, and the fact "no_gpu_reason" says why.
 */
gb_status machine_open_gpu(results *run, int index, gb_device **gpu);

#endif
