/* The two methods, round by round. A round chooses a working set, has the card improve it, and
 * updates the slopes of all rows.
 *
 * The descent runs on rows rounded to half, so it solves a slightly wrong problem. That is harmless
 * as long as each round starts from better slopes: this is iterative refinement. The slopes get
 * the cheapest arithmetic that still shows the gap, and double only to prove the result. */
#include "compute/svm/cuda/training.h"

#include <math.h>

enum {
    FIRST_SET = 4096,      /* a step on fewer rows is hardly quicker */
    ROUND_STEPS = 500,     /* after these, an early working set is out of date */
    DESCENT_STEPS = 20000, /* and four for each row of the largest set; then SMO takes over */
    SMO_ROUND_STEPS = 8 * GB_SVM_SMO_ROWS,
    DESCENT_ROUND_COST = 20, /* what a round takes besides its steps, in steps */
    SMO_ROUND_COST = 100,
};

static gb_status run_descent(gb_svm_training *t, double goal) {
    gb_cuda *cuda = t->cuda;
    gb_svm_subproblem subproblem = {.rows = gb_svm_listed(t, t->set.rows, t->set.count),
                                    .variables = t->set.variables,
                                    .goal = goal,
                                    .progress = t->progress};
    GB_TRY(gb_svm_pack(cuda, &subproblem.rows, gb_svm_packing_as(t, GB_SVM_AS_BOTH)));
    double size = (double)t->set.count;
    double in_time = gb_svm_launch_entries(cuda, GB_SVM_HALF, t->rows.features) / (size * size / 2);
    /* A new round loses the momentum, so they lengthen as the problem proves hard. */
    uint32_t allowed = (uint32_t)gb_max(ROUND_STEPS, t->descent_steps / 4);
    for (uint32_t left = allowed; left > 0; left -= t->progress->steps) {
        subproblem.step_limit = (uint32_t)fmin(left, fmax(in_time, 1));
        GB_TRY(gb_svm_launch_descent(cuda, &subproblem, &t->card.descent));
        GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
        t->descent_steps += t->progress->steps;
        if (t->progress->reached)
            break;
        subproblem.resumes = true;
    }
    return GB_OK;
}

/* The set grows from a sample: most rows never become support vectors, and a rough solution on a
 * few rows already tells which. */
static gb_status descend_once(gb_svm_training *t) {
    double tolerance = t->problem->tolerance, goal = 0.15 * gb_svm_gap(t);
    if (goal < 2 * tolerance)
        goal = 0.8 * tolerance;
    double capacity = sqrt(2 * gb_svm_launch_entries(t->cuda, GB_SVM_HALF, t->rows.features));
    gb_svm_choose_set(t, gb_max((size_t)capacity, GB_SVM_GROUP),
                      gb_max(FIRST_SET, t->standing.support_vectors), 0.1);
    GB_TRY(run_descent(t, goal));
    gb_svm_accept_set(t);
    gb_svm_list_changes(t);
    bool rough = goal > tolerance && goal > 10 * gb_svm_noise(t, GB_SVM_HALF);
    GB_TRY(gb_svm_update_slopes(t, rough ? GB_SVM_HALF : GB_SVM_SPLIT));
    return GB_OK;
}

/* Each update rounds afresh, and the gap sees the worst row's noise, which can be many times the
 * estimate. Rounds then gain nothing, so the estimate is doubted after each such round; less so if
 * it ran out of steps, which hard problems do in any case. */
static double doubt_after_round(const gb_svm_training *t, double gap_before, double doubt) {
    if (t->arithmetic != GB_SVM_SPLIT || gb_svm_gap(t) <= gap_before / 2)
        return doubt;
    return t->progress->reached ? 4 * doubt : fmax(doubt, 16);
}

/* Whether the gap is too small for the present slopes to steer by, or only awaits proof. */
static bool needs_finer_slopes(const gb_svm_training *t, double doubt) {
    double noise =
        t->arithmetic == GB_SVM_DOUBLE ? t->error : doubt * gb_svm_noise(t, t->arithmetic);
    return gb_svm_gap(t) <= fmax(0.9 * t->problem->tolerance, noise);
}

/* A problem on which this gives up has a nearly singular kernel matrix, where SMO's cheap steps do
 * better. */
gb_status gb_svm_descend(gb_svm_training *t) {
    size_t rounds = 0, largest_set = 0;
    double doubt = 1;
    t->progress->pace = (gb_svm_pace){.length = 1};
    gb_svm_merge_duplicates(t);
    while (!gb_svm_is_solved(t) && isfinite(gb_svm_gap(t)) &&
           t->descent_steps + DESCENT_ROUND_COST * rounds <= DESCENT_STEPS + 4 * largest_set) {
        if (!needs_finer_slopes(t, doubt)) {
            double gap_before = gb_svm_gap(t);
            GB_TRY(descend_once(t));
            doubt = doubt_after_round(t, gap_before, doubt);
            largest_set = gb_max(largest_set, t->set.count);
            rounds++;
        } else if (t->arithmetic != GB_SVM_DOUBLE) {
            if (t->arithmetic == GB_SVM_SPLIT)
                gb_svm_part_duplicates(t);
            gb_svm_list_changes(t);
            GB_TRY(gb_svm_update_slopes(t, t->arithmetic == GB_SVM_HALF ? GB_SVM_SPLIT
                                                                        : GB_SVM_DOUBLE));
            doubt = 1;
        } else {
            break;
        }
    }
    gb_svm_part_duplicates(t);
    return GB_OK;
}

static gb_status smo_once(gb_svm_training *t) {
    gb_cuda *cuda = t->cuda;
    gb_svm_choose_set(t, t->smo_rows, t->smo_rows, INFINITY);
    bool whole = t->set.count == t->count && t->problem->epsilon == 0;
    double last_goal = fmax(0.95 * (t->problem->tolerance - 2 * t->error), t->error / 2);
    gb_svm_subproblem subproblem = {
        .rows = gb_svm_listed(t, t->set.rows, t->set.count),
        .variables = t->set.variables,
        .goal = fmax(last_goal, (whole ? 1e-4 : 0.1) * gb_svm_gap(t)),
        .step_limit = SMO_ROUND_STEPS,
        .progress = t->progress,
    };
    GB_TRY(gb_svm_launch_matrix(cuda, &subproblem.rows, t->problem->gamma, t->card.matrix));
    GB_TRY(gb_svm_launch_smo(cuda, &subproblem, t->card.matrix));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    t->smo_steps += t->progress->steps;
    gb_svm_accept_set(t);
    gb_svm_list_changes(t);
    return gb_svm_update_slopes(t, GB_SVM_DOUBLE);
}

/* Stops short when the gap is lost in rounding, when nothing moves, or after twice LIBSVM's limit
 * on steps. */
gb_status gb_svm_finish_by_smo(gb_svm_training *t) {
    if (!gb_svm_is_solved(t) && t->arithmetic != GB_SVM_DOUBLE) {
        gb_svm_list_changes(t);
        GB_TRY(gb_svm_update_slopes(t, GB_SVM_DOUBLE));
    }
    size_t limit = gb_max(20000000, 200 * t->count);
    for (size_t rounds = 0; t->smo_steps + SMO_ROUND_COST * rounds < limit; rounds++) {
        if (gb_svm_is_solved(t) || !isfinite(gb_svm_gap(t)) || gb_svm_gap(t) <= t->error)
            break;
        GB_TRY(smo_once(t));
        if (t->changes.count == 0)
            break;
    }
    return GB_OK;
}
