/* Whether the CPU would finish an SVM's work before a GPU could start and do it. The answer follows
 * from the data and the thread count, never from a clock, so that a command gives the same model
 * every time. */
#ifndef CLI_SVM_SIDE_H
#define CLI_SVM_SIDE_H

#include "gpubench.h"

/* `trainings` is 1, or more with cross-validation. May train on a sample of the rows. */
bool svm_cpu_trains_first(const gb_rows *rows, const double *labels,
                          const gb_svm_parameters *parameters, gb_svm_kernel kernel,
                          double trainings, int threads);
bool svm_cpu_predicts_first(const gb_svm_contents *model, const gb_rows *rows, int threads);

#endif
