#include "tests/support/svm_properties.h"
#include "tests/support/testing.h"

int main(void) {
    return svm_test_properties("the GPU's solver", test_gpu, GB_SVM_FASTEST);
}
