#include "tests/support/testing.h"
#include "tests/support/tune_tests.h"

int main(void) {
    return svm_test_tuning("a grid search on the GPU", test_gpu);
}
