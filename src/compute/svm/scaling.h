/* Mapping each feature's range to [-1, 1], as svm-scale does. */
#ifndef GB_SVM_SCALING_H
#define GB_SVM_SCALING_H

#include "gpubench.h"

/* The least and the greatest value in each column, among `count` rows that are listed, or the first
 * ones if `listed` is NULL. There must be one. */
void gb_svm_find_ranges(const gb_samples *samples, const uint32_t *listed, size_t count,
                        double *low, double *high);

/* Writes the scaled samples in their own precision, also in place. A column whose range is one
 * value becomes 0. */
void gb_svm_scale(const gb_samples *samples, const double *low, const double *high, void *scaled);

#endif
