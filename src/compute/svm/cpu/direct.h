/* Decision values straight from the model as it lies in memory. For a few rows that is quicker than
 * first packing the support vectors for the vector routines. */
#ifndef GB_SVM_CPU_DIRECT_H
#define GB_SVM_CPU_DIRECT_H

#include "compute/svm/cpu/kernel.h"

/* Packing gains little from threads, and costs about as much as two rows do on one. */
static inline size_t svm_few_rows(int threads) {
    return (size_t)threads + 1;
}

/* kernel[row * vectors + vector], from differences in double. False if a distance is not finite,
 * which leaves the case to the routines that can refuse or rescale it. */
bool gb_svm_direct_kernel(int threads, const svm_points *vectors, const svm_points *rows,
                          double gamma, double *kernel);

#endif
