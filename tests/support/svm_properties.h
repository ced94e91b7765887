/* What every SVM solver must do, on either side. */
#ifndef TESTS_SVM_PROPERTIES_H
#define TESTS_SVM_PROPERTIES_H

#include "compute/gpubench.h"

/* Runs the tests as one cmocka group and returns the number that failed. `open` is test_cpu or
 * test_gpu. */
int svm_test_properties(const char *group, gb_device *(*open)(void), gb_svm_solver chosen);

#endif
