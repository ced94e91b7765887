/* The kernel over a set of samples: in which arithmetic, and its tiles, spread over threads. No
 * result depends on how the work is cut up, so none depends on the thread count. */
#ifndef GB_SVM_CPU_KERNEL_H
#define GB_SVM_CPU_KERNEL_H

#include "compute/svm/cpu/dictionary.h"
#include "compute/svm/cpu/direct.h"
#include "compute/svm/cpu/machine.h"

/* Some of a set's rows. Sample i is row subset[i], or row i without a subset. */
typedef struct {
    gb_rows rows;
    const uint32_t *subset;
    size_t count;
} svm_points;

typedef struct {
    const svm_routines *routines;
    svm_metric metric;
    const svm_dictionary *dictionary; /* of the samples, if they are stored sparse */
    gb_worker *worker;
    size_t cache_bytes; /* the machine's */
    double error;       /* bounds the rounding error of one value */
    size_t cost;        /* of one value, in multiplications */
} svm_kernel;

/* The same kernel twice. `fast` is in double too where float would not do. */
typedef struct {
    svm_kernel fast, exact;
    double *centres;
    double scale; /* a power of two that the values have been divided by, to lie within [-1, 1] */
} svm_kernels;

/* arithmetic.c. Both refuse NaN and infinity. `dictionary` is NULL for dense rows. The exact
 * kernel takes differences if products could be off by more than `wanted_error`. */
gb_status gb_svm_kernels_open(svm_kernels *kernels, svm_machine machine, const svm_points *points,
                              const svm_dictionary *dictionary, gb_svm_kernel function,
                              double wanted_error);
/* For prediction: the values themselves, whatever their size. */
void gb_svm_kernels_unscale(svm_kernels *kernels);
void gb_svm_kernels_close(svm_kernels *kernels);
gb_status gb_svm_require_finite(const svm_points *points, gb_worker *worker);

/* Samples packed for the vector routines. Sparse ones are only listed, in `index`. */
typedef struct {
    char *values;
    uint32_t *index;
    size_t count;
} svm_packed;

typedef enum { SVM_AS_COLUMNS, SVM_AS_ROWS } svm_role;

size_t gb_svm_packed_bytes(const svm_kernel *kernel, size_t capacity);
gb_status gb_svm_packed_open(svm_packed *packed, const svm_kernel *kernel, size_t capacity,
                             svm_role role);
void gb_svm_packed_close(svm_packed *packed);
/* Packs the samples chosen[first...], or those from `first` on if `chosen` is NULL. */
void gb_svm_pack_panels(const svm_kernel *kernel, const svm_points *points, const uint32_t *chosen,
                        size_t first, size_t count, svm_packed *packed);

/* Writes out[row][column] for the columns from about `first_column` on, and their padding. */
void gb_svm_fill(const svm_kernel *kernel, const svm_packed *rows, const svm_packed *columns,
                 size_t first_column, void *const *out);

/* sums[column] += weights[row] * rows[row][column], padding included. */
void gb_svm_accumulate(const svm_kernel *kernel, void *const *rows, const double *weights,
                       size_t count, size_t columns, double *sums);

/* A few points that stay in a core's cache while the kernel's own samples stream past them. */
typedef struct {
    const svm_kernel *kernel;
    const svm_points *points;
    size_t first, count;
    char *packed; /* dense: room for gb_svm_packed_bytes() of them */
    const svm_scattered *scattered;
} svm_strip;

/* The most points to take at a time, out of `count`, to get at least `strips` where possible. */
size_t gb_svm_strip_length(const svm_kernel *kernel, size_t count, size_t strips);
/* A sparse strip lasts until that worker loads another. */
void gb_svm_strip_load(svm_strip *strip, const gb_worker *worker);
/* Writes out[vector][point] for one panel of `vectors`, and gives the number of vectors in it. */
size_t gb_svm_strip_fill(const svm_strip *strip, const svm_packed *vectors, size_t panel,
                         void *const *out);

/* sparse.c: those two for sparse rows. */
void gb_svm_scatter(svm_strip *strip, const gb_worker *worker);
void gb_svm_fill_scattered(const svm_strip *strip, const uint32_t *rows, size_t count,
                           void *const *out);

/* expansion.c: sums[point] += sum(weights[v] * kernel(v, point)), with no kernel value stored. */
gb_status gb_svm_evaluate(const svm_kernel *kernel, const svm_packed *vectors,
                          const double *weights, const svm_points *points, double *sums);

static inline size_t svm_padded(size_t count) {
    return gb_divide_up(count, SVM_SCAN_STEP) * SVM_SCAN_STEP;
}

static inline size_t svm_panel_count(const svm_kernel *kernel, size_t samples) {
    return gb_divide_up(samples, kernel->routines->width);
}

static inline size_t svm_real_size(const svm_kernel *kernel) {
    return gb_element_size(kernel->routines->precision);
}

static inline size_t svm_row_of(const svm_points *points, size_t i) {
    return points->subset ? points->subset[i] : i;
}

static inline const void *svm_row_values(const gb_rows *rows, size_t row) {
    return (const char *)rows->values + gb_rows_start(rows, row) * gb_element_size(rows->precision);
}

static inline size_t svm_row_length(const gb_rows *rows, size_t row) {
    return gb_rows_start(rows, row + 1) - gb_rows_start(rows, row);
}

#endif
