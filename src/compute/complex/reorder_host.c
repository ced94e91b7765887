#include "base/host.h"
#include "base/threads.h"
#include "compute/complex/reorder.h"
#include "compute/cpu/context.h"

enum { GRAIN = 32768 };

/* Inlined with a constant precision, so that each gets its own vector loops. */
static inline void reorder_range(gb_reordering job, gb_precision precision, size_t first) {
    size_t end = gb_min(first + GRAIN, job.count);
    for (size_t i = first; job.to_pairs && i < end; i++) {
        gb_store(job.pairs, precision, 2 * i, gb_element(job.real, precision, i));
        gb_store(job.pairs, precision, 2 * i + 1,
                 job.imaginary ? gb_element(job.imaginary, precision, i) : 0);
    }
    for (size_t i = first; !job.to_pairs && i < end; i++) {
        gb_store(job.real, precision, i, job.factor * gb_element(job.pairs, precision, 2 * i));
        if (job.imaginary)
            gb_store(job.imaginary, precision, i,
                     job.factor * gb_element(job.pairs, precision, 2 * i + 1));
    }
}

void gb_reorder_on_host(const gb_reordering *job, int threads) {
#pragma omp parallel for num_threads(gb_team(job->count > GRAIN ? threads : 1)) schedule(static)
    for (size_t first = 0; first < job->count; first += GRAIN)
        if (job->precision == GB_F64)
            reorder_range(*job, GB_F64, first);
        else
            reorder_range(*job, GB_F32, first);
}

gb_status gb_cpu_reorder(void *context, gb_location where, const gb_reordering *job) {
    (void)where;
    gb_reorder_on_host(job, ((gb_cpu *)context)->threads);
    return GB_OK;
}
