/* Block SMO. A round takes the worst violators and part of the last block, and improves them
 * against their own small kernel matrix, which stays in a core's cache: a step there takes a
 * fraction of a microsecond. Only then are full kernel rows needed, once for each coefficient that
 * changed, and all together, so that they come at the speed of a matrix product. */
#include "compute/status.h"
#include "compute/svm/cpu/method.h"
#include "compute/svm/cpu/pairs.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double score;
    uint32_t position;
} candidate;

typedef struct {
    svm_active *active;
    svm_pairs pairs;
    size_t capacity, count;
    uint32_t *positions, *samples; /* of the block's variables */
    uint8_t *taken;                /* by position */
    candidate *heap;

    svm_packed packed;
    char *tile;
    void **rows;
    size_t row_bytes;

    uint32_t *changed;
    double *weights;
} block;

static gb_status open_block(void **state, svm_active *active, svm_dual *dual,
                            const svm_kernel *kernel, size_t bytes) {
    block *self = *state = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    size_t capacity = gb_min(dual->points.count, (size_t)384);
    size_t row_bytes = svm_padded(capacity) * svm_real_size(kernel);
    *self = (block){.active = active,
                    .capacity = capacity,
                    .positions = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .samples = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .taken = gb_host_allocate(dual->points.count, 1),
                    .heap = gb_host_allocate(capacity, sizeof(candidate)),
                    .tile = gb_host_allocate(capacity, row_bytes),
                    .rows = gb_host_allocate(capacity, sizeof(void *)),
                    .row_bytes = row_bytes,
                    .changed = gb_host_allocate(capacity, sizeof(uint32_t)),
                    .weights = gb_host_allocate(capacity, sizeof(double))};
    if (!self->positions || !self->samples || !self->taken || !self->heap || !self->tile ||
        !self->rows || !self->changed || !self->weights)
        return GB_NO_MEMORY;
    memset(self->taken, 0, dual->points.count);
    memset(self->tile, 0, capacity * row_bytes);
    GB_TRY(svm_pairs_open(&self->pairs, kernel, capacity));
    GB_TRY(svm_packed_open(&self->packed, kernel, capacity, SVM_AS_ROWS));
    size_t own = capacity * row_bytes + 2 * svm_packed_bytes(kernel, capacity);
    return svm_active_open(active, dual, kernel, capacity, bytes - gb_min(bytes, own));
}

static void close_block(void *state) {
    block *self = state;
    if (!self)
        return;
    svm_pairs_close(&self->pairs);
    svm_packed_close(&self->packed);
    free(self->positions);
    free(self->samples);
    free(self->taken);
    free(self->heap);
    free(self->tile);
    free(self->rows);
    free(self->changed);
    free(self->weights);
    free(self);
}

static void take(block *self, size_t position) {
    self->taken[position] = 1;
    self->positions[self->count++] = (uint32_t)position;
}

static void replace_least(candidate *heap, size_t size, candidate entry) {
    size_t at = 0;
    for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= entry.score)
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

/* Takes up to `wanted` variables with the highest sign * (residual + offset). */
static void take_steepest(block *self, const double *offsets, double sign, size_t wanted) {
    const svm_active *active = self->active;
    candidate *heap = self->heap;
    for (size_t i = 0; i < wanted; i++)
        heap[i] = (candidate){-INFINITY, SVM_NOWHERE};
    for (size_t i = 0; wanted > 0 && i < active->count; i++) {
        double score = sign * (active->residuals[i] + offsets[i]);
        if (score > heap[0].score && !self->taken[i])
            replace_least(heap, wanted, (candidate){score, (uint32_t)i});
    }
    for (size_t i = 0; i < wanted; i++)
        if (heap[i].position != SVM_NOWHERE)
            take(self, heap[i].position);
}

static void choose_block(block *self) {
    const svm_active *active = self->active;
    size_t previous = self->count;
    self->count = 0;
    if (active->count <= self->capacity) {
        for (size_t i = 0; i < active->count; i++)
            take(self, i);
    } else {
        /* Without some of the last block, two blocks can undo each other's work in turn. The
         * newest variables are at its end. */
        size_t keep = (size_t)((double)self->capacity * 0.5);
        for (size_t i = previous; i-- > 0 && self->count < keep;) {
            uint32_t position = active->positions[self->samples[i]];
            if (position != SVM_NOWHERE && active->rise[position] == active->fall[position])
                take(self, position);
        }
        take_steepest(self, active->rise, 1, (self->capacity - self->count) / 2);
        take_steepest(self, active->fall, -1, self->capacity - self->count);
    }
    for (size_t i = 0; i < self->count; i++) {
        self->taken[self->positions[i]] = 0;
        self->samples[i] = active->samples[self->positions[i]];
    }
}

static void compute_tile(block *self) {
    const svm_active *active = self->active;
    for (size_t i = 0; i < self->count; i++)
        self->rows[i] = self->tile + i * self->row_bytes;
    svm_pack(active->kernel, &active->dual->points, self->samples, 0, self->count, &self->packed);
    svm_fill(active->kernel, &self->packed, &self->packed, 0, self->rows);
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
        double old = active->dual->coefficients[self->samples[i]];
        if (self->pairs.coefficients[i] == old)
            continue;
        self->changed[count] = self->positions[i];
        self->weights[count++] = old - self->pairs.coefficients[i];
        svm_active_move(active, self->positions[i], self->pairs.coefficients[i]);
    }
    for (size_t first = 0; first < count; first += active->cache.capacity) {
        size_t batch = gb_min(active->cache.capacity, count - first);
        svm_active_fetch(active, self->changed + first, batch, self->rows);
        svm_accumulate(active->kernel, self->rows, self->weights + first, batch, active->count,
                       active->residuals);
    }
    return count;
}

static size_t run_round(void *state, svm_extremes extremes, double goal) {
    block *self = state;
    svm_active *active = self->active;
    choose_block(self);
    compute_tile(self);
    svm_pairs_load(&self->pairs, active, self->positions, self->count, extremes);
    bool whole = self->count == active->count;
    goal = fmax(goal * 0.9, svm_gap(extremes) * (whole ? 0.01 : 0.1));
    size_t steps;
    steps = svm_pairs_run(&self->pairs, tile_row, self, goal, self->capacity * (whole ? 100 : 10));
    active->dual->iterations += steps;
    size_t changed = apply_changes(self);
    return changed ? changed * active->count + 2 * steps * self->count : 0;
}

const svm_method gb_svm_block_method = {"block-smo", 1000, open_block, close_block, run_round};
