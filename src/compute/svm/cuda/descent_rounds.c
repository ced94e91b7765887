/* One problem in the descent: carries out what gb_svm_next_action() says. */
#include "compute/svm/cuda/training.h"

enum {
    LANDMARKS = 512,
    POWER_ITERATIONS = 3,
    FEWEST_DEFLATED_ROWS = 4 * GB_SVM_RANK,
    HESSIAN_COST = 4,       /* in steps */
    MOST_IDLE_HESSIANS = 8, /* in a row without a step; the round then goes on without deflation */
};

/* A basis whose eigenvalues fall further than this holds all that float resolves. */
static const double LOW_RANK = 1e-5;

typedef struct {
    gb_svm_wave *wave;
    gb_svm_run *run;
    gb_svm_policy *policy;
    gb_svm_dual *dual;
    void *packed_rows, *packed_list;
    double plain_step_length; /* carries over from round to round */
    bool accepted;            /* the working set has been taken back since its last step */
} descent;

/* A round's part of the matrices' buffer. */
typedef struct {
    float *triangle;
    gb_svm_deflation deflation;
    uint32_t *landmarks;
    double *weights, *products, *next_weights, *columns;
} round_memory;

static gb_status queue_sums(const descent *d, gb_svm_arithmetic arithmetic, size_t lists,
                            const gb_svm_sums *sums) {
    gb_svm_sum_jobs jobs = {.one = *sums,
                            .extent = {1, sums->rows.count, sums->columns.count, lists},
                            .arithmetic = arithmetic,
                            .partials = d->wave->partials};
    return gb_svm_queue_sums(d->wave->cuda, d->wave->card, d->wave->shape, &jobs);
}

/* The gradient ------------------------------------------------------------------------------- */

static gb_status move_anchor(const descent *d) {
    const gb_svm_dual *dual = d->dual;
    size_t bytes = dual->count * sizeof(double);
    cudaStream_t stream = d->wave->cuda->stream;
    GB_CUDA_TRY(cudaMemcpyAsync(dual->anchor_coefficient, dual->all.coefficient, bytes,
                                cudaMemcpyDeviceToDevice, stream));
    GB_CUDA_TRY(cudaMemcpyAsync(dual->anchor_gradient, dual->all.gradient, bytes,
                                cudaMemcpyDeviceToDevice, stream));
    return GB_OK;
}

/* Applies the changes since the anchor, assesses the result, and chooses the next working set. */
static gb_status update_gradient(descent *d, gb_svm_accuracy accuracy) {
    gb_svm_policy *policy = d->policy;
    gb_svm_arithmetic arithmetic = accuracy == GB_SVM_ROUGH ? GB_SVM_HALF
                                   : accuracy == GB_SVM_FINE
                                       ? GB_SVM_SPLIT
                                       : gb_svm_double_for(policy, policy->summary.change_sum);
    gb_svm_sums sums = gb_svm_update_of(d->wave, d->run, d->dual->anchor_gradient);
    sums.rows.packed = d->packed_rows;
    sums.columns.packed = d->packed_list;
    if (gb_svm_uses_halves(arithmetic) && sums.columns.count > 0)
        GB_TRY(
            gb_svm_pack_halves(d->wave->cuda, &sums.columns, sums.kernel, GB_SVM_AS_COLUMNS, NULL));
    if (accuracy == GB_SVM_SCREENED) {
        /* A row further in than twice the error bound cannot be the top or the bottom. The
         * tolerance brings in the free rows, which give rho. */
        double screen = 2 * policy->error_bound + policy->tolerance;
        GB_TRY(gb_svm_select(d->wave, d->run, (gb_svm_choice){.screen = screen}));
        sums.rows = gb_svm_listed(d->wave, d->dual->member_rows, policy->summary.set_rows);
        sums.places = d->dual->members;
    }
    GB_TRY(queue_sums(d, arithmetic, 1, &sums));
    if (accuracy == GB_SVM_ANCHORED)
        GB_TRY(move_anchor(d));
    gb_svm_note_update(policy, accuracy, arithmetic);
    GB_TRY(gb_svm_select(d->wave, d->run, gb_svm_choose(policy)));
    return GB_OK;
}

/* A round's memory --------------------------------------------------------------------------- */

static size_t lay_out(round_memory *memory, size_t rows, bool stores, bool deflates, void *base) {
    gb_svm_arena arena = {base, 0};
    *memory = (round_memory){0};
    if (stores)
        memory->triangle = gb_svm_take(&arena, 1, gb_svm_triangle_bytes(rows));
    if (!deflates)
        return arena.used;
    const size_t width = GB_SVM_RANK * sizeof(double), landmarks = gb_min(rows, LANDMARKS);
    gb_svm_deflation *deflation = &memory->deflation;
    deflation->basis = gb_svm_take(&arena, rows * GB_SVM_RANK, sizeof(float));
    deflation->inverse = gb_svm_take(&arena, (size_t)GB_SVM_RANK * GB_SVM_RANK, sizeof(float));
    deflation->multipliers = gb_svm_take(&arena, 1, width);
    deflation->inside = gb_svm_take(&arena, rows, sizeof(uint8_t));
    deflation->gram = gb_svm_take(&arena, (size_t)GB_SVM_GRAM_PARTS * GB_SVM_RANK, width);
    deflation->whitening = gb_svm_take(&arena, GB_SVM_RANK, width);
    memory->landmarks = gb_svm_take(&arena, landmarks, sizeof(uint32_t));
    memory->weights = gb_svm_take(&arena, landmarks, width);
    memory->products = gb_svm_take(&arena, landmarks, width);
    memory->next_weights = gb_svm_take(&arena, landmarks, width);
    memory->columns = gb_svm_take(&arena, rows, width);
    return arena.used;
}

/* A stored matrix is quicker than the tensor cores once rows outgrow the registers. Without halves
 * it is needed, and the working set was chosen so that it fits. */
static gb_status reserve(const descent *d, size_t rows, round_memory *memory) {
    bool stores = !d->policy->in_halves, deflates = false;
    if (!stores && d->wave->data.features > GB_SVM_HELD_FEATURES)
        GB_TRY(gb_svm_matrices_fit(d->wave, lay_out(memory, rows, true, false, NULL), &stores));
    if (rows >= FEWEST_DEFLATED_ROWS)
        GB_TRY(gb_svm_matrices_fit(d->wave, lay_out(memory, rows, stores, true, NULL), &deflates));
    void *base = NULL;
    GB_TRY(gb_cuda_reserve(d->wave->cuda, GB_SVM_MATRIX_BUFFER,
                           lay_out(memory, rows, stores, deflates, NULL), &base));
    lay_out(memory, rows, stores, deflates, base);
    memory->deflation.spectrum = d->wave->spectrum;
    return GB_OK;
}

/* A round ------------------------------------------------------------------------------------ */

/* For the values that only steer. */
static gb_svm_arithmetic steering_double(const descent *d) {
    const double allowed_error = 1e-9;
    return gb_svm_choose_double(d->policy->kernel, d->policy->shape, allowed_error);
}

/* Subspace iteration among a sample of the rows, extended to all of them by Nystrom's formula. */
static gb_status find_basis(const descent *d, const gb_svm_rows *rows, round_memory memory) {
    gb_cuda *cuda = d->wave->cuda;
    size_t count = gb_min(rows->count, LANDMARKS);
    gb_svm_sums sums = {.rows = gb_svm_listed(d->wave, memory.landmarks, count),
                        .columns = gb_svm_listed(d->wave, memory.landmarks, count),
                        .kernel = d->policy->kernel,
                        .weight_strides = {1, GB_SVM_RANK},
                        .value_strides = {1, GB_SVM_RANK},
                        .values = memory.products};
    double *weights = memory.weights, *next = memory.next_weights;
    GB_TRY(gb_svm_launch_landmarks(cuda, rows, count, memory.landmarks, weights));
    for (int left = POWER_ITERATIONS; left > 0; left--) {
        sums.weights = weights;
        GB_TRY(queue_sums(d, steering_double(d), GB_SVM_RANK, &sums));
        GB_TRY(gb_svm_launch_whitening(cuda, &memory.deflation, count, weights, memory.products,
                                       left > 1 ? memory.products : weights, next));
        double *used = weights;
        weights = next;
        next = used;
    }
    sums.rows = *rows;
    sums.weights = weights;
    sums.values = memory.columns;
    GB_TRY(queue_sums(d, steering_double(d), GB_SVM_RANK, &sums));
    GB_TRY(gb_svm_launch_basis(cuda, &memory.deflation, rows->count, memory.columns));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

/* Launches until the inner tolerance is reached or `steps` are used up. */
static gb_status take_steps(descent *d, gb_svm_descent *job, uint32_t steps, bool *reached) {
    gb_cuda *cuda = d->wave->cuda;
    const gb_svm_progress *progress = d->wave->progress;
    double rows = (double)job->rows.count;
    double in_time =
        gb_svm_launch_entries(d->wave->card, GB_SVM_HALF, d->wave->shape) / (rows * rows / 2);
    unsigned idle = 0;
    job->resumes = false;
    for (uint32_t used = 0; used < steps && !*reached && idle < MOST_IDLE_HESSIANS;) {
        job->step_limit = (uint32_t)fmin(steps - used, fmax(in_time, 1));
        GB_TRY(gb_svm_launch_descent(cuda, job));
        /* In easy problems the first launch is the last, and this saves waiting twice. */
        d->accepted = job->rest == 0 && !job->resumes;
        if (d->accepted)
            GB_TRY(gb_svm_launch_acceptance(cuda, d->dual, 1, GB_SVM_SINCE_ANCHOR));
        GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
        job->course = progress->course;
        job->resumes = true;
        d->policy->last_steps += progress->steps;
        used += progress->steps;
        *reached = progress->outcome == GB_SVM_REACHED;
        if (progress->outcome != GB_SVM_STALE_HESSIAN)
            continue;
        GB_TRY(gb_svm_launch_hessian(cuda, &job->deflation, job->rows.count));
        used += HESSIAN_COST;
        idle = progress->steps > 0 ? 0 : idle + 1;
    }
    return GB_OK;
}

static gb_status take_plain_steps(descent *d, gb_svm_descent *job, uint32_t steps, bool *reached) {
    job->rest = 0;
    job->course.step_length = d->plain_step_length;
    GB_TRY(take_steps(d, job, steps, reached));
    d->plain_step_length = job->course.step_length;
    return GB_OK;
}

static gb_status improve(descent *d, gb_svm_descent *job, round_memory memory, bool *reached) {
    gb_svm_policy *policy = d->policy;
    uint32_t allowed = gb_svm_round_steps(policy);
    uint32_t plain = memory.columns ? gb_svm_plain_steps(policy) : allowed;
    GB_TRY(take_plain_steps(d, job, (uint32_t)gb_min(plain, allowed), reached));
    if (*reached || plain >= allowed)
        return GB_OK;
    GB_TRY(find_basis(d, &job->rows, memory));
    const gb_svm_spectrum *spectrum = d->wave->spectrum;
    policy->deflates = true;
    policy->low_rank = !(spectrum->smallest > LOW_RANK * spectrum->largest);
    if (policy->low_rank)
        return GB_OK;
    job->rest = spectrum->rest;
    job->course.step_length = 1 / spectrum->rest;
    GB_TRY(take_steps(d, job, allowed - plain, reached));
    if (*reached || policy->last_steps > plain)
        return GB_OK;
    return take_plain_steps(d, job, allowed - plain, reached);
}

static gb_status run_round(descent *d) {
    gb_cuda *cuda = d->wave->cuda;
    gb_svm_policy *policy = d->policy;
    size_t count = d->dual->set_count = policy->summary.set_rows;
    round_memory memory;
    GB_TRY(reserve(d, count, &memory));
    gb_svm_descent job = {.rows = gb_svm_listed(d->wave, d->dual->member_rows, count),
                          .triangle = memory.triangle,
                          .variables = d->dual->set,
                          .room = d->wave->room,
                          .deflation = memory.deflation,
                          .course = {.level = policy->summary.level},
                          .inner_tolerance = gb_svm_inner_tolerance(policy),
                          .progress = d->wave->progress};
    job.rows.packed = d->packed_list;
    gb_svm_matrix matrix = {
        .rows = job.rows, .kernel = policy->kernel, .triangle = memory.triangle};
    if (policy->in_halves)
        GB_TRY(gb_svm_pack_halves(cuda, &job.rows, policy->kernel, GB_SVM_AS_BOTH, NULL));
    if (memory.triangle)
        GB_TRY(policy->in_halves
                   ? gb_svm_launch_half_matrix(cuda, &matrix)
                   : gb_svm_launch_matrices(cuda, steering_double(d), &matrix, NULL, 1));

    bool reached = false;
    double gap_before = gb_svm_gap(policy);
    policy->last_steps = 0;
    d->accepted = false;
    GB_TRY(improve(d, &job, memory, &reached));
    policy->descent_steps += policy->last_steps;
    policy->largest_set = gb_max(policy->largest_set, count);
    if (!d->accepted) {
        GB_TRY(gb_svm_launch_acceptance(cuda, d->dual, 1, GB_SVM_SINCE_ANCHOR));
        GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    }
    policy->summary = *d->dual->summary;
    GB_TRY(update_gradient(d, gb_svm_accuracy_after_round(policy, job.inner_tolerance)));
    gb_svm_note_round(policy, gap_before, reached);
    return GB_OK;
}

static gb_status pack_all_rows(descent *d) {
    gb_svm_wave *wave = d->wave;
    GB_TRY(gb_cuda_reserve(wave->cuda, GB_SVM_PACKED_BUFFER, wave->packed_bytes, &d->packed_rows));
    d->packed_list = (char *)d->packed_rows + wave->packed_bytes / 2;
    gb_svm_rows rows = gb_svm_listed(wave, d->dual->rows, d->dual->count);
    rows.packed = d->packed_rows;
    return gb_svm_pack_halves(wave->cuda, &rows, d->policy->kernel, GB_SVM_AS_ROWS, NULL);
}

gb_status gb_svm_descend(gb_svm_wave *wave, gb_svm_run *run) {
    gb_svm_policy *policy = &run->policy;
    descent d = {wave, run, policy, run->dual, .plain_step_length = 1};
    policy->descents++;
    policy->last_steps = 0;
    policy->low_rank = false;
    if (policy->in_halves)
        GB_TRY(pack_all_rows(&d));
    if (policy->smo_rounds > 0 || run->problem->start)
        GB_TRY(move_anchor(&d));
    for (;;) {
        switch (gb_svm_next_action(policy)) {
        case GB_SVM_ROUND:
            GB_TRY(run_round(&d));
            break;
        case GB_SVM_REFINE:
            GB_TRY(update_gradient(&d, GB_SVM_FINE));
            break;
        case GB_SVM_SCREEN:
            GB_TRY(update_gradient(&d, GB_SVM_SCREENED));
            break;
        case GB_SVM_ANCHOR:
            GB_TRY(update_gradient(&d, GB_SVM_ANCHORED));
            break;
        case GB_SVM_RESTART:
            policy->stage = GB_SVM_IN_SMO;
            return gb_svm_begin(wave, run, 1);
        case GB_SVM_HAND_OVER:
            policy->stage = GB_SVM_IN_SMO;
            return gb_svm_is_solved(policy) ? GB_OK
                                            : gb_svm_select(wave, run, gb_svm_choose(policy));
        }
    }
}
