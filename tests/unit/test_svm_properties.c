#include "tests/support/svm_properties.h"
#include "tests/support/testing.h"

int main(void) {
    int failures = svm_test_properties("the CPU's fastest solver", test_cpu, GB_SVM_FASTEST);
    return failures + svm_test_properties("the CPU's SMO solver", test_cpu, GB_SVM_SMO);
}
