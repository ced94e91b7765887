/* Every decision of the GPU's solver, as functions of a few numbers. Needs no card.
 *
 * Both tasks are one problem in the coefficients beta (y * alpha, or alpha - alpha*):
 *     maximise target'beta - 1/2 beta'K beta - epsilon |beta|,  sum(beta) = 0,  within bounds.
 * Its gradient, target - K beta, says how much each coefficient wants to rise.
 *
 * It is solved in rounds. A round chooses a working set, improves it by one of two methods, and
 * updates the gradient of all rows. SMO takes one block of the card, so many problems run side by
 * side, and its Newton steps cope with a nearly singular K. The descent takes the whole card and
 * moves every coefficient at once, which is what thousands of free rows need. */
#ifndef GB_SVM_CUDA_POLICY_H
#define GB_SVM_CUDA_POLICY_H

#include "compute/svm/cuda/arithmetic.h"

enum { GB_SVM_SMO_ROWS = 1024 };

/* What the card reports about a problem. It is optimal when top <= bottom. */
typedef struct {
    double top;       /* the highest gradient of a row that can rise */
    double bottom;    /* the lowest of one that can fall */
    double level;     /* the mean gradient of the free rows, or the middle without any: minus rho */
    double objective; /* as LIBSVM prints it: minus the one above */
    uint32_t free_rows, support_vectors, set_rows;
    uint32_t smo_steps; /* in the last round */
    /* The coefficients that differ from those at the anchor, and by how much: the sum of the
     * magnitudes, each times its row's largest kernel value, and the Euclidean norm. The anchor is
     * the last point whose gradient is known in double, so the errors of cheaper arithmetic shrink
     * with the distance from it. */
    uint32_t changed_rows;
    double change_sum, change_norm;
} gb_svm_summary;

/* How to fill a working set. Free rows stay, and the worst violators join. */
typedef struct {
    uint32_t capacity;
    uint32_t newcomers;
    /* Or this many for each free row, or for each support vector, whichever is most. */
    float per_free_row, per_support_vector;
    float margin;  /* rows that meet their condition by more than this many gaps stay out */
    double screen; /* if positive, the set is instead all rows this near to the top or bottom */
} gb_svm_choice;

typedef enum { GB_SVM_IN_SMO, GB_SVM_IN_DESCENT, GB_SVM_ENDED } gb_svm_stage;

/* How well the gradient is known. */
typedef enum {
    GB_SVM_ROUGH,    /* from GB_SVM_HALF */
    GB_SVM_FINE,     /* from GB_SVM_SPLIT */
    GB_SVM_SCREENED, /* the same, and in double for every row that could decide the gap */
    GB_SVM_ANCHORED  /* in double */
} gb_svm_accuracy;

/* What the descent does next. */
typedef enum {
    GB_SVM_ROUND,
    GB_SVM_REFINE,   /* to GB_SVM_FINE */
    GB_SVM_SCREEN,   /* to GB_SVM_SCREENED */
    GB_SVM_ANCHOR,   /* to GB_SVM_ANCHORED */
    GB_SVM_RESTART,  /* SMO begins again from the start */
    GB_SVM_HAND_OVER /* SMO goes on from here, unless the problem is solved */
} gb_svm_action;

typedef struct {
    /* The problem, and what the card and the budget allow it. */
    gb_svm_card card;
    gb_svm_shape shape;
    gb_svm_kernel kernel;
    size_t rows;
    double tolerance, epsilon, least_bound, largest_bound, largest_target;
    size_t smo_capacity, descent_capacity; /* the second is 0 where the descent cannot run */
    bool in_halves;                        /* otherwise the descent's kernel values are double */

    gb_svm_stage stage;
    gb_svm_summary summary;
    gb_svm_accuracy accuracy;
    double error_bound, anchor_error_bound; /* of any row's gradient */
    uint64_t smo_steps, smo_rounds, descent_steps, descent_rounds;

    unsigned descents; /* how often the descent has taken the problem */
    size_t largest_set;
    uint32_t last_steps; /* of the last round */
    double noise_factor; /* how much the gradient's noise has proved to exceed its estimate */
    bool deflates;
    bool low_rank; /* a hundred columns span the kernel matrix, as far as float can tell */
} gb_svm_policy;

static inline double gb_svm_gap(const gb_svm_policy *p) {
    return p->summary.top - p->summary.bottom;
}

/* LIBSVM's rule, for the worst gradient that the error bound allows. */
static inline bool gb_svm_is_solved(const gb_svm_policy *p) {
    return gb_svm_gap(p) + 2 * p->error_bound <= p->tolerance;
}

/* The stage to begin in, for one of `problems` that are solved together. */
gb_svm_stage gb_svm_first_stage(const gb_svm_policy *p, size_t problems);

/* The stage after an assessment in SMO, while `in_smo` problems are there. */
gb_svm_stage gb_svm_next_stage(const gb_svm_policy *p, size_t in_smo);

gb_svm_choice gb_svm_choose(const gb_svm_policy *p);

/* The gap within the working set at which a round ends. */
double gb_svm_inner_tolerance(const gb_svm_policy *p);

/* The double for a sum over changes whose magnitudes add up to at most `change_sum`. */
gb_svm_arithmetic gb_svm_double_for(const gb_svm_policy *p, double change_sum);

/* Records that the gradient now includes the summary's changes, computed in that arithmetic. */
void gb_svm_note_update(gb_svm_policy *p, gb_svm_accuracy accuracy, gb_svm_arithmetic arithmetic);

/* The least that a Newton step adds to the kernel matrix's diagonal. */
double gb_svm_ridge(const gb_svm_policy *p);

gb_svm_action gb_svm_next_action(const gb_svm_policy *p);

/* How many steps a round of the descent may take, and how many of them before it deflates. */
uint32_t gb_svm_round_steps(const gb_svm_policy *p);
uint32_t gb_svm_plain_steps(const gb_svm_policy *p);

/* The cheapest that shows whether a round has reached its inner tolerance. */
gb_svm_accuracy gb_svm_accuracy_after_round(const gb_svm_policy *p, double inner_tolerance);

/* After the update that follows a round of the descent. */
void gb_svm_note_round(gb_svm_policy *p, double gap_before, bool reached);

#endif
