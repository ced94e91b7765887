/* Kernel values between sparse rows and a scattered panel: see dictionary.h. */
#ifndef GB_SVM_CPU_SPARSE_H
#define GB_SVM_CPU_SPARSE_H

#include "compute/svm/cpu/simd/rbf.h"

/* Gives the row's halved squared norm and, unless `panel` is NULL, its products with the panel. The
 * two are summed alike, so that equal samples get a kernel value of exactly 1. */
INLINE vector multiply_row(gb_precision precision, svm_sparse_row row, const svm_scattered *panel,
                           vector products[TILE_VECTORS]) {
    vector norm = {0};
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) products[v] = (vector){0};
    for (size_t begin = 0; begin < row.count; begin += RUN) {
        vector sums[TILE_VECTORS] = {0}, squares = {0};
        for (size_t k = begin; k < gb_min(begin + RUN, row.count); k++) {
            vector value = splat((real)gb_element(row.values, precision, k));
            squares = multiply_add(value, value, squares);
            if (!panel)
                continue;
            const real *line =
                (const real *)panel->values + (size_t)panel->lines[row.numbers[k]] * WIDTH;
            UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
                sums[v] = multiply_add(value, load(line + v * LANES), sums[v]);
            }
        }
        norm += squares;
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) products[v] += sums[v];
    }
    return norm * (real)0.5;
}

ROUTINE double half_norm(gb_precision precision, svm_sparse_row row) {
    vector unused[TILE_VECTORS];
    return multiply_row(precision, row, NULL, unused)[0];
}

ROUTINE __attribute__((nonnull)) void fill_scattered(const svm_metric *metric,
                                                     gb_precision precision,
                                                     const svm_sparse_row *rows, size_t count,
                                                     const svm_scattered *panel, void *const *out) {
    real scale = (real)(fmin(metric->gamma, DBL_MAX / 4) * 2 * M_LOG2E);
    const real *norms = (const real *)panel->values + (size_t)SVM_NORM_LINE * WIDTH;
    for (size_t r = 0; r < count; r++) {
        vector exponents[TILE_VECTORS];
        vector norm = precision == GB_F64 ? multiply_row(GB_F64, rows[r], panel, exponents)
                                          : multiply_row(GB_F32, rows[r], panel, exponents);
        if (metric->type != GB_SVM_RBF) {
            store_from_products(metric, out[r], exponents);
            continue;
        }
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
            exponents[v] = (exponents[v] - (norm + load(norms + v * LANES))) * scale;
        }
        store_powers_of_two(out[r], exponents);
    }
}

#endif
