/* The kernel function, for both back ends: what it is in double, and which short cuts it allows.
 * Each back end computes tiles of it in its own way. */
#ifndef GB_SVM_KERNEL_H
#define GB_SVM_KERNEL_H

#include "gpubench.h"

#include <math.h>

#ifdef __CUDACC__
#define GB_SVM_ANYWHERE __host__ __device__
#else
#define GB_SVM_ANYWHERE
#endif

/* By the number that follows LIBSVM's -t, which is at most 3. */
static inline gb_svm_kernel_type gb_svm_kernel_numbered(unsigned number) {
    const gb_svm_kernel_type types[] = {GB_SVM_LINEAR, GB_SVM_POLYNOMIAL, GB_SVM_RBF,
                                        GB_SVM_SIGMOID};
    return types[number];
}

/* Whether K depends on |a - b| alone. Rows may then be centred, K(x, x) is 1, and 0 <= K <= 1. */
GB_SVM_ANYWHERE static inline bool gb_svm_kernel_is_radial(gb_svm_kernel kernel) {
    return kernel.type == GB_SVM_RBF;
}

/* Whether every kernel matrix is positive semidefinite, so that the dual is concave. */
GB_SVM_ANYWHERE static inline bool gb_svm_kernel_is_definite(gb_svm_kernel kernel) {
    return kernel.type != GB_SVM_SIGMOID && (kernel.type != GB_SVM_POLYNOMIAL || kernel.coef0 >= 0);
}

/* K(a, b), from a.b, a.a and b.b. */
GB_SVM_ANYWHERE static inline double gb_svm_kernel_value(gb_svm_kernel kernel, double dot,
                                                         double a_squared, double b_squared) {
    switch (kernel.type) {
    case GB_SVM_LINEAR:
        return dot;
    case GB_SVM_POLYNOMIAL:
        return pow(kernel.gamma * dot + kernel.coef0, (double)kernel.degree);
    case GB_SVM_SIGMOID:
        return tanh(kernel.gamma * dot + kernel.coef0);
    default:
        return exp(-kernel.gamma * fmax(a_squared + b_squared - 2 * dot, 0.0));
    }
}

/* K(x, x), from x.x. */
GB_SVM_ANYWHERE static inline double gb_svm_kernel_diagonal(gb_svm_kernel kernel, double squared) {
    return gb_svm_kernel_is_radial(kernel) ? 1
                                           : gb_svm_kernel_value(kernel, squared, squared, squared);
}

#endif
