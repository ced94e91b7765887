/* Where a wave's arrays live. The budget covers packed rows and kernel matrices, and the arrays of
 * every problem but the first: a few numbers for each row are what any solver needs. */
#include "compute/svm/cuda/training.h"

#include <stdlib.h>

enum {
    FEWEST_SMO_ROWS = 2 * GB_SVM_GROUP,
    FEWEST_STORED_ROWS = 1024, /* SMO holds as many */
    /* For each multiprocessor. A round of SMO then stays short, even on a slow card. */
    MOST_PROBLEMS = 16,
    MOST_WAVE_ROWS = 1 << 24, /* bounds the pinned memory */
};

static gb_svm_variables take_variables(gb_svm_arena *arena, size_t count) {
    gb_svm_variables variables;
    variables.coefficient = gb_svm_take(arena, count, sizeof(double));
    variables.gradient = gb_svm_take(arena, count, sizeof(double));
    variables.lower = gb_svm_take(arena, count, sizeof(double));
    variables.upper = gb_svm_take(arena, count, sizeof(double));
    return variables;
}

/* All but the coefficients, which lie together so that one copy brings them back. */
static void take_dual(gb_svm_arena *arena, size_t count, gb_svm_dual *dual) {
    dual->rows = gb_svm_take(arena, count, sizeof(uint32_t));
    dual->targets = gb_svm_take(arena, count, sizeof(double));
    dual->all.gradient = gb_svm_take(arena, count, sizeof(double));
    dual->all.lower = gb_svm_take(arena, count, sizeof(double));
    dual->all.upper = gb_svm_take(arena, count, sizeof(double));
    dual->anchor_coefficient = gb_svm_take(arena, count, sizeof(double));
    dual->anchor_gradient = gb_svm_take(arena, count, sizeof(double));
    dual->ranks = gb_svm_take(arena, count, sizeof(uint16_t));
    dual->members = gb_svm_take(arena, count, sizeof(uint32_t));
    dual->member_rows = gb_svm_take(arena, count, sizeof(uint32_t));
    dual->set = take_variables(arena, count);
    dual->changed_rows = gb_svm_take(arena, count, sizeof(uint32_t));
    dual->changes = gb_svm_take(arena, count, sizeof(double));
}

static size_t dual_bytes(size_t count) {
    gb_svm_arena arena = {0};
    take_dual(&arena, count, &(gb_svm_dual){0});
    gb_svm_take(&arena, count, sizeof(double));
    return arena.used;
}

/* All in the pinned buffer, which is kept: fresh pages would cost more than a small problem. */
static size_t lay_out_host(gb_svm_wave *wave, const gb_svm_problem *problems, void *base) {
    gb_svm_arena arena = {base, 0};
    size_t count = wave->count;
    wave->runs = gb_svm_take(&arena, count, sizeof(gb_svm_run));
    wave->lineup.runs = gb_svm_take(&arena, count, sizeof(gb_svm_run *));
    wave->lineup.duals = gb_svm_take(&arena, count, sizeof(gb_svm_dual));
    wave->lineup.updates = gb_svm_take(&arena, count, sizeof(gb_svm_sums));
    wave->lineup.matrices = gb_svm_take(&arena, count, sizeof(gb_svm_matrix));
    wave->progress = gb_svm_take(&arena, 1, sizeof(gb_svm_progress));
    wave->spectrum = gb_svm_take(&arena, 1, sizeof(gb_svm_spectrum));
    gb_svm_dual *duals = gb_svm_take(&arena, count, sizeof(gb_svm_dual));
    gb_svm_summary *summaries = gb_svm_take(&arena, count, sizeof(gb_svm_summary));
    for (size_t i = 0; i < count; i++) {
        gb_svm_run run = {.problem = &problems[i]};
        run.distinct.rows = gb_svm_take(&arena, problems[i].count, sizeof(uint32_t));
        run.distinct.targets = gb_svm_take(&arena, problems[i].count, sizeof(double));
        run.distinct.copies = gb_svm_take(&arena, problems[i].count, sizeof(uint32_t));
        run.distinct.places = gb_svm_take(&arena, problems[i].count, sizeof(uint32_t));
        if (!base)
            continue;
        summaries[i] = (gb_svm_summary){0};
        duals[i] = (gb_svm_dual){.summary = &summaries[i]};
        run.dual = &duals[i];
        wave->runs[i] = run;
    }
    for (size_t i = 0; i < count; i++) {
        double *start = gb_svm_take(&arena, problems[i].count, sizeof(double));
        if (base)
            wave->runs[i].distinct.start = start;
    }
    return arena.used;
}

static size_t lay_out_card(gb_svm_wave *wave, void *base) {
    gb_svm_arena arena = {base, 0};
    size_t padded = gb_svm_padded(wave->most_rows);
    wave->partials = gb_svm_take(&arena, gb_svm_partial_count(GB_SVM_RANK), sizeof(double));
    wave->lineup.card_updates = gb_svm_take(&arena, wave->count, sizeof(gb_svm_sums));
    wave->lineup.card_matrices = gb_svm_take(&arena, wave->count, sizeof(gb_svm_matrix));
    wave->room.move = gb_svm_take(&arena, padded, sizeof(float));
    wave->room.momentum = gb_svm_take(&arena, padded, sizeof(float));
    wave->room.correction = gb_svm_take(&arena, padded, sizeof(double));
    wave->room.product = gb_svm_take(&arena, padded, sizeof(long long));
    wave->room.scale = gb_svm_take(&arena, 1, sizeof(float));
    wave->room.mailbox = gb_svm_take(&arena, 1, GB_SVM_MAILBOX_BYTES);
    for (gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
        take_dual(&arena, run->problem->count, run->dual);
    for (gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
        run->dual->all.coefficient = gb_svm_take(&arena, run->problem->count, sizeof(double));
    return arena.used;
}

/* The default budget is half of the free memory. Asking the driver for that is slow, and needless
 * while the kept buffers suffice. */
static gb_status find_default_budget(gb_cuda *cuda, size_t *budget) {
    GB_TRY(gb_cuda_available_memory(cuda, budget));
    *budget /= 2;
    return GB_OK;
}

gb_status gb_svm_matrices_fit(gb_svm_wave *wave, size_t bytes, bool *fit) {
    if (wave->matrix_budget == SIZE_MAX && bytes > wave->cuda->buffers[GB_SVM_MATRIX_BUFFER].bytes)
        GB_TRY(find_default_budget(wave->cuda, &wave->matrix_budget));
    *fit = bytes <= wave->matrix_budget;
    return GB_OK;
}

static size_t smo_bytes(size_t rows) {
    return gb_svm_square_bytes(gb_min(rows, GB_SVM_SMO_ROWS));
}

/* All rows, and the working set or the changes. */
static size_t packed_bytes(const gb_svm_wave *wave, size_t rows) {
    return wave->shape.sparse ? 0 : 2 * gb_svm_packed_bytes(rows, wave->data.features);
}

/* Problems join while all still get the largest matrices. */
static void share_budget(gb_svm_wave *wave, const gb_svm_batch *rest, size_t budget) {
    size_t most = gb_min(rest->count, (size_t)wave->card.multiprocessors * MOST_PROBLEMS);
    size_t rows = rest->problems[0].count, arrays = 0, matrices = smo_bytes(rows);
    wave->most_rows = rows;
    for (wave->count = 1; wave->count < most; wave->count++) {
        size_t next = rest->problems[wave->count].count, most_rows = gb_max(wave->most_rows, next);
        size_t needed = arrays + dual_bytes(next) + matrices + smo_bytes(next);
        if (rows + next > MOST_WAVE_ROWS || needed + packed_bytes(wave, most_rows) > budget)
            break;
        rows += next;
        arrays += dual_bytes(next);
        matrices += smo_bytes(next);
        wave->most_rows = most_rows;
    }
    wave->rows = rows;
    wave->packed_bytes = packed_bytes(wave, wave->most_rows);
    if (wave->packed_bytes > budget)
        wave->packed_bytes = 0;
    wave->matrix_budget = budget == SIZE_MAX ? budget : budget - arrays - wave->packed_bytes;
}

static gb_status choose_problems(gb_svm_wave *wave, const gb_svm_batch *rest) {
    size_t budget = rest->memory_budget;
    if (budget == 0 && rest->count == 1) {
        size_t needed = packed_bytes(wave, rest->problems[0].count);
        budget = needed <= wave->cuda->buffers[GB_SVM_PACKED_BUFFER].bytes ? SIZE_MAX : 0;
    }
    if (budget == 0)
        GB_TRY(find_default_budget(wave->cuda, &budget));
    share_budget(wave, rest, budget);
    return GB_OK;
}

/* The most rows whose matrix one launch computes. */
static size_t rows_in_time(const gb_svm_wave *wave, gb_svm_arithmetic arithmetic) {
    double rows = sqrt(2 * gb_svm_launch_entries(wave->card, arithmetic, wave->shape));
    return gb_max((size_t)rows, FEWEST_SMO_ROWS);
}

/* The most rows, up to `rows`, whose matrix fits the budget; but at least `fewest`. */
static gb_status fit_rows(gb_svm_wave *wave, size_t bytes_of(size_t), size_t fewest, size_t *rows) {
    bool fit = false;
    for (; *rows > fewest; *rows = gb_svm_padded(*rows) - GB_SVM_GROUP) {
        GB_TRY(gb_svm_matrices_fit(wave, bytes_of(*rows), &fit));
        if (fit)
            break;
    }
    return GB_OK;
}

static gb_status find_capacities(gb_svm_wave *wave, gb_svm_policy *p) {
    size_t in_double = gb_min(p->rows, rows_in_time(wave, GB_SVM_DOUBLE));
    p->smo_capacity = gb_min(in_double, GB_SVM_SMO_ROWS);
    GB_TRY(fit_rows(wave, gb_svm_square_bytes, FEWEST_SMO_ROWS, &p->smo_capacity));
    p->in_halves = wave->packed_bytes > 0 && gb_svm_suits_halves(p->kernel, p->shape);
    p->descent_capacity =
        p->in_halves ? gb_min(p->rows, rows_in_time(wave, GB_SVM_HALF)) : in_double;
    if (p->in_halves)
        return GB_OK;
    GB_TRY(fit_rows(wave, gb_svm_triangle_bytes, 0, &p->descent_capacity));
    if (p->descent_capacity < gb_min(p->rows, FEWEST_STORED_ROWS))
        p->descent_capacity = 0;
    return GB_OK;
}

static gb_status describe(gb_svm_wave *wave, gb_svm_run *run) {
    const gb_svm_problem *problem = run->problem;
    const gb_svm_distinct *distinct = &run->distinct;
    bool regression = problem->task == GB_SVM_REGRESS;
    gb_svm_kernel kernel = problem->kernel;
    double scale = gb_svm_normalise(&kernel, wave->shape);
    if (scale == 0)
        return gb_fail(GB_INVALID, "the kernel's values are out of range; scale the features");
    run->dual->count = (uint32_t)distinct->count;
    if (kernel.type == GB_SVM_POLYNOMIAL)
        run->dual->envelope =
            (gb_svm_envelope){wave->lengths, kernel.gamma * sqrt(wave->shape.squared_length),
                              fabs(kernel.coef0), kernel.degree};
    run->dual->epsilon = problem->epsilon;
    run->dual->beginning =
        (gb_svm_beginning){.rows = distinct->rows,
                           .targets = distinct->targets,
                           .copies = distinct->merged ? distinct->copies : NULL,
                           .start = distinct->merged || problem->start ? distinct->start : NULL,
                           .start_cancels = !problem->start,
                           .c_positive = problem->c_positive,
                           .c_negative = problem->c_negative,
                           .scale = scale,
                           .regression = regression};
    double largest_target = regression ? 0 : 1;
    for (size_t i = 0; regression && i < problem->count; i++)
        largest_target = fmax(largest_target, fabs(problem->targets[i]));
    run->policy =
        (gb_svm_policy){.card = wave->card,
                        .shape = wave->shape,
                        .kernel = kernel,
                        .rows = distinct->count,
                        .tolerance = problem->tolerance,
                        .epsilon = problem->epsilon,
                        .least_bound = scale * fmin(problem->c_positive, problem->c_negative),
                        .largest_bound = scale * fmax(problem->c_positive, problem->c_negative),
                        .largest_target = largest_target};
    GB_TRY(find_capacities(wave, &run->policy));
    run->policy.stage = gb_svm_first_stage(&run->policy, wave->count);
    return GB_OK;
}

/* Each part needs a table for all rows of the data set, so there are no more than the rows repay.
 */
static gb_status merge_duplicates(gb_svm_wave *wave, const uint32_t *leaders) {
    int team = gb_svm_wave_team(wave);
    size_t parts = gb_min((size_t)team, gb_divide_up(wave->rows, wave->data.count));
    size_t entries = leaders ? 2 * wave->data.count : 1;
    uint32_t *tables = calloc(parts * entries, sizeof *tables);
    if (!tables)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
#pragma omp parallel for num_threads(team) schedule(static)
    for (size_t part = 0; part < parts; part++)
        for (size_t i = part; i < wave->count; i += parts) {
            gb_svm_run *run = &wave->runs[i];
            gb_svm_merge_duplicates(run->problem, leaders, tables + part * entries, &run->distinct);
        }
    free(tables);
    return GB_OK;
}

gb_status gb_svm_fill_wave(gb_svm_wave *wave, const gb_svm_batch *rest, const uint32_t *leaders) {
    void *memory = NULL;
    GB_TRY(choose_problems(wave, rest));
    GB_TRY(gb_cuda_reserve_pinned(wave->cuda, lay_out_host(wave, rest->problems, NULL), &memory));
    lay_out_host(wave, rest->problems, memory);
    GB_TRY(gb_cuda_reserve(wave->cuda, GB_SVM_ARRAYS_BUFFER, lay_out_card(wave, NULL), &memory));
    lay_out_card(wave, memory);
    GB_TRY(merge_duplicates(wave, leaders));
    for (gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
        GB_TRY(describe(wave, run));
    return GB_OK;
}
