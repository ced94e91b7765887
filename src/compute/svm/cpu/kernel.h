/* The RBF kernel over a set of samples: in which arithmetic, and spread over threads. */
#ifndef GB_SVM_CPU_KERNEL_H
#define GB_SVM_CPU_KERNEL_H

#include "compute/svm/cpu/cpu.h"
#include "compute/svm/cpu/simd/routines.h"

/* Some of a set's rows. Sample i is row subset[i], or row i without a subset. */
typedef struct {
    gb_samples samples;
    const uint32_t *subset;
    size_t count;
} svm_points;

typedef struct {
    const svm_routines *routines;
    svm_metric metric;
    int threads;
    double error; /* bounds the rounding error of one value */
    size_t cost;  /* of one value, in multiplications */
} svm_kernel;

/* The same kernel twice. `fast` is in double too where float would not do. */
typedef struct {
    svm_kernel fast, exact;
    double *centres;
} svm_kernels;

/* Refuses NaN and infinity; `what` names a sample in that message. */
gb_status gb_svm_kernels_open(svm_kernels *kernels, gb_svm_machine machine,
                              const svm_points *points, double gamma, const char *what);
void gb_svm_kernels_close(svm_kernels *kernels);
gb_status gb_svm_require_finite(const svm_points *points, int threads, const char *what);

/* Samples packed for the vector routines. */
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

/* Weighted sums of kernel values that are never stored: for each of `outputs` rows of weights,
 * out[point * out_stride + places[output]] += sum(weights[output][v] * kernel(v, point)). */
typedef struct {
    const svm_packed *vectors;
    const double *weights;
    size_t outputs, weight_stride;
    const size_t *places;
} svm_expansion;

gb_status gb_svm_evaluate(const svm_kernel *kernel, const svm_expansion *expansions, size_t count,
                          const svm_points *points, double *out, size_t out_stride);

static inline size_t svm_padded(size_t count) {
    return gb_divide_up(count, SVM_SCAN_STEP) * SVM_SCAN_STEP;
}

static inline size_t svm_real_size(const svm_kernel *kernel) {
    return gb_element_size(kernel->routines->precision);
}

static inline const void *svm_sample(const svm_points *points, size_t i) {
    size_t row = points->subset ? points->subset[i] : i;
    return (const char *)points->samples.values +
           row * points->samples.features * gb_element_size(points->samples.precision);
}

/* All threads or one: waking a team costs about as much as this many multiplications, and a team
 * that changes size is rebuilt. */
static inline int svm_team(int threads, size_t multiplications) {
    return multiplications < 800000 ? 1 : threads;
}

#endif
