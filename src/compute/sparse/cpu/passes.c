#include "compute/sparse/cpu/passes.h"

#include "base/host.h"
#include "base/threads.h"

#include <string.h>

enum {
    THREADED_FROM_WORK = 1 << 13, /* in entries and rows */
    /* The processor's own prefetcher stops at each page's end, and leaves a core short of the
     * bandwidth that it can draw. */
    PREFETCH_ENTRIES = 512,
};

typedef gb_sums pass_function(const gb_pass_data *data, size_t first, size_t end);

#define REAL float
#define NAMED(name) name##_f32
#include "compute/sparse/cpu/loops.h"
#undef REAL
#undef NAMED
#define REAL double
#define NAMED(name) name##_f64
#include "compute/sparse/cpu/loops.h"

static size_t work_before(const gb_csr *a, size_t row) {
    return (size_t)a->row_starts[row] + row;
}

/* Parts have equal shares of the entries and rows together. */
static size_t first_row_of(const gb_csr *a, int part, int parts) {
    size_t work = work_before(a, a->rows) * (size_t)part / (size_t)parts, low = 0, high = a->rows;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (work_before(a, middle) < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int team_for(const gb_csr *a, int threads) {
    return work_before(a, a->rows) < THREADED_FROM_WORK ? 1 : gb_team(threads);
}

gb_sums gb_run_pass(gb_pass pass, const gb_pass_data *data, int threads) {
    const gb_csr *a = data->a;
    pass_function *run = (a->precision == GB_F64 ? passes_f64 : passes_f32)[pass];
    int parts = team_for(a, threads);
    if (parts == 1)
        return run(data, 0, a->rows);
    gb_sums sums[parts], total = {0, 0};
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int part = 0; part < parts; part++)
        sums[part] = run(data, first_row_of(a, part, parts), first_row_of(a, part + 1, parts));
    for (int part = 0; part < parts; part++)
        total = (gb_sums){total.first + sums[part].first, total.second + sums[part].second};
    return total;
}

static void copy_range(const void *to, const void *from, size_t first, size_t end, size_t size) {
    memcpy((char *)to + first * size, (const char *)from + first * size, (end - first) * size);
}

void gb_copy_csr(const gb_csr *to, const gb_csr *from, int threads) {
    int parts = team_for(from, threads);
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int part = 0; part < parts; part++) {
        size_t first = first_row_of(from, part, parts), end = first_row_of(from, part + 1, parts);
        size_t at = (size_t)from->row_starts[first], stop = (size_t)from->row_starts[end];
        copy_range(to->row_starts, from->row_starts, first, end + (part + 1 == parts),
                   sizeof(int32_t));
        copy_range(to->column_indices, from->column_indices, at, stop, sizeof(int32_t));
        copy_range(to->values, from->values, at, stop, gb_element_size(from->precision));
    }
}
