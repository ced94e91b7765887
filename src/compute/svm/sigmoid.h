/* The arithmetic of probabilities: from a decision value to a pair's odds, and from those to every
 * class's. */
#ifndef GB_SVM_SIGMOID_H
#define GB_SVM_SIGMOID_H

#include "gpubench.h"

/* The first class's chance is 1 / (1 + exp(slope * value + offset)). */
typedef struct {
    double slope, offset;
} gb_svm_sigmoid;

/* From held-out decision values, of which the first `positives` are of the first class. */
gb_svm_sigmoid gb_svm_fit_sigmoid(const double *values, size_t count, size_t positives);

/* One row's chances from its decision values. `room` is for class_count (class_count + 1) numbers.
 */
void gb_svm_couple(const gb_svm_contents *model, const double *values, double *room,
                   double *chances);

#endif
