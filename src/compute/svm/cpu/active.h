/* The variables that the solver is working on. The others are shrunk at a bound: their gradients
 * are not kept up, and their error bounds grow instead. */
#ifndef GB_SVM_CPU_ACTIVE_H
#define GB_SVM_CPU_ACTIVE_H

#include "compute/svm/cpu/cache.h"
#include "compute/svm/cpu/dual.h"

typedef struct {
    svm_dual *dual;
    const svm_kernel *kernel;
    bool rounds_every_step; /* the gradients, so that their errors have no useful bound */
    size_t count;
    size_t vectors, free_count; /* coefficients that are not 0, and that are at no bound either */
    uint64_t grouping;          /* goes up, from 1, whenever positions or gradients are replaced */
    uint32_t *positions;        /* of each sample, or SVM_NOWHERE */

    /* By position. The dual's gradients follow at gb_svm_active_publish(). */
    uint32_t *samples;
    double *coefficients, *gradients, *rise, *fall;
    double *published; /* the coefficients at that time */

    svm_packed columns;
    svm_cache cache;

    /* Room for up to `batch` rows that are being fetched. */
    size_t batch;
    svm_packed missing;
    uint32_t *missing_samples;
    void **missing_rows, **fetched;
    uint32_t *kept;
} svm_active;

/* Starts with every sample. The cache gets what the rest leaves of the allowance. */
gb_status gb_svm_active_open(svm_active *active, svm_dual *dual, const svm_kernel *kernel,
                             size_t batch, svm_allowance memory);
void gb_svm_active_close(svm_active *active);

svm_extremes gb_svm_active_extremes(const svm_active *active);
/* Sets a coefficient and leaves the gradients to the caller. */
void gb_svm_active_move(svm_active *active, size_t position, double coefficient);
/* Gives kernel rows, at most the batch and the cache's capacity. They last until the next call. */
void gb_svm_active_fetch(svm_active *active, const uint32_t *positions, size_t count, void **rows);
/* sums += weights * rows, for any number of rows. */
void gb_svm_active_add_rows(svm_active *active, const uint32_t *positions, const double *weights,
                            size_t count, double *sums);

/* Brings the dual's gradients and error bounds up to date. */
void gb_svm_active_publish(svm_active *active);
/* How many variables have slack. */
size_t gb_svm_active_count_idle(const svm_active *active, svm_extremes extremes);
/* Takes out the variables with slack. */
void gb_svm_active_shrink(svm_active *active, svm_extremes extremes);
/* Adds the shrunk samples without slack, and takes all gradients from the dual. */
void gb_svm_active_unshrink(svm_active *active, svm_extremes extremes);

static inline bool svm_active_is_free(const svm_active *active, size_t position) {
    return active->rise[position] == active->fall[position];
}

#endif
