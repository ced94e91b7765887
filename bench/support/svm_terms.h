/* What the reference's sums over dense and over sparse rows share. */
#ifndef BENCH_SVM_TERMS_H
#define BENCH_SVM_TERMS_H

#include "gpubench_workload.h"

#include <math.h>

/* Of one row's terms. */
typedef struct {
    double sum, absolute, squares;
} svm_totals;

/* `inner` is the squared distance for the RBF kernel, and the product for the others. */
static inline double svm_plain_kernel(gb_svm_kernel kernel, double inner) {
    /* Gamma 0 makes the RBF kernel 1, even where a distance overflows. */
    if (kernel.type == GB_SVM_RBF)
        return kernel.gamma == 0 ? 1 : exp(-kernel.gamma * inner);
    double base = kernel.gamma * inner + kernel.coef0;
    return kernel.type == GB_SVM_LINEAR    ? inner
           : kernel.type == GB_SVM_SIGMOID ? tanh(base)
                                           : pow(base, kernel.degree);
}

static inline svm_totals svm_add_term(svm_totals terms, double term) {
    return (svm_totals){terms.sum + term, terms.absolute + fabs(term), terms.squares + term * term};
}

/* Rounding errors of single terms add up like a random walk, and one that all terms share scales
 * with their sum. A small part of the worst case is left for errors that are neither. */
static inline double svm_error_scale(svm_totals terms) {
    return fmin(terms.absolute, 2 * sqrt(terms.squares) + fabs(terms.sum) + terms.absolute / 50);
}

/* svm_expected_sums() for sparse rows. */
gb_status svm_sparse_sums(const gb_rows *vectors, const double *coefficients, gb_svm_kernel kernel,
                          const gb_rows *rows, double *sums, double *magnitudes);

#endif
