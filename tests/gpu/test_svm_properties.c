#include "tests/support/svm_properties.h"
#include "tests/support/testing.h"

int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return svm_test_properties("the GPU's solver", test_gpu, GB_SVM_FASTEST);
}
