/* c = factor * a + b as a threaded vector loop. */
#include "base/host.h"
#include "base/threads.h"
#include "compute/add/add.h"
#include "compute/cpu/context.h"

/* Threads get whole multiples of this many elements, so that no two share a cache line. */
enum { GRAIN = 1024 };

GB_VECTOR_CLONES static void add_floats(size_t first, size_t end, float factor, const float *a,
                                        const float *b, float *c) {
#pragma omp simd
    for (size_t i = first; i < end; i++)
        c[i] = b ? factor * a[i] + b[i] : factor * a[i];
}

GB_VECTOR_CLONES static void add_doubles(size_t first, size_t end, double factor, const double *a,
                                         const double *b, double *c) {
#pragma omp simd
    for (size_t i = first; i < end; i++)
        c[i] = b ? factor * a[i] + b[i] : factor * a[i];
}

static void add_range(gb_precision precision, size_t first, size_t end, double factor,
                      const void *a, const void *b, void *c) {
    if (precision == GB_F64)
        add_doubles(first, end, factor, a, b, c);
    else
        add_floats(first, end, (float)factor, a, b, c);
}

gb_status gb_cpu_add(void *context, gb_location where, gb_precision precision, size_t count,
                     double factor, const void *a, const void *b, void *c) {
    (void)where;
    size_t grains = gb_divide_up(count, GRAIN);
    size_t parts = (size_t)gb_team((int)gb_min((size_t)((gb_cpu *)context)->threads, grains));
    if (parts <= 1) { /* even a region of one thread costs as much as a small sum */
        add_range(precision, 0, count, factor, a, b, c);
        return GB_OK;
    }
    size_t share = gb_divide_up(grains, parts) * GRAIN;
#pragma omp parallel for num_threads((int)parts) schedule(static)
    for (size_t part = 0; part < parts; part++)
        add_range(precision, part * share, gb_min((part + 1) * share, count), factor, a, b, c);
    return GB_OK;
}
