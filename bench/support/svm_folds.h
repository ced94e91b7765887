/* Cross-validation at one point, done the plain way, to judge a grid search by. It draws its own
 * folds, and trusts a solution only after recomputing its optimality conditions. */
#ifndef BENCH_SVM_FOLDS_H
#define BENCH_SVM_FOLDS_H

#include "gpubench_workload.h"

/* The accuracy or the mean squared error, and how far it can move. */
typedef struct {
    double least, middle, most;
} svm_score_range;

/* On the folds of svm-train -v, if each decision value may be off by `margin`. A solution that is
 * wrong fails the outcome, and leaves the range NaN. */
gb_status svm_expected_score(gb_device *device, const gb_svm_parameters *parameters,
                             const gb_labelled_samples *set, size_t folds, double margin,
                             gb_outcome *outcome, svm_score_range *range);

#endif
