/* The SVM's arithmetic done the plain way, in double and from direct differences. It shares no
 * code with the solvers, so that it can judge them. */
#ifndef BENCH_SVM_REFERENCE_H
#define BENCH_SVM_REFERENCE_H

#include "gpubench_workload.h"

static inline size_t svm_pair_count(size_t class_count) {
    return class_count * (class_count - 1) / 2;
}

/* sums[i] = the sum over j of coefficients[j] * K(vectors[j], rows[i]). `magnitudes`, which may be
 * NULL, get what each sum's rounding error is in proportion to. Both sets have one storage. */
gb_status svm_expected_sums(const gb_rows *vectors, const double *coefficients,
                            gb_svm_kernel kernel, const gb_rows *rows, double *sums,
                            double *magnitudes);

/* One solved problem, with sums[i] from svm_expected_sums() for each of its rows. */
typedef struct {
    const gb_svm_parameters *parameters;
    size_t count;
    const double *targets, *coefficients, *sums;
    const gb_svm_solution *solution;
} svm_answer;

/* Checks the bounds, the equality, the KKT gap, rho and the reported objective, and gives the gap
 * and the objective as recomputed. Only a failure goes to the outcome. */
bool svm_check_answer(const svm_answer *answer, gb_outcome *outcome, double *gap,
                      double *objective);

/* The decision values of a model on the host, each with its magnitude. */
typedef struct {
    size_t count;
    double *values, *magnitudes;
    gb_precision precision;
} svm_decisions;

/* `expected` needs svm_decisions_free() also after a failure. */
gb_status svm_expected_decisions(const gb_svm_contents *model, const gb_rows *rows,
                                 svm_decisions *expected);
void svm_decisions_free(svm_decisions *expected);
/* The most that value `index` may be off. */
double svm_decision_tolerance(const svm_decisions *expected, size_t index);
bool svm_check_decisions(const svm_decisions *expected, const double *values, gb_outcome *outcome);

#endif
