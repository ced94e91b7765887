/* What a grid search must do, on either side. */
#ifndef TESTS_TUNE_TESTS_H
#define TESTS_TUNE_TESTS_H

#include "gpubench.h"

/* Returns the number that failed. `open` is test_cpu or test_gpu. */
int svm_test_tuning(const char *group, gb_device *(*open)(void));

#endif
