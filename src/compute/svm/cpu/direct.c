/* Distances straight from the rows as they lie in memory. For a few rows that is quicker than first
 * packing them for the vector routines, and nothing cancels. */
#include "compute/svm/cpu/kernel.h"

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
    for (size_t half = CHAINS / 2; features >= CHAINS && half > 0; half /= 2)
        for (size_t chain = 0; chain < half; chain++)
            sums[chain] += sums[chain + half];
    return total + sums[0];
}

GB_VECTOR_CLONES static double dense_distance(const void *a, const void *b, gb_precision precision,
                                              size_t features) {
    return precision == GB_F64 ? sum_squares(a, b, GB_F64, features)
                               : sum_squares(a, b, GB_F32, features);
}

static double sparse_distance(const gb_rows *a, size_t a_row, const gb_rows *b, size_t b_row) {
    size_t i = a->starts[a_row], a_end = a->starts[a_row + 1];
    size_t j = b->starts[b_row], b_end = b->starts[b_row + 1];
    double total = 0;
    while (i < a_end || j < b_end) {
        uint32_t a_column = i < a_end ? a->columns[i] : UINT32_MAX;
        uint32_t b_column = j < b_end ? b->columns[j] : UINT32_MAX;
        double difference = a_column <= b_column ? gb_element(a->values, a->precision, i++) : 0;
        difference -= b_column <= a_column ? gb_element(b->values, b->precision, j++) : 0;
        total += difference * difference;
    }
    return total;
}

double gb_svm_squared_distance(const gb_rows *a, size_t a_row, const gb_rows *b, size_t b_row) {
    return a->starts ? sparse_distance(a, a_row, b, b_row)
                     : dense_distance(svm_row_values(a, a_row), svm_row_values(b, b_row),
                                      a->precision, a->features);
}
