#include "compute/svm/cpu/direct.h"

#include <math.h>

/* Independent sums, so that the loop is not one chain of additions. */
enum { CHAINS = 16 };

static inline __attribute__((always_inline)) double
sum_squares(const void *a, const void *b, gb_precision precision, size_t features) {
    double sums[CHAINS] = {0}, total = 0;
    size_t i = 0;
    for (; i + CHAINS <= features; i += CHAINS)
#pragma omp simd
        for (size_t chain = 0; chain < CHAINS; chain++) {
            double difference =
                gb_element(a, precision, i + chain) - gb_element(b, precision, i + chain);
            sums[chain] += difference * difference;
        }
    for (; i < features; i++) {
        double difference = gb_element(a, precision, i) - gb_element(b, precision, i);
        total += difference * difference;
    }
    for (size_t chain = 0; chain < CHAINS; chain++)
        total += sums[chain];
    return total;
}

GB_VECTOR_CLONES static double squared_distance(const void *a, const void *b,
                                                gb_precision precision, size_t features) {
    return precision == GB_F64 ? sum_squares(a, b, GB_F64, features)
                               : sum_squares(a, b, GB_F32, features);
}

bool gb_svm_direct_kernel(int threads, const svm_points *vectors, const svm_points *rows,
                          double gamma, double *kernel) {
    size_t features = rows->samples.features;
    bool finite = true;
    /* In double and unpacked, a feature costs about as much as eight of the packed routines'. */
#pragma omp parallel for reduction(&& : finite)                                                    \
    num_threads(svm_team(threads, 8 * features * vectors->count * rows->count))
    for (size_t vector = 0; vector < vectors->count; vector++)
        for (size_t row = 0; row < rows->count; row++) {
            double distance = squared_distance(svm_sample(vectors, vector), svm_sample(rows, row),
                                               rows->samples.precision, features);
            finite = finite && isfinite(distance);
            kernel[row * vectors->count + vector] = exp(-gamma * distance);
        }
    return finite;
}
