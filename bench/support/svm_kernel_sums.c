/* Kernel sums from direct differences. |a|^2 + |b|^2 - 2 a.b would be faster, but it cancels on
 * large features, which is one of the faults to be caught. Speed comes from the layout instead:
 * vectors are stored in panels, feature by feature, so that one instruction serves several. */
#include "bench/support/svm_reference.h"

#include "bench/support/svm_terms.h"

#include <omp.h>
#include <stdlib.h>

enum { LANES = 4, PANEL = 2 * LANES, TILE_ROWS = 4, BLOCK_ROWS = 32 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

#ifdef __x86_64__
#define WIDEST_INSTRUCTIONS __attribute__((target_clones("fma", "default")))
#else
#define WIDEST_INSTRUCTIONS
#endif

/* The vectors whose coefficient is not 0, padded to whole panels. */
typedef struct {
    size_t count, features;
    gb_svm_kernel kernel;
    double *values, *coefficients;
} panels;

static void pack(const gb_rows *vectors, const double *coefficients, panels *packed) {
    size_t features = packed->features, source = 0;
    for (size_t i = 0; i < packed->count * PANEL; i++, source++) {
        while (source < vectors->rows && coefficients[source] == 0)
            source++;
        bool padding = source >= vectors->rows;
        packed->coefficients[i] = padding ? 0 : coefficients[source];
        double *column = packed->values + i / PANEL * PANEL * features + i % PANEL;
        for (size_t k = 0; k < features; k++)
            column[k * PANEL] =
                padding ? 0
                        : gb_element(vectors->values, vectors->precision, source * features + k);
    }
}

/* Sums for one row against a panel. They are passed by value, which keeps them in registers even
 * under a sanitizer. */
typedef struct {
    lanes low, high;
} panel_sums;

#define INLINE static inline __attribute__((always_inline))

INLINE panel_sums add_feature(bool radial, panel_sums sums, panel_sums vectors, double value) {
    lanes low = vectors.low - value, high = vectors.high - value;
    return radial ? (panel_sums){sums.low + low * low, sums.high + high * high}
                  : (panel_sums){sums.low + vectors.low * value, sums.high + vectors.high * value};
}

INLINE void sum_tile(bool radial, const panel_sums *vectors, const double *rows, size_t features,
                     panel_sums out[TILE_ROWS]) {
    panel_sums a = {0}, b = {0}, c = {0}, d = {0};
    for (size_t k = 0; k < features; k++) {
        panel_sums column = vectors[k];
        a = add_feature(radial, a, column, rows[k]);
        b = add_feature(radial, b, column, rows[features + k]);
        c = add_feature(radial, c, column, rows[2 * features + k]);
        d = add_feature(radial, d, column, rows[3 * features + k]);
    }
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

WIDEST_INSTRUCTIONS static void add_tile(const panels *packed, size_t panel, const double *rows,
                                         svm_totals *terms) {
    const gb_svm_kernel kernel = packed->kernel;
    const panel_sums *vectors = (const panel_sums *)packed->values + panel * packed->features;
    const double *coefficients = packed->coefficients + panel * PANEL;
    union {
        panel_sums sums[TILE_ROWS];
        double inner[TILE_ROWS][PANEL];
    } tile;
    if (kernel.type == GB_SVM_RBF)
        sum_tile(true, vectors, rows, packed->features, tile.sums);
    else
        sum_tile(false, vectors, rows, packed->features, tile.sums);
    for (size_t row = 0; row < TILE_ROWS; row++) {
        svm_totals own = terms[row];
        for (size_t i = 0; i < PANEL; i++)
            own = svm_add_term(own, coefficients[i] * svm_plain_kernel(kernel, tile.inner[row][i]));
        terms[row] = own;
    }
}

static void sum_block(const panels *packed, const gb_rows *rows, size_t start, double *block,
                      double *sums, double *magnitudes) {
    size_t features = packed->features, count = gb_min(BLOCK_ROWS, rows->rows - start);
    for (size_t i = 0; i < BLOCK_ROWS * features; i++)
        block[i] = i < count * features
                       ? gb_element(rows->values, rows->precision, start * features + i)
                       : 0;
    svm_totals terms[BLOCK_ROWS] = {0};
    for (size_t panel = 0; panel < packed->count; panel++)
        for (size_t row = 0; row < count; row += TILE_ROWS)
            add_tile(packed, panel, block + row * features, terms + row);
    for (size_t row = 0; row < count; row++) {
        sums[start + row] = terms[row].sum;
        if (magnitudes)
            magnitudes[start + row] = svm_error_scale(terms[row]);
    }
}

gb_status svm_expected_sums(const gb_rows *vectors, const double *coefficients,
                            gb_svm_kernel kernel, const gb_rows *rows, double *sums,
                            double *magnitudes) {
    if (vectors->starts)
        return svm_sparse_sums(vectors, coefficients, kernel, rows, sums, magnitudes);
    size_t used = 0, features = vectors->features;
    for (size_t i = 0; i < vectors->rows; i++)
        used += coefficients[i] != 0;
    panels packed = {.count = gb_divide_up(used, PANEL), .features = features, .kernel = kernel};
    packed.values = gb_host_allocate(packed.count * PANEL * features, sizeof(double));
    packed.coefficients = gb_host_allocate(packed.count * PANEL, sizeof(double));
    size_t threads = gb_min((size_t)gb_usable_cores(), rows->rows / BLOCK_ROWS + 1);
    double *blocks = gb_host_allocate(threads * BLOCK_ROWS * features, sizeof(double));
    bool allocated = packed.values && packed.coefficients && blocks;
    if (allocated) {
        pack(vectors, coefficients, &packed);
#pragma omp parallel for num_threads(gb_team((int)threads)) schedule(dynamic)
        for (size_t start = 0; start < rows->rows; start += BLOCK_ROWS)
            sum_block(&packed, rows, start,
                      blocks + (size_t)omp_get_thread_num() * BLOCK_ROWS * features, sums,
                      magnitudes);
    }
    free(packed.values);
    free(packed.coefficients);
    free(blocks);
    return allocated ? GB_OK : GB_NO_MEMORY;
}
