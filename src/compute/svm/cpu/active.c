#include "compute/svm/cpu/active.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* All arrays with one element a sample: here, in the cache, in the dual and in a solver. */
enum { BYTES_PER_SAMPLE = 256 };
/* With less, SMO would compute two rows for each of millions of steps on a small, hard problem. */
enum { LEAST_CACHE_BYTES = 1 << 20 };
/* A variable that has reached a bound seldom moves again. Up to this many multiplications a value,
 * computing its row once more then costs less than the fresh pages for keeping all such rows. */
enum { CHEAP_VALUE_COST = 128 };
enum { LANES = 64 };

static void enter(svm_active *active, size_t position, double coefficient) {
    svm_dual *dual = active->dual;
    size_t sample = active->samples[position];
    svm_box box = svm_box_of(dual, sample);
    active->coefficients[position] = dual->coefficients[sample] = coefficient;
    active->rise[position] = svm_rise(coefficient, box, dual->epsilon);
    active->fall[position] = svm_fall(coefficient, box, dual->epsilon);
    active->vectors += coefficient != 0;
    active->free_count += svm_active_is_free(active, position);
}

void gb_svm_active_move(svm_active *active, size_t position, double coefficient) {
    double old = active->coefficients[position];
    active->vectors -= old != 0;
    active->free_count -= svm_active_is_free(active, position);
    enter(active, position, coefficient);
}

/* Derives everything but the cache from `samples` and `count`. */
static void load(svm_active *active) {
    const svm_dual *dual = active->dual;
    active->grouping++;
    active->vectors = active->free_count = 0;
    memset(active->positions, 0xFF, dual->points.count * sizeof *active->positions);
    for (size_t i = 0; i < active->count; i++) {
        size_t sample = active->samples[i];
        active->positions[sample] = (uint32_t)i;
        active->gradients[i] = dual->gradients[sample];
        active->published[i] = dual->coefficients[sample];
        enter(active, i, dual->coefficients[sample]);
    }
    for (size_t i = active->count; i < svm_padded(active->count); i++)
        active->gradients[i] = 0;
    gb_svm_pack_panels(active->kernel, &dual->points, active->samples, 0, active->count,
                       &active->columns);
}

gb_status gb_svm_active_open(svm_active *active, svm_dual *dual, const svm_kernel *kernel,
                             size_t batch, svm_allowance memory) {
    size_t count = dual->points.count;
    *active = (svm_active){.dual = dual,
                           .kernel = kernel,
                           .count = count,
                           .positions = gb_host_allocate(count, sizeof(uint32_t)),
                           .samples = gb_host_allocate(count, sizeof(uint32_t)),
                           .gradients = gb_host_allocate(svm_padded(count), sizeof(double)),
                           .coefficients = gb_host_allocate(count, sizeof(double)),
                           .rise = gb_host_allocate(count, sizeof(double)),
                           .fall = gb_host_allocate(count, sizeof(double)),
                           .published = gb_host_allocate(count, sizeof(double)),
                           .batch = batch,
                           .missing_samples = gb_host_allocate(batch, sizeof(uint32_t)),
                           .missing_rows = gb_host_allocate(batch, sizeof(void *)),
                           .fetched = gb_host_allocate(batch, sizeof(void *)),
                           .kept = gb_host_allocate(count, sizeof(uint32_t))};
    if (!active->positions || !active->samples || !active->coefficients || !active->gradients ||
        !active->rise || !active->fall || !active->published || !active->missing_samples ||
        !active->missing_rows || !active->fetched || !active->kept)
        return GB_NO_MEMORY;
    GB_TRY(gb_svm_packed_open(&active->columns, kernel, count, SVM_AS_COLUMNS));
    GB_TRY(gb_svm_packed_open(&active->missing, kernel, batch, SVM_AS_ROWS));
    size_t others = count * BYTES_PER_SAMPLE + gb_svm_packed_bytes(kernel, count + 2 * batch);
    memory.bytes = gb_max(svm_allowance_less(memory, others).bytes, LEAST_CACHE_BYTES);
    GB_TRY(gb_svm_cache_open(&active->cache, count, svm_real_size(kernel), memory));
    for (size_t i = 0; i < count; i++)
        active->samples[i] = (uint32_t)i;
    load(active);
    return GB_OK;
}

void gb_svm_active_close(svm_active *active) {
    free(active->positions);
    free(active->samples);
    free(active->gradients);
    free(active->coefficients);
    free(active->rise);
    free(active->fall);
    free(active->published);
    free(active->missing_samples);
    free(active->missing_rows);
    free(active->fetched);
    free(active->kept);
    gb_svm_packed_close(&active->columns);
    gb_svm_packed_close(&active->missing);
    gb_svm_cache_close(&active->cache);
    *active = (svm_active){0};
}

/* Each of the lanes keeps its own result, which lets the compiler use vectors. */
svm_extremes gb_svm_active_extremes(const svm_active *active) {
    double up[LANES], low[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        up[lane] = -INFINITY;
        low[lane] = INFINITY;
    }
    for (size_t first = 0; first < active->count; first += LANES) {
        size_t length = gb_min(LANES, active->count - first);
        for (size_t lane = 0; lane < length; lane++) {
            double gain = active->gradients[first + lane] + active->rise[first + lane];
            double loss = active->gradients[first + lane] + active->fall[first + lane];
            up[lane] = gain > up[lane] ? gain : up[lane];
            low[lane] = loss < low[lane] ? loss : low[lane];
        }
    }
    svm_extremes extremes = {-INFINITY, INFINITY};
    for (size_t lane = 0; lane < LANES; lane++) {
        extremes.up = up[lane] > extremes.up ? up[lane] : extremes.up;
        extremes.low = low[lane] < extremes.low ? low[lane] : extremes.low;
    }
    return extremes;
}

size_t gb_svm_active_count_idle(const svm_active *active, svm_extremes extremes) {
    size_t idle = 0;
    for (size_t i = 0; i < active->count; i++)
        idle += (active->gradients[i] + active->rise[i] < extremes.low) &
                (active->gradients[i] + active->fall[i] > extremes.up);
    return idle;
}

static void compute_missing(svm_active *active, size_t count, size_t first_column) {
    const svm_kernel *kernel = active->kernel;
    if (count == 0)
        return;
    gb_svm_pack_panels(kernel, &active->dual->points, active->missing_samples, 0, count,
                       &active->missing);
    gb_svm_fill(kernel, &active->missing, &active->columns, first_column, active->missing_rows);
    size_t size = svm_real_size(kernel), padding = svm_padded(active->count) - active->count;
    for (size_t i = 0; i < count; i++)
        memset((char *)active->missing_rows[i] + active->count * size, 0, padding * size);
}

void gb_svm_active_fetch(svm_active *active, const uint32_t *positions, size_t count, void **rows) {
    svm_cache *cache = &active->cache;
    size_t missing = 0;
    bool held;
    cache->now++;
    /* Rows that are held go first, so that a missing one does not evict them. */
    for (size_t i = 0; i < count; i++)
        rows[i] = gb_svm_cache_find(cache, positions[i])
                      ? gb_svm_cache_claim(cache, positions[i], &held)
                      : NULL;
    for (size_t i = 0; i < count; i++) {
        if (rows[i])
            continue;
        rows[i] = gb_svm_cache_claim(cache, positions[i], &held);
        if (held) /* named twice */
            continue;
        active->missing_rows[missing] = rows[i];
        active->missing_samples[missing++] = active->samples[positions[i]];
    }
    compute_missing(active, missing, 0);
}

void gb_svm_active_add_rows(svm_active *active, const uint32_t *positions, const double *weights,
                            size_t count, double *sums) {
    size_t most = gb_min(active->batch, active->cache.capacity);
    for (size_t first = 0; first < count; first += most) {
        size_t batch = gb_min(most, count - first);
        gb_svm_active_fetch(active, positions + first, batch, active->fetched);
        gb_svm_accumulate(active->kernel, active->fetched, weights + first, batch, active->count,
                          sums);
        for (size_t i = first; active->kernel->cost <= CHEAP_VALUE_COST && i < first + batch; i++)
            if (!svm_active_is_free(active, positions[i]))
                gb_svm_cache_spare(&active->cache, positions[i]);
    }
}

/* A change d in the coefficients moves the weight vector by sqrt(d'Kd), and no gradient by more,
 * since no sample is longer than 1 in the kernel's space. Kd is known on the active set. An
 * indefinite kernel has no such space. */
void gb_svm_active_publish(svm_active *active) {
    svm_dual *dual = active->dual;
    double moved = 0, energy = 0;
    for (size_t i = 0; i < active->count; i++) {
        size_t sample = active->samples[i];
        double change = dual->coefficients[sample] - active->published[i];
        moved += fabs(change);
        energy += change * (dual->gradients[sample] - active->gradients[i]);
        dual->gradients[sample] = active->gradients[i];
        active->published[i] = dual->coefficients[sample];
    }
    double rounding = active->kernel->error * moved;
    double drift = gb_svm_kernel_is_definite(dual->problem->kernel)
                       ? sqrt(fabs(energy) + rounding * moved)
                       : moved;
    /* Double is checked by computing it again. */
    if (active->rounds_every_step || active->kernel->routines->precision == GB_F64)
        rounding = drift = INFINITY;
    for (size_t i = 0; moved > 0 && i < dual->points.count; i++)
        dual->error_bounds[i] += active->positions[i] == SVM_NOWHERE ? drift : rounding;
}

static void extend_cached_rows(svm_active *active, size_t first_column) {
    const svm_cache *cache = &active->cache;
    for (size_t first = 0; first < cache->used; first += active->batch) {
        size_t count = gb_min(active->batch, cache->used - first);
        for (size_t i = 0; i < count; i++) {
            active->missing_samples[i] = active->samples[cache->owners[first + i]];
            active->missing_rows[i] = svm_cache_slot(cache, first + i);
        }
        compute_missing(active, count, first_column);
    }
}

static void regroup(svm_active *active, size_t kept) {
    gb_svm_cache_regroup(&active->cache, active->kept, kept, active->count, active->kernel->worker);
    load(active);
    if (active->count > kept)
        extend_cached_rows(active, kept);
}

void gb_svm_active_shrink(svm_active *active, svm_extremes extremes) {
    gb_svm_active_publish(active);
    size_t kept = 0;
    for (size_t i = 0; i < active->count; i++) {
        if (gb_svm_slack(active->dual, active->samples[i], extremes) > 0)
            continue;
        active->kept[kept] = (uint32_t)i;
        active->samples[kept++] = active->samples[i];
    }
    active->count = kept;
    regroup(active, kept);
}

void gb_svm_active_unshrink(svm_active *active, svm_extremes extremes) {
    size_t kept = active->count;
    for (size_t i = 0; i < kept; i++)
        active->kept[i] = (uint32_t)i;
    for (size_t i = 0; i < active->dual->points.count; i++)
        if (active->positions[i] == SVM_NOWHERE && gb_svm_slack(active->dual, i, extremes) <= 0)
            active->samples[active->count++] = (uint32_t)i;
    regroup(active, kept);
}
