/* The variables that the solver is working on. The others rest at a bound: their residuals are not
 * kept up, and their doubts grow instead. */
#ifndef GB_SVM_CPU_ACTIVE_H
#define GB_SVM_CPU_ACTIVE_H

#include "compute/svm/cpu/cache.h"
#include "compute/svm/cpu/dual.h"

typedef struct {
    svm_dual *dual;
    const svm_kernel *kernel;
    size_t count;
    uint32_t *positions; /* of each sample, or SVM_NOWHERE */

    /* By position. The dual's residuals follow at svm_active_publish(). */
    uint32_t *samples;
    double *residuals, *rise, *fall;
    double *published; /* the coefficients at that time */

    svm_packed columns;
    svm_cache cache;

    /* Room for up to `batch` rows that are being fetched. */
    size_t batch;
    svm_packed missing;
    uint32_t *missing_samples;
    void **missing_rows;
    uint32_t *kept;
} svm_active;

/* Starts with every sample. The cache gets what the rest leaves of `bytes`. */
gb_status svm_active_open(svm_active *active, svm_dual *dual, const svm_kernel *kernel,
                          size_t batch, size_t bytes);
void svm_active_close(svm_active *active);

svm_extremes svm_active_extremes(const svm_active *active);
/* Sets a coefficient and leaves the residuals to the caller. */
void svm_active_move(svm_active *active, size_t position, double coefficient);
/* Gives kernel rows, at most the batch and the cache's capacity. They last until the next call. */
void svm_active_fetch(svm_active *active, const uint32_t *positions, size_t count, void **rows);

/* Brings the dual's residuals and doubts up to date. */
void svm_active_publish(svm_active *active);
/* How many variables have at most `margin` of slack. */
size_t svm_active_count_within(const svm_active *active, svm_extremes extremes, double margin);
/* Makes those the active set, with the dual's residuals; `wake` considers resting samples too. */
void svm_active_regroup(svm_active *active, svm_extremes extremes, double margin, bool wake);

#endif
