/* Kernel values straight from the rows as they lie in memory. For a few rows that is quicker than
 * first packing them for the vector routines, and nothing cancels. */
#include "compute/svm/cpu/direct.h"

#include "compute/svm/cpu/kernel.h"

/* Independent sums, so that the loop is not one chain of additions. */
enum { CHAINS = 16 };

typedef enum { SQUARED_DIFFERENCE, PRODUCT } term_kind;

static inline double term(term_kind kind, double a, double b) {
    return kind == PRODUCT ? a * b : (a - b) * (a - b);
}

static inline __attribute__((always_inline)) double
sum_terms(term_kind kind, const void *a, const void *b, gb_precision precision, size_t features) {
    double sums[CHAINS] = {0}, total = 0;
    size_t i = 0;
    for (; i + CHAINS <= features; i += CHAINS)
#pragma omp simd
        for (size_t chain = 0; chain < CHAINS; chain++)
            sums[chain] += term(kind, gb_element(a, precision, i + chain),
                                gb_element(b, precision, i + chain));
    for (; i < features; i++)
        total += term(kind, gb_element(a, precision, i), gb_element(b, precision, i));
    for (size_t half = CHAINS / 2; features >= CHAINS && half > 0; half /= 2)
        for (size_t chain = 0; chain < half; chain++)
            sums[chain] += sums[chain + half];
    return total + sums[0];
}

GB_VECTOR_CLONES static double dense_sum(term_kind kind, const void *a, const void *b,
                                         gb_precision precision, size_t features) {
    if (kind == PRODUCT)
        return precision == GB_F64 ? sum_terms(PRODUCT, a, b, GB_F64, features)
                                   : sum_terms(PRODUCT, a, b, GB_F32, features);
    return precision == GB_F64 ? sum_terms(SQUARED_DIFFERENCE, a, b, GB_F64, features)
                               : sum_terms(SQUARED_DIFFERENCE, a, b, GB_F32, features);
}

static double sparse_sum(term_kind kind, const gb_rows *a, size_t a_row, const gb_rows *b,
                         size_t b_row) {
    size_t i = a->starts[a_row], a_end = a->starts[a_row + 1];
    size_t j = b->starts[b_row], b_end = b->starts[b_row + 1];
    double total = 0;
    while (i < a_end || j < b_end) {
        uint32_t a_column = i < a_end ? a->columns[i] : UINT32_MAX;
        uint32_t b_column = j < b_end ? b->columns[j] : UINT32_MAX;
        double left = a_column <= b_column ? gb_element(a->values, a->precision, i++) : 0;
        double right = b_column <= a_column ? gb_element(b->values, b->precision, j++) : 0;
        total += term(kind, left, right);
    }
    return total;
}

static double sum_over(term_kind kind, const gb_rows *a, size_t a_row, const gb_rows *b,
                       size_t b_row) {
    return a->starts ? sparse_sum(kind, a, a_row, b, b_row)
                     : dense_sum(kind, svm_row_values(a, a_row), svm_row_values(b, b_row),
                                 a->precision, a->features);
}

double gb_svm_squared_distance(const gb_rows *a, size_t a_row, const gb_rows *b, size_t b_row) {
    return sum_over(SQUARED_DIFFERENCE, a, a_row, b, b_row);
}

double gb_svm_squared_length(const gb_rows *rows, size_t row) {
    return sum_over(PRODUCT, rows, row, rows, row);
}

double gb_svm_kernel_between(gb_svm_kernel kernel, const gb_rows *a, size_t a_row, const gb_rows *b,
                             size_t b_row) {
    bool radial = gb_svm_kernel_is_radial(kernel);
    double sum = sum_over(radial ? SQUARED_DIFFERENCE : PRODUCT, a, a_row, b, b_row);
    if (!isfinite(sum))
        return NAN;
    return radial ? exp(-kernel.gamma * sum) : gb_svm_kernel_value(kernel, sum, 0, 0);
}
