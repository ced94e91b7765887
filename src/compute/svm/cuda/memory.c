/* Where a problem's arrays live. The budget covers what the methods add to the samples and to the
 * few numbers for each row that any solver needs: packed rows, or SMO's matrix. */
#include "compute/svm/cuda/training.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_BUFFER,
    WORK_BUFFER,
    FEWEST_SMO_ROWS = 2 * GB_SVM_GROUP,
    FEWEST_DESCENT_ROWS = 513, /* SMO solves smaller problems sooner */
};

static gb_svm_variables take_variables(gb_svm_arena *arena, size_t count) {
    gb_svm_variables variables;
    variables.beta = gb_svm_take(arena, count, sizeof(double));
    variables.slope = gb_svm_take(arena, count, sizeof(double));
    variables.lower = gb_svm_take(arena, count, sizeof(double));
    variables.upper = gb_svm_take(arena, count, sizeof(double));
    return variables;
}

/* All in the pinned buffer, which is kept: fresh pages would cost more than a small problem. */
static size_t lay_out_host(gb_svm_training *t, void *base) {
    gb_svm_arena arena = {base, 0};
    size_t count = t->count;
    t->all = take_variables(&arena, count);
    t->anchor.beta = gb_svm_take(&arena, count, sizeof(double));
    t->anchor.slope = gb_svm_take(&arena, count, sizeof(double));
    t->changes.weights = gb_svm_take(&arena, count, sizeof(double));
    t->changes.rows = gb_svm_take(&arena, count, sizeof(uint32_t));
    t->set.members = gb_svm_take(&arena, count, sizeof(uint32_t));
    t->set.rows = gb_svm_take(&arena, count, sizeof(uint32_t));
    t->set.variables = take_variables(&arena, count);
    t->leaders = gb_svm_take(&arena, count, sizeof(uint32_t));
    t->scratch.flags = gb_svm_take(&arena, gb_svm_padded(count), sizeof(uint8_t));
    t->scratch.keys = gb_svm_take(&arena, count, sizeof(int32_t));
    t->scratch.chosen_keys = gb_svm_take(&arena, count, sizeof(int32_t));
    t->scratch.places = gb_svm_take(&arena, count, sizeof(uint32_t));
    t->scratch.table = gb_svm_take(&arena, 2 * count, sizeof(uint32_t));
    t->product = gb_svm_take(&arena, count, sizeof(double));
    t->findings = gb_svm_take(&arena, gb_svm_finding_count(count), sizeof(gb_svm_finding));
    t->hashes = gb_svm_take(&arena, count, sizeof(uint64_t));
    t->progress = gb_svm_take(&arena, 1, sizeof(gb_svm_progress));
    return arena.used;
}

static void take_descent_memory(gb_svm_training *t, gb_svm_arena *arena) {
    size_t padded = gb_svm_padded(t->count);
    size_t packed_bytes = gb_svm_packed_bytes(t->count, t->rows.features);
    t->card.packed_rows = gb_svm_take(arena, 1, packed_bytes);
    t->card.packed_list = gb_svm_take(arena, 1, packed_bytes);
    t->card.descent.variables = take_variables(arena, padded);
    t->card.descent.move = gb_svm_take(arena, padded, sizeof(float));
    t->card.descent.momentum = gb_svm_take(arena, padded, sizeof(float));
    t->card.descent.product = gb_svm_take(arena, padded, sizeof(long long));
    t->card.descent.scale = gb_svm_take(arena, 1, sizeof(float));
    t->card.descent.mailbox = gb_svm_take(arena, 1, GB_SVM_MAILBOX_BYTES);
}

static size_t matrix_bytes(size_t rows) {
    return gb_svm_padded(rows) * gb_svm_padded(rows) * sizeof(double);
}

static size_t lay_out_card(gb_svm_training *t, bool descend, void *base) {
    gb_svm_arena arena = {base, 0};
    gb_svm_card_memory *card = &t->card;
    *card = (gb_svm_card_memory){.partial_count = gb_svm_partial_count(t->count, t->count, 2)};
    card->centre = gb_svm_take(&arena, t->rows.features, sizeof(double));
    card->partials = gb_svm_take(&arena, card->partial_count, sizeof(double));
    card->weights = gb_svm_take(&arena, t->count, sizeof(double));
    card->subset = gb_svm_take(&arena, t->count, sizeof(uint32_t));
    card->listed_rows = gb_svm_take(&arena, t->count, sizeof(uint32_t));
    gb_svm_arena beneath = arena;
    card->matrix = gb_svm_take(&arena, 1, matrix_bytes(t->smo_rows));
    if (descend)
        take_descent_memory(t, &beneath);
    return gb_max(arena.used, beneath.used);
}

/* The default, half of the free memory, matters only to data that nearly fill the card. */
static gb_status find_budget(gb_svm_training *t, size_t *budget) {
    *budget = t->problem->memory_budget;
    if (*budget > 0)
        return GB_OK;
    *budget = t->cuda->buffers[WORK_BUFFER].bytes;
    if (lay_out_card(t, true, NULL) <= *budget)
        return GB_OK; /* held already, and asking the driver is slow */
    GB_TRY(gb_cuda_available_memory(t->cuda, budget));
    *budget /= 2;
    return GB_OK;
}

static gb_status reserve_work(gb_svm_training *t) {
    size_t budget = 0;
    t->smo_rows = gb_min(t->count, GB_SVM_SMO_ROWS);
    GB_TRY(find_budget(t, &budget));
    double entries = gb_svm_launch_entries(t->cuda, GB_SVM_DOUBLE, t->rows.features);
    while (t->smo_rows > FEWEST_SMO_ROWS &&
           (matrix_bytes(t->smo_rows) > budget || (double)(t->smo_rows * t->smo_rows) > entries))
        t->smo_rows = gb_svm_padded(t->smo_rows) - GB_SVM_GROUP;
    gb_svm_arena for_descent = {0};
    take_descent_memory(t, &for_descent);
    bool descend = t->count >= FEWEST_DESCENT_ROWS && for_descent.used <= budget;

    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(t->cuda, WORK_BUFFER, lay_out_card(t, descend, NULL), &memory));
    lay_out_card(t, descend, memory);
    t->rows.packed = t->card.packed_rows;
    GB_TRY(gb_cuda_reserve_pinned(t->cuda, lay_out_host(t, NULL), &memory));
    lay_out_host(t, memory);
    memset(t->scratch.flags + t->count, 0, gb_svm_padded(t->count) - t->count);
    return GB_OK;
}

static gb_status upload(gb_svm_training *t, const void *values, size_t bytes) {
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(t->cuda, SAMPLES_BUFFER, bytes, &memory));
    t->rows.values = memory;
    return gb_cuda_upload(t->cuda, t->cuda->stream, memory, values, bytes);
}

/* One pair of many classes is a small part of the samples, and only that part is sent. */
static gb_status send_samples(gb_svm_training *t) {
    const gb_samples *samples = &t->problem->samples;
    size_t row_bytes = samples->features * gb_element_size(samples->precision);
    if (!t->subset || t->count > samples->rows / 4)
        return upload(t, samples->values, samples->rows * row_bytes);
    char *gathered = gb_host_allocate(t->count, row_bytes);
    if (!gathered)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < t->count; i++)
        memcpy(gathered + i * row_bytes, (const char *)samples->values + t->subset[i] * row_bytes,
               row_bytes);
    t->subset = NULL;
    gb_status status = upload(t, gathered, t->count * row_bytes);
    free(gathered);
    return status;
}

gb_status gb_svm_set_up(gb_svm_training *t) {
    const gb_samples *samples = &t->problem->samples;
    t->count = t->problem->count;
    t->subset = t->problem->subset;
    t->rows =
        (gb_svm_rows){samples->values, samples->precision, samples->features, NULL, t->count, NULL};
    if (t->problem->where == GB_HOST)
        GB_TRY(send_samples(t));
    GB_TRY(reserve_work(t));
    if (!t->subset)
        return GB_OK;
    t->rows.index = t->card.subset;
    return gb_cuda_upload(t->cuda, t->cuda->stream, t->card.subset, t->subset,
                          t->count * sizeof(uint32_t));
}
