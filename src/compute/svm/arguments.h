/* What the SVM's public calls refuse, each with its cause. */
#ifndef GB_SVM_ARGUMENTS_H
#define GB_SVM_ARGUMENTS_H

#include "gpubench.h"

gb_status gb_svm_check_parameters(const gb_svm_parameters *parameters);

/* The shape alone, so the values may be on a card. `what` is "samples", "rows" and the like. */
gb_status gb_svm_check_shape(const gb_samples *samples, const char *what);
gb_status gb_svm_check_finite(const gb_samples *samples, const char *what);

/* Everything about a training call but the samples' values and the number of classes. */
gb_status gb_svm_check_training(const gb_device *device, const gb_svm_parameters *parameters,
                                const gb_samples *samples, const double *labels);

/* Everything about a prediction call but the arrays that may be on a card. */
gb_status gb_svm_check_prediction(const gb_device *device, const gb_svm_model *model,
                                  const gb_samples *rows, const double *output);

#endif
