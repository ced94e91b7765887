/* Seeded SVM problems. */
#ifndef TESTS_SVM_INPUTS_H
#define TESTS_SVM_INPUTS_H

#include "bench/support/svm_reference.h"

/* Overlapping normal clouds. A field left 0 takes the default in its comment. */
typedef struct {
    size_t rows, features;
    size_t classes;     /* 2, labelled +1 and -1; more are labelled 10, 20, ... */
    size_t rare_period; /* none; else only one row in so many is +1 */
    size_t distinct;    /* all; else later rows repeat the first so many, with their own labels */
    double spread;      /* 1: multiplies every feature */
    double growth;      /* 1: each feature is so many times as wide as the one before */
    double offset;      /* added to every feature */
    bool regression;    /* the labels are a noisy wave along the first feature */
    gb_precision precision;
    uint64_t seed;
} svm_recipe;

typedef struct {
    gb_samples samples;
    double *labels;
} svm_input;

svm_input svm_make_input(svm_recipe recipe);
void svm_input_free(svm_input *input);

/* The benchmark's reference, for dense samples and models. */
gb_status svm_reference_sums(const gb_samples *vectors, const double *coefficients, double gamma,
                             const gb_samples *rows, double *sums, double *magnitudes);
gb_status svm_reference_decisions(const gb_svm_model *model, const gb_samples *rows,
                                  svm_decisions *expected);

#endif
