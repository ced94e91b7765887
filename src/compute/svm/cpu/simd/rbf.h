/* Kernel values, above all exp(-gamma |a - b|^2), at the speed of a matrix product.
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
INLINE void store_powers_of_two(real *to, const vector x[TILE_VECTORS]) {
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
    vector shifted[TILE_VECTORS], fraction[TILE_VECTORS], sum[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
        shifted[v] = x[v] + shift;
        fraction[v] = x[v] - (shifted[v] - shift);
        sum[v] = splat((real)series[DEGREE]);
    }
    UNROLLED for (int k = DEGREE - 1; k >= 0; k--) {
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
            sum[v] = multiply_add(sum[v], fraction[v], splat((real)series[k]));
        }
    }
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
        words in_range = (words)(x[v] > BY_PRECISION(-80.0F, -800.0));
        store(to + v * LANES,
              (vector)(((words)sum[v] + ((words)shifted[v] << FRACTION_BITS)) & in_range));
    }
}

/* From one exponential, which is right to a rounding of 1. */
INLINE void store_tanh(real *to, const vector x[TILE_VECTORS]) {
    const word sign = (word)1 << (REAL_BITS - 1);
    vector exponents[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
        exponents[v] = (vector)((words)x[v] | sign) * (real)(2 * M_LOG2E);
    }
    store_powers_of_two(to, exponents);
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
        vector small = load(to + v * LANES), size = (1 - small) / (1 + small);
        store(to + v * LANES, (vector)((words)size | ((words)x[v] & sign)));
    }
}

/* The kernels that are functions of the product alone. */
INLINE void store_from_products(const svm_metric *metric, real *to,
                                const vector products[TILE_VECTORS]) {
    vector base[TILE_VECTORS], power[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
        base[v] = multiply_add(products[v], splat((real)metric->gamma), splat((real)metric->coef0));
        power[v] = splat((real)metric->factor);
    }
    if (metric->type == GB_SVM_SIGMOID) {
        store_tanh(to, base);
        return;
    }
    for (unsigned left = metric->degree; left > 0; left /= 2) {
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
            if (left % 2)
                power[v] *= base[v];
            base[v] *= base[v];
        }
    }
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) store(to + v * LANES, power[v]);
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

/* Moves each sample's nonzeros to the top. Shorter lists are padded, so that a tile has one loop.
 */
INLINE void compress(size_t features, real *panel, uint32_t *index) {
    uint32_t lengths[WIDTH], longest = 0;
    for (size_t lane = 0; lane < WIDTH; lane++) {
        uint32_t length = 0;
        for (uint32_t offset = 0; offset < features * WIDTH; offset += WIDTH) {
            real value = panel[offset + lane];
            panel[length * WIDTH + lane] = value;
            index[(length + 1) * WIDTH + lane] = offset;
            length += value != 0;
        }
        lengths[lane] = length;
        longest = length > longest ? length : longest;
    }
    for (size_t lane = 0; lane < WIDTH; lane++) {
        for (size_t k = lengths[lane]; k < longest; k++) {
            panel[k * WIDTH + lane] = 0;
            index[(k + 1) * WIDTH + lane] = 0;
        }
    }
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
        compress(metric->features, panel.values, panel.index);
}

/* Sums for one panel of rows against one of columns. */
typedef vector square[WIDTH][TILE_VECTORS];

/* Adds `length` features to a tile. `form` and `height` are constants wherever this is inlined. */
INLINE void sum_tile(svm_form form, size_t height, const real *rows, const uint32_t *offsets,
                     const real *columns, size_t length, bool first, vector (*out)[TILE_VECTORS]) {
    vector sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (size_t r = 0; r < height; r++) {
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) sums[r][v] = (vector){0};
    }
    for (size_t k = 0; k < length * WIDTH; k += WIDTH) {
        vector b[TILE_VECTORS];
        UNROLLED for (size_t r = 0; r < height; r++) {
            size_t offset = form == SVM_SPARSE_PRODUCTS ? offsets[k + r] : k;
            vector a = splat(rows[k + r]);
            UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
                if (r == 0 || form != SVM_PRODUCTS)
                    b[v] = load(columns + offset + v * LANES);
                sums[r][v] = form == SVM_DIFFERENCES ? multiply_add(a - b[v], a - b[v], sums[r][v])
                                                     : multiply_add(a, b[v], sums[r][v]);
            }
            /* Every register is spoken for: loading the next row early would spill a sum. */
            __asm__ volatile("" ::: "memory");
        }
    }
    UNROLLED for (size_t r = 0; r < height; r++) {
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
            out[r][v] = first ? sums[r][v] : out[r][v] + sums[r][v];
        }
    }
}

INLINE void sum_square(svm_form form, size_t features, svm_panel panel, size_t count,
                       const real *columns, square sums) {
    bool sparse = form == SVM_SPARSE_PRODUCTS;
    size_t begin = 0;
    do {
        size_t length = sparse ? panel.index[0] : gb_min(RUN, features - begin), row = 0;
        const real *rows = (const real *)panel.values + begin * WIDTH;
        for (; row + TILE_ROWS <= count; row += TILE_ROWS)
            sum_tile(form, TILE_ROWS, rows + row, sparse ? panel.index + WIDTH + row : NULL,
                     columns + begin * WIDTH, length, begin == 0, sums + row);
        for (; row < count; row++)
            sum_tile(form, 1, rows + row, sparse ? panel.index + WIDTH + row : NULL,
                     columns + begin * WIDTH, length, begin == 0, sums + row);
        begin += RUN;
    } while (!sparse && begin < features);
}

/* Not inlined, so that the exponential's constants do not compete for registers. */
ROUTINE __attribute__((noinline)) void sum_in_form(const svm_metric *metric, svm_panel rows,
                                                   size_t count, const real *columns, square sums) {
    if (metric->form == SVM_PRODUCTS)
        sum_square(SVM_PRODUCTS, metric->features, rows, count, columns, sums);
    else if (metric->form == SVM_SPARSE_PRODUCTS)
        sum_square(SVM_SPARSE_PRODUCTS, metric->features, rows, count, columns, sums);
    else
        sum_square(SVM_DIFFERENCES, metric->features, rows, count, columns, sums);
}

ROUTINE void fill(const svm_metric *metric, svm_panel rows, size_t count, const void *columns,
                  size_t panels, void *const *out, size_t column) {
    bool products = metric->form != SVM_DIFFERENCES, radial = metric->type == GB_SVM_RBF;
    size_t norms = metric->features * WIDTH;
    real scale = (real)(fmin(metric->gamma, DBL_MAX / 4) * (products ? 2 : -1) * M_LOG2E);
    const real *panel = columns;
    square sums;
    for (; panels > 0; panels--, panel += norms + WIDTH, column += WIDTH) {
        sum_in_form(metric, rows, count, panel, sums);
        for (size_t r = 0; !radial && r < count; r++)
            store_from_products(metric, (real *)out[r] + column, sums[r]);
        for (size_t r = 0; radial && r < count; r++) {
            real *to = (real *)out[r] + column, norm = ((const real *)rows.values)[norms + r];
            vector exponents[TILE_VECTORS];
            UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++) {
                vector sum = sums[r][v];
                exponents[v] =
                    (products ? sum - (norm + load(panel + norms + v * LANES)) : sum) * scale;
                __builtin_prefetch(to + WIDTH + (v + 1) * LANES - 1, 1);
            }
            store_powers_of_two(to, exponents);
        }
    }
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

ROUTINE void sum_listed(const void *tile, const uint32_t *listed, const double *weights,
                        size_t count, double start, double *sums) {
    enum { PARTS = WIDTH / DOUBLE_LANES };
    doubles totals[PARTS];
    UNROLLED for (size_t p = 0; p < PARTS; p++) totals[p] = start - (doubles){0};
    for (size_t i = 0; i < count; i++) {
        const real *row = (const real *)tile + (size_t)listed[i] * WIDTH;
        UNROLLED for (size_t p = 0; p < PARTS; p++) {
            totals[p] += weights[i] * load_doubles(row + p * DOUBLE_LANES);
        }
    }
    UNROLLED for (size_t p = 0; p < PARTS; p++) * (doubles *)(sums + p * DOUBLE_LANES) = totals[p];
}

#endif
