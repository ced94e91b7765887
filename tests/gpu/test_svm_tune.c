#include "tests/support/testing.h"
#include "tests/support/tune_tests.h"

int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return svm_test_tuning("a grid search on the GPU", test_gpu);
}
