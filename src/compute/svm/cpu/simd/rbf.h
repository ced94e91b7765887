/* Kernel values, exp(-gamma |a - b|^2), at the speed of a matrix product.
 *
 * One kernel row reads every sample for a single multiplication, so memory sets its pace. A tile
 * of TILE_ROWS rows by three vectors of columns uses each load several times and keeps its sums in
 * registers, where the exponential finishes them: distances never reach memory. */
#ifndef GB_SVM_CPU_RBF_H
#define GB_SVM_CPU_RBF_H

#include "compute/svm/cpu/simd/vector.h"

#include <float.h>
#include <math.h>

enum {
    TILE_VECTORS = 3,
    WIDTH = TILE_VECTORS * LANES,
    TILE_ROWS = VECTOR_BYTES == 64 ? 8 : (LANES < 4 ? 2 : 4),
    /* Sums restart after this many features, so that rounding does not grow with their number. */
    RUN = 128
};

/* 2^x for x up to about 0. Results near the subnormal range, which is slow, and NaN give 0. */
INLINE vector power_of_two(vector x) {
    /* ln(2)^k / k! */
    static const double series[] = {
        1.0,
        0.6931471805599453,
        0.24022650695910072,
        0.05550410866482158,
        0.009618129107628477,
        0.0013333558146428443,
        0.0001540353039338161,
        1.5252733804059841e-05,
        1.321548679014431e-06,
        1.01780860092397e-07,
        7.054911620801123e-09,
        4.4455382718708116e-10,
        2.5678435993488206e-11,
    };
    enum { DEGREE = BY_PRECISION(7, 12), FRACTION_BITS = BY_PRECISION(23, 52) };
    /* Adding this rounds to an integer, and leaves it in the low bits. */
    const real shift = BY_PRECISION(0x1.8p23F, 0x1.8p52);
    vector shifted = x + shift;
    vector fraction = x - (shifted - shift);
    vector sum = splat((real)series[DEGREE]);
    UNROLLED for (int k = DEGREE - 1; k >= 0; k--) {
        sum = multiply_add(sum, fraction, splat((real)series[k]));
    }
    words in_range = (words)(x > BY_PRECISION(-80.0F, -800.0));
    return (vector)(((words)sum + ((words)shifted << FRACTION_BITS)) & in_range);
}

/* Sums in the order of a tile, so that equal samples get a kernel value of exactly 1. */
INLINE void append_norms(const svm_metric *metric, real *panel) {
    size_t features = metric->features;
    size_t run = metric->form == SVM_SPARSE_PRODUCTS ? features : RUN;
    for (size_t lane = 0; lane < WIDTH; lane += LANES) {
        vector total = {0};
        for (size_t begin = 0; begin < features; begin += run) {
            vector sum = {0};
            for (size_t k = begin; k < gb_min(begin + run, features); k++) {
                vector value = load(panel + k * WIDTH + lane);
                sum = multiply_add(value, value, sum);
            }
            total += sum;
        }
        store(panel + features * WIDTH + lane, total * (real)0.5);
    }
}

/* Shorter lists are padded with a feature that is zero, so that a tile has one loop. */
INLINE void index_nonzeros(size_t features, const real *panel, uint32_t *index) {
    uint32_t lengths[WIDTH], zero[WIDTH], longest = 0;
    for (size_t lane = 0; lane < WIDTH; lane++) {
        uint32_t length = 0, last_zero = 0;
        for (uint32_t offset = 0; offset < features * WIDTH; offset += WIDTH) {
            bool used = panel[offset + lane] != 0;
            index[(length + 1) * WIDTH + lane] = offset;
            length += used;
            last_zero = used ? last_zero : offset;
        }
        lengths[lane] = length;
        zero[lane] = last_zero;
        longest = length > longest ? length : longest;
    }
    for (size_t lane = 0; lane < WIDTH; lane++)
        for (size_t k = lengths[lane]; k < longest; k++)
            index[(k + 1) * WIDTH + lane] = zero[lane];
    index[0] = longest;
}

INLINE void transpose(const svm_metric *metric, gb_precision precision, const void *const *samples,
                      size_t count, real *panel) {
    for (size_t begin = 0; begin < metric->features; begin += RUN) {
        size_t end = gb_min(begin + RUN, metric->features);
        for (size_t lane = 0; lane < WIDTH; lane++) {
            const void *sample = samples[lane < count ? lane : 0];
            for (size_t k = begin; k < end; k++)
                panel[k * WIDTH + lane] =
                    (real)(gb_element(sample, precision, k) - metric->centre[k]);
        }
    }
}

ROUTINE void pack(const svm_metric *metric, gb_precision precision, const void *const *samples,
                  size_t count, svm_panel panel) {
    if (precision == GB_F64)
        transpose(metric, GB_F64, samples, count, panel.values);
    else
        transpose(metric, GB_F32, samples, count, panel.values);
    append_norms(metric, panel.values);
    if (panel.index)
        index_nonzeros(metric->features, panel.values, panel.index);
}

typedef struct {
    vector at[TILE_ROWS][TILE_VECTORS];
} tile;

#define EACH_IN_TILE(height)                                                                       \
    UNROLLED for (size_t r = 0; r < (height); r++)                                                 \
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)

INLINE void sum_dense(svm_form form, size_t height, const real *rows, const real *columns,
                      size_t begin, size_t end, tile *sums) {
    EACH_IN_TILE(height) sums->at[r][v] = (vector){0};
    _Pragma("GCC unroll 2") for (size_t k = begin; k < end; k++) {
        EACH_IN_TILE(height) {
            vector a = splat(rows[k * WIDTH + r]), b = load(columns + k * WIDTH + v * LANES);
            sums->at[r][v] = form == SVM_DIFFERENCES ? multiply_add(a - b, a - b, sums->at[r][v])
                                                     : multiply_add(a, b, sums->at[r][v]);
        }
    }
}

INLINE void sum_sparse(size_t height, const real *rows, const uint32_t *offsets, size_t length,
                       const real *columns, tile *sums) {
    EACH_IN_TILE(height) sums->at[r][v] = (vector){0};
    for (size_t k = 0; k < length; k++) {
        EACH_IN_TILE(height) {
            size_t offset = offsets[k * WIDTH + r];
            sums->at[r][v] = multiply_add(splat(rows[offset + r]),
                                          load(columns + offset + v * LANES), sums->at[r][v]);
        }
    }
}

/* `form` and `height` are constants wherever this is inlined. */
INLINE void fill_tile(svm_form form, size_t height, size_t features, real scale, svm_panel panel,
                      size_t first_row, const real *columns, real *const *out, size_t column) {
    const real *rows = (const real *)panel.values + first_row;
    tile sums;
    if (form == SVM_SPARSE_PRODUCTS) {
        sum_sparse(height, rows, panel.index + WIDTH + first_row, panel.index[0], columns, &sums);
    } else {
        sum_dense(form, height, rows, columns, 0, gb_min(RUN, features), &sums);
        for (size_t begin = RUN; begin < features; begin += RUN) {
            tile more;
            sum_dense(form, height, rows, columns, begin, gb_min(begin + RUN, features), &more);
            EACH_IN_TILE(height) sums.at[r][v] += more.at[r][v];
        }
    }
    size_t norms = features * WIDTH;
    EACH_IN_TILE(height) {
        vector sum = sums.at[r][v];
        if (form != SVM_DIFFERENCES)
            sum -= rows[norms + r] + load(columns + norms + v * LANES);
        store(out[r] + column + v * LANES, power_of_two(sum * scale));
    }
}

INLINE void fill_in_form(svm_form form, const svm_metric *metric, svm_panel rows, size_t count,
                         const real *columns, size_t panels, real *const *out, size_t column) {
    size_t features = metric->features;
    real scale = (real)fmin(metric->gamma * (form == SVM_DIFFERENCES ? 1 : 2) * M_LOG2E, DBL_MAX);
    scale = form == SVM_DIFFERENCES ? -scale : scale;
    for (; panels > 0; panels--, columns += (features + 1) * WIDTH, column += WIDTH) {
        size_t row = 0;
        for (; row + TILE_ROWS <= count; row += TILE_ROWS)
            fill_tile(form, TILE_ROWS, features, scale, rows, row, columns, out + row, column);
        for (; row < count; row++)
            fill_tile(form, 1, features, scale, rows, row, columns, out + row, column);
    }
}

ROUTINE void fill(const svm_metric *metric, svm_panel rows, size_t count, const void *columns,
                  size_t panels, void *const *out, size_t first_column) {
    real *to[WIDTH];
    for (size_t row = 0; row < count; row++)
        to[row] = out[row];
    if (metric->form == SVM_PRODUCTS)
        fill_in_form(SVM_PRODUCTS, metric, rows, count, columns, panels, to, first_column);
    else if (metric->form == SVM_SPARSE_PRODUCTS)
        fill_in_form(SVM_SPARSE_PRODUCTS, metric, rows, count, columns, panels, to, first_column);
    else
        fill_in_form(SVM_DIFFERENCES, metric, rows, count, columns, panels, to, first_column);
}

INLINE void accumulate_rows(size_t height, void *const *rows, const double *weights, size_t begin,
                            size_t end, double *sums) {
    const real *from[8];
    doubles factors[8];
    UNROLLED for (size_t r = 0; r < height; r++) {
        from[r] = rows[r];
        factors[r] = weights[r] - (doubles){0};
    }
    for (size_t column = begin; column < end; column += DOUBLE_LANES) {
        doubles sum = *(doubles *)(sums + column);
        UNROLLED for (size_t r = 0; r < height; r++) {
            sum += factors[r] * load_doubles(from[r] + column);
        }
        *(doubles *)(sums + column) = sum;
    }
}

ROUTINE void accumulate(void *const *rows, const double *weights, size_t count, size_t begin,
                        size_t end, double *sums) {
    size_t row = 0;
    for (; row + 8 <= count; row += 8)
        accumulate_rows(8, rows + row, weights + row, begin, end, sums);
    for (; row < count; row++)
        accumulate_rows(1, rows + row, weights + row, begin, end, sums);
}

#endif
