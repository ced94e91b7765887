/* Block SMO. A round's working set, or block, is the worst violators and part of the last. It is
 * solved against its own small kernel matrix, which stays in a core's cache: a step there takes a
 * fraction of a microsecond. Only then are full kernel rows needed, once for each coefficient that
 * changed, and all together, so that they come at the speed of a matrix product. */
#include "base/status.h"
#include "compute/svm/cpu/acceleration.h"
#include "compute/svm/cpu/method.h"
#include "compute/svm/cpu/pairs.h"
#include "compute/svm/cpu/violators.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 384,
    STEPS_PER_VARIABLE = 10, /* at most, in one round */
    ITERATIONS_PER_SAMPLE = 1000,
    KEPT_SHARE = 3, /* one variable in so many may come from the last block */
    SAMPLES_PER_COST =
        100, /* with fewer, for each multiplication in a value, the block is halved */
    /* In multiplications: one value from a cached row, if it misses in memory and if it does not.
     */
    COPY_COST = 400,
    NEAR_COPY_COST = 64
};

/* A round ends a little inside the tolerance, or at a share of its first gap. Polishing a block is
 * wasted while the variables around it are still wrong, so that share is large unless there are
 * none. */
static const double TOLERANCE_SHARE = 0.9, GAP_SHARE = 0.3, WHOLE_GAP_SHARE = 0.01;

typedef struct {
    svm_active *active;
    svm_pairs pairs;
    svm_acceleration acceleration;
    size_t capacity, count;
    uint32_t *positions, *samples; /* of the block's variables */
    uint32_t *history;             /* the same samples, the longest serving first */
    uint8_t *taken;                /* by position */

    svm_packed packed;
    char *tile;
    size_t row_bytes;

    uint32_t *changed;
    double *weights;
} block;

/* A larger block needs fewer rounds, but with few samples its tile would outweigh their rows. */
static size_t block_size(size_t samples, const svm_kernel *kernel) {
    if (samples <= BLOCK_SIZE)
        return samples;
    return samples < SAMPLES_PER_COST * gb_min(kernel->cost, COPY_COST) ? BLOCK_SIZE / 2
                                                                        : BLOCK_SIZE;
}

static gb_status open_block(void **state, svm_active *active, svm_dual *dual,
                            const svm_kernel *kernel, svm_allowance memory) {
    block *self = *state = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    size_t capacity = block_size(dual->points.count, kernel);
    size_t row_bytes = svm_padded(capacity) * svm_real_size(kernel);
    *self = (block){.active = active,
                    .capacity = capacity,
                    .positions = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .samples = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .taken = gb_host_allocate(dual->points.count, 1),
                    .tile = gb_host_allocate(capacity, row_bytes),
                    .history = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .row_bytes = row_bytes,
                    .changed = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .weights = gb_host_allocate(capacity, sizeof(double))};
    if (!self->positions || !self->samples || !self->taken || !self->tile || !self->history ||
        !self->changed || !self->weights)
        return GB_NO_MEMORY;
    memset(self->taken, 0, dual->points.count);
    memset(self->tile, 0, capacity * row_bytes);
    GB_TRY(gb_svm_pairs_open(&self->pairs, kernel, capacity));
    GB_TRY(gb_svm_acceleration_open(&self->acceleration, active, dual->points.count));
    GB_TRY(gb_svm_packed_open(&self->packed, kernel, capacity, SVM_AS_COLUMNS));
    size_t newton = gb_min(dual->points.count, SVM_MOST_NEWTON_VARIABLES);
    size_t own = capacity * row_bytes + gb_svm_packed_bytes(kernel, capacity) +
                 newton * newton * sizeof(double);
    return gb_svm_active_open(active, dual, kernel, capacity, svm_allowance_less(memory, own));
}

static void close_block(void *state) {
    block *self = state;
    if (!self)
        return;
    gb_svm_pairs_close(&self->pairs);
    gb_svm_acceleration_close(&self->acceleration);
    gb_svm_packed_close(&self->packed);
    free(self->positions);
    free(self->samples);
    free(self->taken);
    free(self->tile);
    free(self->history);
    free(self->changed);
    free(self->weights);
    free(self);
}

static void take(block *self, size_t position) {
    self->taken[position] = 1;
    self->positions[self->count++] = (uint32_t)position;
}

static void take_violators(block *self, svm_side side, svm_extremes extremes, size_t wanted) {
    uint32_t *found = self->positions + self->count;
    size_t count = gb_svm_find_violators(self->active, side, extremes, self->taken, wanted, found);
    for (size_t i = 0; i < count; i++)
        take(self, found[i]);
}

static void choose_block(block *self, svm_extremes extremes) {
    const svm_active *active = self->active;
    size_t previous = self->count;
    self->count = 0;
    if (active->count <= self->capacity) {
        for (size_t i = 0; i < active->count; i++)
            take(self, i);
    } else {
        /* Without some of the last block, two blocks can undo each other's work in turn. */
        size_t keep = self->capacity / KEPT_SHARE;
        for (size_t i = previous; i-- > 0 && self->count < keep;) {
            uint32_t position = active->positions[self->history[i]];
            if (position != SVM_NOWHERE && svm_active_is_free(active, position))
                take(self, position);
        }
        take_violators(self, SVM_RISING, extremes, (self->capacity - self->count) / 2);
        take_violators(self, SVM_FALLING, extremes, self->capacity - self->count);
    }
    for (size_t i = 0; i < self->count; i++)
        self->history[i] = active->samples[self->positions[i]];
    /* In ascending order, the block reads cached rows from one end to the other. */
    const uint8_t *next = self->taken;
    for (size_t i = 0; i < self->count; i++, next++) {
        next = memchr(next, 1, (size_t)(self->taken + active->count - next));
        self->positions[i] = (uint32_t)(next - self->taken);
        self->samples[i] = active->samples[self->positions[i]];
        self->taken[self->positions[i]] = 0;
    }
}

static void copy_cached_rows(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const block *self = untyped;
    for (size_t i = begin; i < end; i++) {
        const void *row = gb_svm_cache_find(&self->active->cache, self->positions[i]);
        if (row)
            gb_svm_copy_columns(self->tile + i * self->row_bytes, row, self->positions, self->count,
                                svm_real_size(self->active->kernel));
    }
}

/* Copies the rows that are cached, and computes the others. */
static void make_tile(block *self) {
    svm_active *active = self->active;
    const svm_kernel *kernel = active->kernel;
    bool copy = kernel->cost > COPY_COST;
    size_t missing = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (copy && gb_svm_cache_find(&active->cache, self->positions[i]))
            continue;
        active->missing_samples[missing] = self->samples[i];
        active->missing_rows[missing++] = self->tile + i * self->row_bytes;
    }
    if (missing > 0)
        gb_svm_pack_panels(kernel, &active->dual->points, self->samples, 0, self->count,
                           &self->packed);
    if (missing == self->count && !active->missing.index) {
        gb_svm_fill(kernel, &self->packed, &self->packed, 0, active->missing_rows);
        return;
    }
    gb_svm_pack_panels(kernel, &active->dual->points, active->missing_samples, 0, missing,
                       &active->missing);
    gb_svm_fill(kernel, &active->missing, &self->packed, 0, active->missing_rows);
    if (missing < self->count)
        gb_share(kernel->worker, self->count, self->count * self->count * NEAR_COPY_COST,
                 copy_cached_rows, self);
}

static const void *tile_row(void *source, size_t variable) {
    const block *self = source;
    return self->tile + variable * self->row_bytes;
}

/* Returns how many coefficients changed. */
static size_t apply_changes(block *self) {
    svm_active *active = self->active;
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        double old = active->coefficients[self->positions[i]];
        if (self->pairs.coefficients[i] == old)
            continue;
        self->changed[count] = self->positions[i];
        self->weights[count++] = old - self->pairs.coefficients[i];
        gb_svm_active_move(active, self->positions[i], self->pairs.coefficients[i]);
    }
    gb_svm_active_add_rows(active, self->changed, self->weights, count, active->gradients);
    return count;
}

static gb_status run_round(void *state, svm_extremes extremes, double inner_tolerance,
                           size_t *work) {
    block *self = state;
    svm_active *active = self->active;
    choose_block(self, extremes);
    make_tile(self);
    gb_svm_pairs_load(&self->pairs, active, self->positions, self->count, extremes);
    bool whole = self->count == active->count;
    inner_tolerance = fmax(inner_tolerance * TOLERANCE_SHARE,
                           svm_gap(extremes) * (whole ? WHOLE_GAP_SHARE : GAP_SHARE));
    size_t steps = gb_svm_pairs_run(&self->pairs, tile_row, self, inner_tolerance,
                                    self->capacity * STEPS_PER_VARIABLE);
    active->dual->iterations += steps;
    size_t changed = apply_changes(self);
    *work = changed ? changed * active->count + 2 * steps * self->count : 0;
    return changed ? gb_svm_accelerate(&self->acceleration, changed, *work) : GB_OK;
}

const svm_method gb_svm_block_method = {"block-smo", ITERATIONS_PER_SAMPLE, open_block, close_block,
                                        run_round};
