/* Data sets on the card, and batches of problems on them, wave by wave. */
#include "compute/svm/cuda/training.h"
#include "compute/svm/solver.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gb_cuda_buffer memory;
    gb_svm_rows rows;
    double *centre; /* NULL for sparse rows */
    double *lengths;
    gb_svm_shape shape;
    /* The first batch surveys the rows. */
    bool surveyed;
    uint32_t *leaders; /* NULL unless some rows are equal */
} data_set;

static size_t lay_out(data_set *data, gb_location where, const gb_rows *rows, void *base) {
    gb_svm_arena arena = {base, 0};
    data->rows = gb_svm_place_rows(&arena, where, rows);
    data->lengths = gb_svm_take(&arena, rows->rows, sizeof(double));
    if (!rows->starts)
        data->rows.centre = data->centre = gb_svm_take(&arena, rows->features, sizeof(double));
    return arena.used;
}

static gb_status open_data(gb_cuda *cuda, gb_location where, const gb_rows *rows, data_set *data) {
    GB_TRY(gb_cuda_select(cuda));
    GB_TRY(gb_svm_hold(cuda, GB_SVM_DATA_BUFFER, lay_out(data, where, rows, NULL), &data->memory));
    lay_out(data, where, rows, data->memory.memory);
    return gb_svm_send_rows(cuda, where, rows, &data->rows);
}

gb_status gb_cuda_svm_open_data(void *context, gb_location where, const gb_rows *rows,
                                void **handle) {
    GB_TRY(gb_cuda_require_architecture(context, GB_SVM_ARCHITECTURE, "the SVM"));
    data_set *data = gb_host_allocate(1, sizeof *data);
    if (!data)
        return GB_NO_MEMORY;
    *data = (data_set){.shape = gb_svm_shape_of(rows)};
    gb_status status = open_data(context, where, rows, data);
    if (status == GB_OK)
        *handle = data;
    else
        (void)gb_cuda_svm_close_data(context, data);
    return status;
}

gb_status gb_cuda_svm_close_data(void *context, void *handle) {
    data_set *data = handle;
    gb_cuda_buffer memory = data->memory;
    free(data->leaders);
    free(data);
    return gb_svm_let_go(context, GB_SVM_DATA_BUFFER, memory);
}

static gb_status fetch_leaders(gb_cuda *cuda, data_set *data, const uint32_t *leaders) {
    size_t rows = data->rows.count;
    free(data->leaders);
    data->leaders = gb_host_allocate(rows, sizeof *data->leaders);
    if (!data->leaders)
        return GB_NO_MEMORY;
    GB_TRY(gb_cuda_download(cuda, cuda->stream, data->leaders, leaders, rows * sizeof *leaders));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

static gb_status survey(gb_cuda *cuda, data_set *data) {
    size_t rows = data->rows.count;
    void *findings = NULL, *table = NULL;
    GB_TRY(gb_cuda_reserve_pinned(cuda, gb_svm_finding_count(rows) * sizeof(gb_svm_finding),
                                  &findings));
    GB_TRY(gb_cuda_reserve(cuda, GB_SVM_ARRAYS_BUFFER,
                           rows * (2 * sizeof(uint64_t) + sizeof(uint32_t)), &table));
    gb_svm_survey_room room = {findings, data->lengths, (uint32_t *)((uint64_t *)table + 2 * rows),
                               table};
    if (data->centre)
        GB_TRY(gb_svm_find_centre(cuda, &data->rows, data->centre));
    GB_TRY(gb_svm_survey(cuda, &data->rows, room));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    gb_svm_finding found = gb_svm_join_findings(findings, rows);
    if (found.not_finite)
        return gb_fail(GB_INVALID, "the samples hold NaN or infinity");
    if (found.duplicates)
        GB_TRY(fetch_leaders(cuda, data, room.leaders));
    data->shape.squared_radius = found.squared_radius;
    data->shape.squared_length = found.squared_length;
    data->surveyed = true;
    return GB_OK;
}

static size_t count_in_smo(const gb_svm_wave *wave) {
    size_t count = 0;
    for (size_t i = 0; i < wave->count; i++)
        count += wave->runs[i].policy.stage == GB_SVM_IN_SMO;
    return count;
}

/* Leaves the run ended, or ready for a round of SMO. */
static gb_status descend_while_it_pays(gb_svm_wave *wave, gb_svm_run *run, size_t in_smo) {
    gb_svm_policy *policy = &run->policy;
    if (policy->stage == GB_SVM_IN_DESCENT)
        GB_TRY(gb_svm_descend(wave, run));
    while (policy->stage == GB_SVM_IN_SMO) {
        policy->stage = gb_svm_next_stage(policy, in_smo);
        if (policy->stage != GB_SVM_IN_DESCENT)
            break;
        GB_TRY(gb_svm_select(wave, run, gb_svm_choose(policy)));
        GB_TRY(gb_svm_descend(wave, run));
    }
    return GB_OK;
}

static gb_status solve_wave(gb_svm_wave *wave) {
    GB_TRY(gb_svm_begin(wave, wave->runs, wave->count));
    for (;;) {
        size_t in_smo = count_in_smo(wave);
        for (gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
            GB_TRY(descend_while_it_pays(wave, run, in_smo));
        if (count_in_smo(wave) == 0)
            return GB_OK;
        GB_TRY(gb_svm_smo_round(wave));
    }
}

static void report(const gb_svm_run *run, gb_svm_report *result) {
    const gb_svm_policy *policy = &run->policy;
    double gap = fmax(gb_svm_gap(policy), 0);
    result->converged = gb_svm_is_solved(policy) && isfinite(policy->summary.objective);
    result->solution =
        (gb_svm_solution){.rho = -policy->summary.level,
                          .objective = policy->summary.objective / run->dual->beginning.scale,
                          .kkt_gap = result->converged ? gap : gap + 2 * policy->error_bound,
                          .iterations = policy->descent_steps + policy->smo_steps};
    snprintf(result->solution.solver, sizeof result->solution.solver, "%s",
             policy->descent_steps == 0 ? "block-smo-f64"
             : policy->smo_steps == 0   ? "projected-gradient"
                                        : "projected-gradient+block-smo-f64");
}

/* The coefficients come back over the starts, which are laid out alike. */
static gb_status collect(gb_svm_wave *wave, gb_svm_report *reports) {
    const gb_svm_run *first = wave->runs, *last = first + wave->count - 1;
    size_t count = (size_t)(last->distinct.start - first->distinct.start) + last->distinct.count;
    GB_CUDA_TRY(cudaMemcpyAsync(first->distinct.start, first->dual->all.coefficient,
                                count * sizeof(double), cudaMemcpyDeviceToHost,
                                wave->cuda->stream));
    GB_CUDA_TRY(cudaStreamSynchronize(wave->cuda->stream));
#pragma omp parallel for num_threads(gb_svm_wave_team(wave)) schedule(static)
    for (size_t i = 0; i < wave->count; i++) {
        gb_svm_run *run = &wave->runs[i];
        double scale = run->dual->beginning.scale, *solved = run->distinct.start;
        for (size_t row = 0; scale != 1 && row < run->distinct.count; row++)
            solved[row] /= scale;
        gb_svm_part_duplicates(run->problem, &run->distinct, solved);
        report(run, &reports[i]);
    }
    return GB_OK;
}

static gb_status solve(gb_cuda *cuda, data_set *data, gb_svm_batch rest, gb_svm_report *reports) {
    if (!data->surveyed)
        GB_TRY(survey(cuda, data));
    gb_svm_wave wave = {
        .cuda = cuda, .data = data->rows, .lengths = data->lengths, .shape = data->shape};
    GB_TRY(gb_svm_describe_card(cuda, &wave.card));
    while (rest.count > 0) {
        GB_TRY(gb_svm_fill_wave(&wave, &rest, data->leaders));
        GB_TRY(solve_wave(&wave));
        GB_TRY(collect(&wave, reports));
        rest.problems += wave.count;
        rest.count -= wave.count;
        reports += wave.count;
    }
    return GB_OK;
}

gb_status gb_cuda_svm_solve(void *context, void *data, const gb_svm_batch *batch,
                            gb_svm_report *reports) {
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, solve(context, data, *batch, reports));
}
