/* A way to lower the objective over the active set, one round at a time. */
#ifndef GB_SVM_CPU_METHOD_H
#define GB_SVM_CPU_METHOD_H

#include "compute/svm/cpu/active.h"

typedef struct {
    const char *name;
    uint64_t iterations_per_sample; /* iterations allowed for each sample */
    /* Opens the active set too, and keeps both within `memory` if it can. Close after a failure. */
    gb_status (*open)(void **state, svm_active *active, svm_dual *dual, const svm_kernel *kernel,
                      svm_allowance memory);
    void (*close)(void *state);
    /* Moves coefficients towards a gap of `inner_tolerance`, and updates the active gradients.
     * Gives the work done in kernel values read, whatever the cache held, or 0 if nothing moved. */
    gb_status (*round)(void *state, svm_extremes extremes, double inner_tolerance, size_t *work);
} svm_method;

extern const svm_method gb_svm_block_method, gb_svm_smo_method;

#endif
