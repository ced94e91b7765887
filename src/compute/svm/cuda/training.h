/* A wave: the problems of a batch that are on the card together. policy.h tells the method. */
#ifndef GB_SVM_CUDA_TRAINING_H
#define GB_SVM_CUDA_TRAINING_H

#include "base/threads.h"
#include "compute/svm/cuda/duplicates.h"
#include "compute/svm/cuda/rows.h"

typedef struct {
    const gb_svm_problem *problem;
    gb_svm_policy policy;
    gb_svm_distinct distinct; /* pinned */
    gb_svm_dual *dual;        /* pinned */
} gb_svm_run;

/* What the problems of one round of SMO are launched with, one of each for each. */
typedef struct {
    gb_svm_dual *duals; /* pinned, as are the next two */
    gb_svm_sums *updates;
    gb_svm_matrix *matrices;
    gb_svm_sums *card_updates;
    gb_svm_matrix *card_matrices;
    gb_svm_run **runs;
} gb_svm_lineup;

typedef struct {
    gb_cuda *cuda;
    gb_svm_card card;
    gb_svm_rows data;
    const double *lengths; /* of those rows */
    gb_svm_shape shape;

    gb_svm_run *runs;
    size_t count, rows, most_rows; /* the last two in all problems, and in the largest */
    gb_svm_lineup lineup;

    /* The shares of the memory budget. The matrices' is SIZE_MAX until someone needs to know. */
    size_t packed_bytes, matrix_budget;
    double *partials;
    gb_svm_descent_room room;
    gb_svm_progress *progress; /* these two are pinned */
    gb_svm_spectrum *spectrum;
} gb_svm_wave;

/* Some of the data set's rows, named by an index on the card. */
static inline gb_svm_rows gb_svm_listed(const gb_svm_wave *wave, const uint32_t *index,
                                        size_t count) {
    gb_svm_rows rows = wave->data;
    rows.index = index;
    rows.count = count;
    return rows;
}

/* The sums that bring the gradient of all rows from `base` up to date with the listed changes. */
static inline gb_svm_sums gb_svm_update_of(const gb_svm_wave *wave, const gb_svm_run *run,
                                           const double *base) {
    const gb_svm_dual *dual = run->dual;
    return (gb_svm_sums){.rows = gb_svm_listed(wave, dual->rows, dual->count),
                         .columns =
                             gb_svm_listed(wave, dual->changed_rows, dual->summary->changed_rows),
                         .kernel = run->policy.kernel,
                         .weights = dual->changes,
                         .weight_strides = {.stride = 1},
                         .value_strides = {.stride = 1},
                         .base = base,
                         .values = dual->all.gradient};
}

/* The threads for a pass of the host over all of the problems' rows. */
static inline int gb_svm_wave_team(const gb_svm_wave *wave) {
    enum { THREADED_ROWS = 1 << 16 };
    return gb_team(wave->count > 1 && wave->rows >= THREADED_ROWS ? wave->cuda->threads : 1);
}

/* wave.c */
/* Takes as many of the problems as the card and the budget hold, at least one, and lays them out.
 * `leaders` is for gb_svm_merge_duplicates(). */
gb_status gb_svm_fill_wave(gb_svm_wave *wave, const gb_svm_batch *rest, const uint32_t *leaders);
/* Whether the budget allows the matrices' buffer to be this large. */
gb_status gb_svm_matrices_fit(gb_svm_wave *wave, size_t bytes, bool *fit);

/* smo_rounds.c */
/* Puts the runs at their start, with its gradient, their summary and their first working set. */
gb_status gb_svm_begin(gb_svm_wave *wave, gb_svm_run *runs, size_t count);
/* Assesses a run, and chooses its working set. */
gb_status gb_svm_select(gb_svm_wave *wave, gb_svm_run *run, gb_svm_choice choice);
/* One round for every run in SMO. */
gb_status gb_svm_smo_round(gb_svm_wave *wave);

/* descent_rounds.c: leaves the run solved, or in SMO with a working set. */
gb_status gb_svm_descend(gb_svm_wave *wave, gb_svm_run *run);

#endif
