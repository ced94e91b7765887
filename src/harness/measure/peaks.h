/* How near a timing comes to its device's measured peak, by the roofline model. */
#ifndef HARNESS_PEAKS_H
#define HARNESS_PEAKS_H

#include "gpubench_workload.h"
#include "results/results.h"

/* Gives cpu and gpu-resident their shares, where the case counts operations or bytes. A peak is
 * measured when first needed, and kept among the run's facts. */
void peaks_add_shares(results *run, int gpu_index, const gb_case *problem, case_result *measured);

#endif
