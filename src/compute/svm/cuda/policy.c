#include "compute/svm/cuda/policy.h"

/* Which method ------------------------------------------------------------------------------- */

enum {
    FEWEST_DESCENT_ROWS = 513, /* SMO solves smaller problems sooner */
    FEW_PROBLEMS = 3,          /* up to here, descents in turn beat SMO side by side */
    FEW_STRAGGLERS = 8,        /* the same for problems with more free rows than a block holds */
    MANY_FREE_ROWS = 4096,     /* beyond this, the descent wins whatever else waits */
    WIDE_ROWS = 64,            /* beyond this, slow double outweighs an idle card */
    MOST_DESCENTS = 2,         /* one from the start, and one if SMO's free rows outgrow it */
    NEWTON_FREE_ROWS = 256,    /* Newton steps settle this many at once */
    FEW_SUPPORT_VECTORS = 512, /* SMO finds this many in a millisecond or two */
    EASY_STEPS = 16,           /* any round of the descent may take these */
};

/* The multiply-adds that one multiprocessor does in the time of a round's steps. */
static const double STEPS_WORK = 3e8;
/* The descent's moves are floats. */
static const double LEAST_BOUND = 1e-20, LARGEST_BOUND = 1e20;

static bool can_descend(const gb_svm_policy *p) {
    return gb_svm_kernel_is_definite(p->kernel) && p->descent_capacity > 0 &&
           p->rows >= FEWEST_DESCENT_ROWS && p->descents < MOST_DESCENTS &&
           p->least_bound > LEAST_BOUND && p->largest_bound < LARGEST_BOUND;
}

/* How many problems share the time of a round of SMO. Their steps overlap, but each one's kernel
 * values take the whole card. */
static double sharers(const gb_svm_policy *p, size_t problems) {
    double values = (double)p->rows * (double)p->smo_capacity * gb_svm_entry_cost(p->shape);
    return 1 / (1 / (double)problems + values / (STEPS_WORK * p->card.multiprocessors));
}

/* Dense rows that do not suit halves are unscaled, and their free rows may be few or all. SMO finds
 * out at little cost. */
gb_svm_stage gb_svm_first_stage(const gb_svm_policy *p, size_t problems) {
    bool double_is_slow = !p->card.fast_double && p->in_halves && p->shape.mean_row > WIDE_ROWS;
    bool pays = (sharers(p, problems) <= FEW_PROBLEMS && (p->in_halves || p->shape.sparse)) ||
                double_is_slow;
    return pays && can_descend(p) ? GB_SVM_IN_DESCENT : GB_SVM_IN_SMO;
}

/* When to stop ------------------------------------------------------------------------------- */

enum {
    SMO_STEPS = 20000000, /* twice LIBSVM's limit, as is the next */
    SMO_STEPS_PER_ROW = 200,
    SMO_ROUND_COST = 100, /* what a round takes besides its steps, in steps */
    DESCENT_STEPS = 20000,
    DESCENT_STEPS_PER_ROW = 4, /* of the largest working set */
    DESCENT_ROUND_COST = 20,
};

static bool gap_is_lost(const gb_svm_policy *p) {
    return !isfinite(gb_svm_gap(p)) || gb_svm_gap(p) <= p->error_bound;
}

static bool smo_is_spent(const gb_svm_policy *p) {
    return p->smo_steps + SMO_ROUND_COST * p->smo_rounds >=
           gb_max(SMO_STEPS, SMO_STEPS_PER_ROW * p->rows);
}

static bool descent_is_spent(const gb_svm_policy *p) {
    return p->descent_steps + DESCENT_ROUND_COST * p->descent_rounds >
           DESCENT_STEPS + DESCENT_STEPS_PER_ROW * p->largest_set;
}

gb_svm_stage gb_svm_next_stage(const gb_svm_policy *p, size_t in_smo) {
    if (gb_svm_is_solved(p) || gap_is_lost(p) || smo_is_spent(p))
        return GB_SVM_ENDED;
    size_t free_rows = p->summary.free_rows;
    bool outgrown = free_rows > MANY_FREE_ROWS ||
                    (free_rows > p->smo_capacity / 4 * 3 && sharers(p, in_smo) <= FEW_STRAGGLERS);
    bool is_sent_back = p->descents > 0 && p->smo_rounds == 0;
    return outgrown && !is_sent_back && can_descend(p) && !descent_is_spent(p) ? GB_SVM_IN_DESCENT
                                                                               : GB_SVM_IN_SMO;
}

/* Rounds ------------------------------------------------------------------------------------- */

enum {
    FIRST_SET = 4096,                /* a step of the descent on fewer rows is hardly quicker */
    WHOLE_FIRST_SET = 4 * FIRST_SET, /* in double, their matrix costs two updates from that set */
    ROUND_STEPS = 500,               /* after these, an early working set is out of date */
    PLAIN_STEPS = 32,                /* deflation cannot do much better than this */
};

static const double SMO_MARGIN = 0.3, DESCENT_MARGIN = 0.03;
/* Newcomers for each free row or support vector. Without halves a round costs more than its steps
 * do, so there should be few. */
static const double GROWTH = 0.7, COSTLY_GROWTH = 2, BOUNDED_GROWTH = 0.25;
/* What a round leaves of the gap: the less, the longer its working set stays up to date. Rounds
 * with few free rows are quick, and rounds without halves costly. */
static const double SMO_REDUCTION = 0.15, SETTLED_SMO_REDUCTION = 0.01, WHOLE_SET_REDUCTION = 1e-4;
static const double DESCENT_REDUCTION = 0.15, QUICK_REDUCTION = 0.28, COSTLY_REDUCTION = 0.05;
/* A round that would end within this many tolerances is the last. It aims a little inside the
 * tolerance, the more so where it steers by halves. */
static const double NEARLY_LAST = 3, SMO_LAST_SHARE = 0.95, DESCENT_LAST_SHARE = 0.7;
/* In kernel values of the descent: setting deflation up, and a step's barriers and reductions. */
static const double DEFLATION_COST = 1.8e9, STEP_COST = 1e7;

/* The descent's set grows from a sample: most rows never become support vectors, and a rough
 * solution on a few rows already tells which. */
gb_svm_choice gb_svm_choose(const gb_svm_policy *p) {
    bool takes_all = !p->in_halves && p->rows <= WHOLE_FIRST_SET;
    if (p->stage == GB_SVM_IN_DESCENT)
        return (gb_svm_choice){.capacity = (uint32_t)p->descent_capacity,
                               .newcomers = takes_all ? WHOLE_FIRST_SET : FIRST_SET,
                               .per_free_row = (float)(p->in_halves ? GROWTH : COSTLY_GROWTH),
                               .per_support_vector = (float)BOUNDED_GROWTH,
                               .margin = (float)DESCENT_MARGIN};
    return (gb_svm_choice){.capacity = (uint32_t)p->smo_capacity,
                           .newcomers = (uint32_t)p->smo_capacity,
                           .margin = p->rows <= p->smo_capacity ? INFINITY : (float)SMO_MARGIN};
}

/* Whether the working set has room for every row that violates its condition or nearly does. */
static bool is_settled(const gb_svm_policy *p) {
    size_t room = p->stage == GB_SVM_IN_SMO
                      ? p->smo_capacity
                      : gb_min(p->summary.free_rows + FIRST_SET, p->descent_capacity);
    return p->summary.set_rows < room;
}

static double reduction(const gb_svm_policy *p) {
    if (p->stage == GB_SVM_IN_DESCENT && p->in_halves)
        return is_settled(p) || p->summary.free_rows > FIRST_SET ? DESCENT_REDUCTION
                                                                 : QUICK_REDUCTION;
    /* In regression each coefficient keeps to one side of zero for a round, so no set is whole. */
    if (p->summary.set_rows == p->rows && p->epsilon == 0)
        return WHOLE_SET_REDUCTION;
    if (p->stage == GB_SVM_IN_DESCENT)
        return COSTLY_REDUCTION;
    return is_settled(p) ? SETTLED_SMO_REDUCTION : SMO_REDUCTION;
}

double gb_svm_inner_tolerance(const gb_svm_policy *p) {
    double reduced = reduction(p) * gb_svm_gap(p);
    double last =
        p->stage == GB_SVM_IN_DESCENT
            ? DESCENT_LAST_SHARE * p->tolerance
            : fmax(SMO_LAST_SHARE * (p->tolerance - 2 * p->error_bound), p->error_bound / 2);
    return reduced < NEARLY_LAST * p->tolerance ? last : fmax(reduced, last);
}

/* Small enough that a violation carries a row ten times across its bounds. */
double gb_svm_ridge(const gb_svm_policy *p) {
    return gb_svm_inner_tolerance(p) / (10 * p->largest_bound);
}

/* A new round loses the momentum, so they lengthen as the problem proves hard. */
uint32_t gb_svm_round_steps(const gb_svm_policy *p) {
    return (uint32_t)gb_max(ROUND_STEPS, p->descent_steps / 4);
}

/* Deflation begins once plain steps have cost as much as it does. */
uint32_t gb_svm_plain_steps(const gb_svm_policy *p) {
    double rows = p->summary.set_rows;
    return p->deflates ? 0
                       : PLAIN_STEPS + (uint32_t)(DEFLATION_COST / (rows * rows / 2 + STEP_COST));
}

/* The gradient's accuracy -------------------------------------------------------------------- */

static const double DOTS_SHARE = 0.05;  /* of the tolerance, for the error bound of dot products */
static const double PROOF_SHARE = 0.9;  /* of the tolerance: a smaller gap only awaits its proof */
static const double SCREEN_SHARE = 0.5; /* of the targets: a wider screen lets most rows in */
static const double SCREEN_COST = 1e7;  /* in kernel values */
static const double ROUGH_SIGNAL = 10;  /* what a gap must be of the noise, for halves to show it */
/* The gap sees the worst row's noise, which is some times the usual one. */
static const double WORST_NOISE = 4;

gb_svm_arithmetic gb_svm_double_for(const gb_svm_policy *p, double change_sum) {
    double allowed = DOTS_SHARE * p->tolerance - p->anchor_error_bound;
    return gb_svm_choose_double(p->kernel, p->shape, allowed / change_sum);
}

/* Every error counts as pulling the same way. */
static double error_bound_in(const gb_svm_policy *p, gb_svm_arithmetic arithmetic) {
    double sum = p->summary.change_sum;
    return p->anchor_error_bound +
           (sum > 0 ? sum * gb_svm_kernel_error(arithmetic, p->kernel, p->shape) : 0);
}

void gb_svm_note_update(gb_svm_policy *p, gb_svm_accuracy accuracy, gb_svm_arithmetic arithmetic) {
    p->accuracy = accuracy;
    p->error_bound = error_bound_in(p, arithmetic);
    if (accuracy == GB_SVM_ANCHORED) {
        p->anchor_error_bound = p->error_bound;
        p->noise_factor = WORST_NOISE;
    }
}

/* Roundings are independent, so they add up as the changes' Euclidean norm. */
static double noise_in(const gb_svm_policy *p, gb_svm_arithmetic arithmetic) {
    return p->summary.change_norm * gb_svm_kernel_noise(arithmetic, p->kernel, p->shape);
}

static bool screen_is_too_wide(const gb_svm_policy *p) {
    return error_bound_in(p, GB_SVM_SPLIT) > SCREEN_SHARE * p->largest_target;
}

static bool screening_pays(const gb_svm_policy *p) {
    return !screen_is_too_wide(p) && (double)p->rows * p->summary.changed_rows > SCREEN_COST;
}

gb_svm_accuracy gb_svm_accuracy_after_round(const gb_svm_policy *p, double inner_tolerance) {
    if (!p->in_halves)
        return GB_SVM_ANCHORED;
    bool rough = inner_tolerance > fmax(p->tolerance, ROUGH_SIGNAL * noise_in(p, GB_SVM_HALF));
    if (rough)
        return GB_SVM_ROUGH;
    /* Where the proof will need an anchor, an early one leaves only small changes to update. */
    return is_settled(p) && screen_is_too_wide(p) ? GB_SVM_ANCHORED : GB_SVM_FINE;
}

/* A round that gains nothing suggests more noise than was estimated; less so if it ran out of
 * steps, which hard problems do in any case. */
void gb_svm_note_round(gb_svm_policy *p, double gap_before, bool reached) {
    p->descent_rounds++;
    if (p->accuracy == GB_SVM_FINE && gb_svm_gap(p) > gap_before / 2)
        p->noise_factor = reached ? WORST_NOISE * p->noise_factor
                                  : fmax(p->noise_factor, WORST_NOISE * WORST_NOISE);
}

/* Conjugate gradients that need more steps than there are free rows have met a nearly singular
 * matrix. They then also spread the solution over more support vectors than it needs. */
static bool is_nearly_singular(const gb_svm_policy *p, uint64_t steps) {
    size_t free_rows = p->summary.free_rows;
    return free_rows > 0 && free_rows <= NEWTON_FREE_ROWS && steps > 2 * free_rows + EASY_STEPS;
}

static bool should_restart(const gb_svm_policy *p) {
    if (p->smo_rounds > 0)
        return false;
    return p->low_rank || (p->summary.support_vectors <= FEW_SUPPORT_VECTORS &&
                           is_nearly_singular(p, p->descent_steps));
}

static bool should_give_up(const gb_svm_policy *p) {
    return !isfinite(gb_svm_gap(p)) || descent_is_spent(p) || p->low_rank ||
           is_nearly_singular(p, p->last_steps);
}

/* The descent steers by rounded kernel values, so it solves a slightly wrong problem. That is
 * harmless as long as each round starts from a better gradient: this is iterative refinement. */
gb_svm_action gb_svm_next_action(const gb_svm_policy *p) {
    if (should_restart(p))
        return GB_SVM_RESTART;
    if (gb_svm_is_solved(p))
        return GB_SVM_HAND_OVER;
    bool awaits_proof = gb_svm_gap(p) <= PROOF_SHARE * p->tolerance;
    if (should_give_up(p) && !awaits_proof)
        return p->accuracy == GB_SVM_ANCHORED ? GB_SVM_HAND_OVER : GB_SVM_ANCHOR;
    switch (p->accuracy) {
    case GB_SVM_ROUGH:
        return awaits_proof || gb_svm_gap(p) <= noise_in(p, GB_SVM_HALF) ? GB_SVM_REFINE
                                                                         : GB_SVM_ROUND;
    case GB_SVM_FINE:
        if (awaits_proof)
            return screening_pays(p) ? GB_SVM_SCREEN : GB_SVM_ANCHOR;
        return gb_svm_inner_tolerance(p) <= p->noise_factor * noise_in(p, GB_SVM_SPLIT)
                   ? GB_SVM_ANCHOR
                   : GB_SVM_ROUND;
    case GB_SVM_SCREENED:
        return GB_SVM_ANCHOR;
    default:
        return awaits_proof || gap_is_lost(p) ? GB_SVM_HAND_OVER : GB_SVM_ROUND;
    }
}
