/* What a wave's problems do side by side: their beginning, and rounds of SMO. */
#include "compute/svm/cuda/training.h"

#include <float.h>

static const gb_svm_arithmetic DOUBLES[] = {GB_SVM_DOUBLE, GB_SVM_DOUBLE_DOTS};

/* A stretch of the lineup, whose problems share their arithmetic. */
typedef struct {
    gb_svm_arithmetic arithmetic;
    size_t first, count, most_rows, most_columns;
} squad;

/* Adds a run whose gradient will need at most `columns` changes. */
static gb_svm_dual *line_up(gb_svm_wave *wave, squad *members, gb_svm_run *run, size_t columns) {
    gb_svm_lineup *lineup = &wave->lineup;
    size_t at = members->first + members->count++;
    members->most_rows = gb_max(members->most_rows, run->dual->count);
    members->most_columns = gb_max(members->most_columns, columns);
    lineup->runs[at] = run;
    lineup->updates[at] = gb_svm_update_of(wave, run, run->dual->all.gradient);
    lineup->duals[at] = *run->dual;
    lineup->duals[at].update = &lineup->card_updates[at];
    return &lineup->duals[at];
}

static gb_status send(gb_cuda *cuda, void *to, const void *pinned, size_t bytes) {
    GB_CUDA_TRY(cudaMemcpyAsync(to, pinned, bytes, cudaMemcpyHostToDevice, cuda->stream));
    return GB_OK;
}

static gb_status queue_updates(gb_svm_wave *wave, const squad *members, gb_svm_changes changes) {
    const gb_svm_lineup *lineup = &wave->lineup;
    gb_svm_sum_jobs jobs = {
        .one = lineup->updates[members->first],
        .many = lineup->card_updates + members->first,
        .extent = {members->count, members->most_rows, members->most_columns, 1},
        .arithmetic = members->arithmetic,
        .partials = wave->partials};
    GB_TRY(gb_svm_launch_acceptance(wave->cuda, lineup->duals + members->first, members->count,
                                    changes));
    return gb_svm_queue_sums(wave->cuda, wave->card, wave->shape, &jobs);
}

static void note_updates(gb_svm_wave *wave, const squad *members) {
    for (size_t i = 0; i < members->count; i++) {
        gb_svm_run *run = wave->lineup.runs[members->first + i];
        run->policy.summary = *run->dual->summary;
        gb_svm_note_update(&run->policy, GB_SVM_ANCHORED, members->arithmetic);
    }
}

gb_status gb_svm_select(gb_svm_wave *wave, gb_svm_run *run, gb_svm_choice choice) {
    run->dual->choice = choice;
    GB_TRY(gb_svm_launch_selection(wave->cuda, run->dual, 1));
    GB_CUDA_TRY(cudaStreamSynchronize(wave->cuda->stream));
    run->policy.summary = *run->dual->summary;
    return GB_OK;
}

/* Lines the run up if it has a start whose gradient takes the squad's arithmetic. */
static void line_up_start(gb_svm_wave *wave, squad *members, gb_svm_run *run) {
    const double *start = run->problem->start;
    size_t columns = 0;
    double sum = 0;
    for (size_t i = 0; start && i < run->problem->count; i++) {
        columns += start[i] != 0;
        sum += fabs(start[i]);
    }
    if (columns > 0 && gb_svm_double_for(&run->policy, sum) == members->arithmetic)
        line_up(wave, members, run, columns)->set_count = 0;
}

gb_status gb_svm_begin(gb_svm_wave *wave, gb_svm_run *runs, size_t count) {
    gb_cuda *cuda = wave->cuda;
    for (gb_svm_run *run = runs; run < runs + count; run++) {
        run->policy.anchor_error_bound = 2 * DBL_EPSILON * run->policy.largest_target;
        run->policy.summary = *run->dual->summary = (gb_svm_summary){0};
        gb_svm_note_update(&run->policy, GB_SVM_ANCHORED, GB_SVM_DOUBLE);
        run->dual->choice = gb_svm_choose(&run->policy);
    }
    GB_TRY(gb_svm_launch_begin(cuda, runs->dual, count, wave->most_rows));
    squad squads[GB_COUNT_OF(DOUBLES)];
    for (size_t kind = 0, first = 0; kind < GB_COUNT_OF(DOUBLES); first += squads[kind++].count) {
        squad *members = &squads[kind];
        *members = (squad){.arithmetic = DOUBLES[kind], .first = first};
        for (gb_svm_run *run = runs; run < runs + count; run++)
            line_up_start(wave, members, run);
        if (members->count == 0)
            continue;
        GB_TRY(send(cuda, wave->lineup.card_updates + first, wave->lineup.updates + first,
                    members->count * sizeof(gb_svm_sums)));
        GB_TRY(queue_updates(wave, members, GB_SVM_SINCE_ANCHOR));
    }
    GB_TRY(gb_svm_launch_selection(cuda, runs->dual, count));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    for (gb_svm_run *run = runs; run < runs + count; run++)
        run->policy.summary = *run->dual->summary;
    for (size_t kind = 0; kind < GB_COUNT_OF(DOUBLES); kind++)
        note_updates(wave, &squads[kind]);
    return GB_OK;
}

static void line_up_round(gb_svm_wave *wave, squad *members, gb_svm_run *run,
                          gb_svm_arena *matrices) {
    const gb_svm_policy *policy = &run->policy;
    size_t rows = policy->summary.set_rows;
    double most_change = 2 * policy->largest_bound * (double)rows;
    if (policy->stage != GB_SVM_IN_SMO ||
        gb_svm_double_for(policy, most_change) != members->arithmetic)
        return;
    double *square = gb_svm_take(matrices, 1, gb_svm_square_bytes(rows));
    wave->lineup.matrices[members->first + members->count] =
        (gb_svm_matrix){.rows = gb_svm_listed(wave, run->dual->member_rows, rows),
                        .kernel = policy->kernel,
                        .square = square};
    gb_svm_dual *dual = line_up(wave, members, run, rows);
    dual->choice = gb_svm_choose(policy);
    dual->set_count = (uint32_t)rows;
    dual->square = square;
    dual->inner_tolerance = gb_svm_inner_tolerance(policy);
    dual->ridge = gb_svm_ridge(policy);
}

static gb_status queue_round(gb_svm_wave *wave, const squad *members) {
    gb_cuda *cuda = wave->cuda;
    const gb_svm_lineup *lineup = &wave->lineup;
    size_t first = members->first, count = members->count;
    GB_TRY(send(cuda, lineup->card_matrices + first, lineup->matrices + first,
                count * sizeof(gb_svm_matrix)));
    GB_TRY(send(cuda, lineup->card_updates + first, lineup->updates + first,
                count * sizeof(gb_svm_sums)));
    gb_svm_matrix largest = lineup->matrices[first];
    largest.rows.count = members->most_columns;
    double entries = (double)gb_svm_square_bytes(members->most_columns) / sizeof(double) / 2;
    size_t step = (size_t)fmax(
        gb_svm_launch_entries(wave->card, members->arithmetic, wave->shape) / entries, 1);
    for (size_t done = 0; done < count; done += step)
        GB_TRY(gb_svm_launch_matrices(cuda, members->arithmetic, &largest,
                                      lineup->card_matrices + first + done,
                                      gb_min(step, count - done)));
    GB_TRY(gb_svm_launch_smo(cuda, lineup->duals + first, count));
    GB_TRY(queue_updates(wave, members, GB_SVM_SINCE_ROUND));
    return gb_svm_launch_selection(cuda, lineup->duals + first, count);
}

static gb_status reserve_matrices(gb_svm_wave *wave, gb_svm_arena *matrices) {
    size_t bytes = 0;
    for (const gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
        if (run->policy.stage == GB_SVM_IN_SMO)
            bytes += gb_svm_square_bytes(run->policy.smo_capacity);
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(wave->cuda, GB_SVM_MATRIX_BUFFER, bytes, &memory));
    *matrices = (gb_svm_arena){memory, 0};
    return GB_OK;
}

gb_status gb_svm_smo_round(gb_svm_wave *wave) {
    gb_svm_arena matrices;
    GB_TRY(reserve_matrices(wave, &matrices));
    squad squads[GB_COUNT_OF(DOUBLES)];
    size_t lined_up = 0;
    for (size_t kind = 0; kind < GB_COUNT_OF(DOUBLES); lined_up += squads[kind++].count) {
        squads[kind] = (squad){.arithmetic = DOUBLES[kind], .first = lined_up};
        for (gb_svm_run *run = wave->runs; run < wave->runs + wave->count; run++)
            line_up_round(wave, &squads[kind], run, &matrices);
        if (squads[kind].count > 0)
            GB_TRY(queue_round(wave, &squads[kind]));
    }
    GB_CUDA_TRY(cudaStreamSynchronize(wave->cuda->stream));
    for (size_t kind = 0; kind < GB_COUNT_OF(DOUBLES); kind++)
        note_updates(wave, &squads[kind]);
    for (size_t i = 0; i < lined_up; i++) {
        gb_svm_policy *policy = &wave->lineup.runs[i]->policy;
        policy->smo_steps += policy->summary.smo_steps;
        policy->smo_rounds++;
        if (policy->summary.changed_rows == 0)
            policy->stage = GB_SVM_ENDED;
    }
    return GB_OK;
}
