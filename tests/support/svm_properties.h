/* What every SVM solver must do, on either side. */
#ifndef TESTS_SVM_PROPERTIES_H
#define TESTS_SVM_PROPERTIES_H

#include "tests/support/svm_inputs.h"

/* Solves, and checks the answer and its decision values. The objective is the recomputed one. */
gb_svm_solution svm_require_optimum(gb_device *side, svm_recipe recipe,
                                    gb_svm_parameters parameters);

void svm_require_decisions(gb_device *side, const gb_svm_model *model, const gb_samples *rows);

/* Runs the tests as one cmocka group and returns the number that failed. `open` is test_cpu or
 * test_gpu. */
int svm_test_properties(const char *group, gb_device *(*open)(void), gb_svm_solver chosen);

#endif
