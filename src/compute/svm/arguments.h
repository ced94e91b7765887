/* What the SVM's public calls refuse, each with its cause. */
#ifndef GB_SVM_ARGUMENTS_H
#define GB_SVM_ARGUMENTS_H

#include "gpubench.h"

gb_status gb_svm_check_parameters(const gb_svm_parameters *parameters);

gb_status gb_svm_check_solver(const gb_device *device, gb_svm_solver solver);
gb_status gb_svm_check_kernel(gb_svm_kernel kernel);

/* These two leave out the values, which the back ends check as they read them. `what` is "samples",
 * "rows" and the like. */
gb_status gb_svm_check_rows(const gb_rows *rows, gb_location where, const char *what);
gb_status gb_svm_check_samples(const gb_rows *samples, gb_location where);

gb_status gb_svm_check_finite(const gb_rows *rows, const char *what);

/* Passes on a back end's status. If it refused NaN or infinity in these rows, names the place. */
gb_status gb_svm_name_non_finite(gb_status status, gb_location where, const gb_rows *rows,
                                 const char *what);

/* The parameters and the labels of a training call on `rows` samples. */
gb_status gb_svm_check_training(const gb_device *device, const gb_svm_parameters *parameters,
                                const double *labels, size_t rows);
/* These two leave out the kernel. */
gb_status gb_svm_check_problem(const gb_svm_problem *problem, size_t rows);
gb_status gb_svm_check_model(const gb_svm_contents *model, gb_location where);

#endif
