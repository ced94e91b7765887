/* Kernel sums from direct differences. |a|^2 + |b|^2 - 2 a.b would be faster, but it cancels on
 * large features, which is one of the faults to be caught. Speed comes from the layout instead:
 * vectors are stored in panels, feature by feature, so that one instruction serves several. */
#include "bench/support/svm_reference.h"

#include "bench/support/svm_terms.h"

#include <omp.h>
#include <stdlib.h>

enum { LANES = 4, PANEL = 2 * LANES, TILE_ROWS = 4, BLOCK_ROWS = 32 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));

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

WIDEST_INSTRUCTIONS static void add_tile(const panels *packed, size_t panel, const double *rows,
                                         svm_totals *terms) {
    size_t features = packed->features;
    const lanes *vectors = (const lanes *)(packed->values + panel * PANEL * features);
    lanes sums[TILE_ROWS][2] = {0};
    bool radial = packed->kernel.type == GB_SVM_RBF;
    for (size_t k = 0; !radial && k < features; k++)
        for (size_t row = 0; row < TILE_ROWS; row++)
            for (size_t half = 0; half < 2; half++)
                sums[row][half] += vectors[2 * k + half] * rows[row * features + k];
    for (size_t k = 0; radial && k < features; k++)
        for (size_t row = 0; row < TILE_ROWS; row++)
            for (size_t half = 0; half < 2; half++) {
                lanes difference = vectors[2 * k + half] - rows[row * features + k];
                sums[row][half] += difference * difference;
            }
    double inner[TILE_ROWS][PANEL];
    __builtin_memcpy(inner, sums, sizeof inner);
    for (size_t row = 0; row < TILE_ROWS; row++)
        for (size_t i = 0; i < PANEL; i++)
            svm_add_term(&terms[row], packed->coefficients[panel * PANEL + i], &packed->kernel,
                         inner[row][i]);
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
