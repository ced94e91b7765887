/* One problem being solved on the card. The host steers and holds the multipliers.
 *
 * Both tasks are one problem in the coefficients beta (y * alpha, or alpha - alpha*):
 *     minimise 1/2 beta'K beta - target'beta + epsilon |beta|,  sum(beta) = 0,  within bounds.
 * Its `slope`, target - K beta, says how much each coefficient wants to rise. */
#ifndef GB_SVM_CUDA_TRAINING_H
#define GB_SVM_CUDA_TRAINING_H

#include "compute/svm/cuda/posed.h"
#include "compute/svm/cuda/sums.h"

/* The optimality conditions hold when top <= bottom; top - bottom is LIBSVM's gap. */
typedef struct {
    double top;    /* the highest slope of a row that can rise */
    double bottom; /* the lowest of one that can fall */
    double level;  /* the mean slope of the free rows, or the middle without any: minus rho */
    size_t free_rows, support_vectors;
} gb_svm_standing;

/* A point whose slope is known in double. Later slopes are this one minus K (beta - anchor), so
 * the errors of cheaper arithmetic shrink with the distance from it. */
typedef struct {
    double *beta, *slope;
    double error;
} gb_svm_anchor;

/* beta - anchor, where it is not zero. */
typedef struct {
    size_t count;
    double sum, norm; /* of the magnitudes, and Euclidean */
    double *weights;  /* pinned, as are the rows */
    uint32_t *rows;
} gb_svm_changes;

typedef struct {
    size_t count;
    uint32_t *members;          /* places in the problem, the longest-serving first */
    uint32_t *rows;             /* the same as rows of the samples; pinned */
    gb_svm_variables variables; /* pinned */
} gb_svm_working_set;

/* One entry for each row. The flags are padded with zeros to whole groups. */
typedef struct {
    uint8_t *flags;
    int32_t *keys, *chosen_keys;
    uint32_t *places;
    uint32_t *table; /* two entries for each row */
} gb_svm_scratch;

typedef struct {
    double *centre, *partials, *weights;
    size_t partial_count;
    uint32_t *subset, *listed_rows;
    /* SMO's matrix lies over the rest, which only the descent uses. */
    double *matrix;
    void *packed_rows, *packed_list;
    gb_svm_descent_room descent;
} gb_svm_card_memory;

typedef struct {
    gb_cuda *cuda;
    const gb_svm_posed *problem;
    size_t count;
    const uint32_t *subset; /* on the host: the problem's rows in `rows.values`, or NULL */
    gb_svm_rows rows;       /* packed if the descent is to run */
    double reach;
    size_t smo_rows;

    gb_svm_variables all;
    gb_svm_arithmetic arithmetic; /* that gave all.slope */
    double error;                 /* the most that any slope is off */
    gb_svm_standing standing;
    gb_svm_anchor anchor;
    gb_svm_changes changes;
    gb_svm_working_set set;
    uint32_t *leaders; /* while `merged`: the first row that equals each row, label and all */
    bool merged;
    gb_svm_scratch scratch;
    uint64_t descent_steps, smo_steps;

    gb_svm_card_memory card;
    double *product; /* these four are pinned */
    gb_svm_finding *findings;
    uint64_t *hashes;
    gb_svm_progress *progress;
} gb_svm_training;

static inline double gb_svm_gap(const gb_svm_training *t) {
    return t->standing.top - t->standing.bottom;
}

static inline uint32_t gb_svm_sample_of(const gb_svm_training *t, size_t place) {
    return t->subset ? t->subset[place] : (uint32_t)place;
}

/* Some of the samples, named by an index that the card can read. */
static inline gb_svm_rows gb_svm_listed(const gb_svm_training *t, const uint32_t *index,
                                        size_t count) {
    gb_svm_rows rows = t->rows;
    rows.index = index;
    rows.count = count;
    rows.packed = t->card.packed_list;
    return rows;
}

static inline gb_svm_packing gb_svm_packing_as(const gb_svm_training *t, gb_svm_role role) {
    return (gb_svm_packing){.centre = t->card.centre, .gamma = t->problem->gamma, .role = role};
}

/* memory.c: chooses the methods that fit the budget, reserves memory, and sends the samples. */
gb_status gb_svm_set_up(gb_svm_training *t);

/* slope.c */
void gb_svm_assess(gb_svm_training *t);
void gb_svm_list_changes(gb_svm_training *t);
/* The usual error of a slope, were the listed changes applied in this arithmetic. */
double gb_svm_noise(const gb_svm_training *t, gb_svm_arithmetic arithmetic);
/* Applies the listed changes to the slopes of all rows, and assesses them. */
gb_status gb_svm_update_slopes(gb_svm_training *t, gb_svm_arithmetic arithmetic);

/* duplicates.c */
void gb_svm_merge_duplicates(gb_svm_training *t);
void gb_svm_part_duplicates(gb_svm_training *t);

/* working_set.c */
/* Lists the places whose scratch flags have bit number `bit` set, and gives their count. */
size_t gb_svm_list_flagged(const gb_svm_training *t, int bit, uint32_t *places);
/* Keeps free rows, and adds the `newcomers` worst violators, within `capacity`. Rows that satisfy
 * their condition by more than `margin` gaps stay out. */
void gb_svm_choose_set(gb_svm_training *t, size_t capacity, size_t newcomers, double margin);
/* Takes the working set's coefficients back, and restores their sum. */
void gb_svm_accept_set(gb_svm_training *t);

/* rounds.c: GB_OK also when the tolerance was not reached, which gb_svm_is_solved() tells. */
gb_status gb_svm_descend(gb_svm_training *t);
gb_status gb_svm_finish_by_smo(gb_svm_training *t);

static inline bool gb_svm_is_solved(const gb_svm_training *t) {
    return gb_svm_gap(t) + 2 * t->error <= t->problem->tolerance;
}

#endif
