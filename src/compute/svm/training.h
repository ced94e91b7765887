/* The steps of training that the public calls share, after they have checked their arguments. */
#ifndef GB_SVM_TRAINING_H
#define GB_SVM_TRAINING_H

#include "compute/svm/classes.h"
#include "compute/svm/solver.h"

/* All the samples, on the host, with the bounds of these two labels. The targets are left unset. */
gb_svm_problem gb_svm_pose(const gb_svm_parameters *parameters, const gb_samples *samples,
                           double positive_label, double negative_label);

/* Solves it on the device and tells the observer. */
gb_status gb_svm_run(gb_device *device, const gb_svm_parameters *parameters,
                     const gb_svm_problem *problem, double *coefficients,
                     gb_svm_solution *solution);

/* Remembers the problems that stopped short, so that the others can still be solved. */
typedef struct {
    size_t problems, stopped_short;
    double largest_gap;
} gb_svm_shortfall;

/* GB_NOT_CONVERGED, naming the largest gap, if any problem stopped short. */
gb_status gb_svm_shortfall_status(const gb_svm_shortfall *shortfall, double tolerance);

/* Trains on the grouped rows: two classes or more, or one group for regression. Stopping short goes
 * to `shortfall`, not to the status. `model` needs gb_svm_model_free() also after a failure. */
gb_status gb_svm_fit(gb_device *device, const gb_svm_parameters *parameters,
                     const gb_samples *samples, const double *labels, const gb_svm_classes *classes,
                     gb_svm_shortfall *shortfall, gb_svm_model *model);

/* Copies the listed rows into a new array, to be released with free(). NULL without memory. */
void *gb_svm_gather(const gb_samples *samples, const uint32_t *rows, size_t count);

#endif
