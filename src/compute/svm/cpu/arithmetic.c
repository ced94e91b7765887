/* Chooses how kernel values are computed, from a look at the samples.
 *
 * Products lose accuracy in proportion to the spread, gamma * |sample - centre|^2, because terms of
 * that size cancel in the exponent. So samples are centred, and where the spread stays large the
 * kernel takes differences, or double. */
#include "base/status.h"
#include "compute/svm/cpu/kernel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SURVEYED_ROWS = 256 };

static const double FLOAT_PRODUCT_SPREAD = 8;
static const double DOUBLE_PRODUCT_SPREAD = 256;
/* Past this, rounding a centred double sample to float moves it too far. */
static const double FLOAT_SAMPLE_SPREAD = 1e4;
/* Squared lengths and gamma stay this far inside float's range. */
static const double FLOAT_RANGE = 1e20;

static const svm_routines *routines_for(gb_vector_level level, gb_precision precision) {
    bool wide = precision == GB_F64;
#ifdef __x86_64__
    if (level == GB_VECTOR_AVX512)
        return wide ? &gb_svm_avx512_f64 : &gb_svm_avx512_f32;
    if (level == GB_VECTOR_AVX2)
        return wide ? &gb_svm_avx2_f64 : &gb_svm_avx2_f32;
#endif
    (void)level;
    return wide ? &gb_svm_base_f64 : &gb_svm_base_f32;
}

/* Adds the mean of evenly spaced samples to `centre`, and gives their mean number of nonzeros. */
static size_t survey(const svm_points *points, double *centre) {
    size_t rows = gb_min(points->count, SURVEYED_ROWS), nonzeros = 0;
    for (size_t i = 0; i < rows; i++) {
        const void *sample = svm_sample(points, i * points->count / rows);
        for (size_t k = 0; k < points->samples.features; k++) {
            double value = gb_element(sample, points->samples.precision, k);
            centre[k] += value * (1.0 / (double)rows);
            nonzeros += value != 0;
        }
    }
    return gb_divide_up(nonzeros, gb_max(rows, 1));
}

static inline double squared_distance(const void *sample, gb_precision precision, size_t features,
                                      const double *centre) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (size_t k = 0; k < features; k++) {
        double difference = gb_element(sample, precision, k) - (centre ? centre[k] : 0);
        sum += difference * difference;
    }
    return sum;
}

/* The largest squared distance from the centre; infinite if a value is not finite, too. */
static double reach(const svm_points *points, const double *centre, int threads) {
    size_t features = points->samples.features;
    double largest = 0;
#pragma omp parallel for num_threads(svm_team(threads, points->count *features * 16))              \
    reduction(max                                                                                  \
              : largest)
    for (size_t i = 0; i < points->count; i++) {
        const void *sample = svm_sample(points, i);
        double distance = points->samples.precision == GB_F64
                              ? squared_distance(sample, GB_F64, features, centre)
                              : squared_distance(sample, GB_F32, features, centre);
        if (!(distance <= largest))
            largest = isnan(distance) ? INFINITY : distance;
    }
    return largest;
}

static gb_status name_bad_value(const svm_points *points, const char *what) {
    for (size_t i = 0; i < points->count; i++) {
        for (size_t k = 0; k < points->samples.features; k++) {
            double value = gb_element(svm_sample(points, i), points->samples.precision, k);
            if (!isfinite(value))
                return gb_fail(GB_INVALID,
                               "feature %zu of %s %zu is %s: NaN and infinity are not allowed",
                               k + 1, what, (points->subset ? points->subset[i] : i) + 1,
                               isnan(value) ? "NaN" : "infinite");
        }
    }
    return GB_OK;
}

gb_status gb_svm_require_finite(const svm_points *points, int threads, const char *what) {
    return isfinite(reach(points, NULL, threads)) ? GB_OK : name_bad_value(points, what);
}

typedef struct {
    gb_svm_machine machine;
    svm_metric products; /* the kernel if products will do */
    const double *origin;
    size_t nonzeros;
    double spread;
} outlook;

static svm_kernel choose(const outlook *look, gb_precision precision, gb_precision given) {
    svm_kernel kernel = {.routines = routines_for(look->machine.level, precision),
                         .metric = look->products,
                         .threads = look->machine.threads};
    double roundings = 8;
    if (look->spread <= (precision == GB_F64 ? DOUBLE_PRODUCT_SPREAD : FLOAT_PRODUCT_SPREAD)) {
        roundings += 8 * look->spread;
    } else {
        kernel.metric.form = SVM_DIFFERENCES;
        if (given == GB_F64 && precision != GB_F64)
            roundings += 4 * sqrt(look->spread);
        else
            kernel.metric.centre = look->origin;
    }
    kernel.error = roundings * (precision == GB_F64 ? DBL_EPSILON : FLT_EPSILON) / 2;
    kernel.cost = 20 + (kernel.metric.form == SVM_SPARSE_PRODUCTS ? 2 * look->nonzeros
                                                                  : kernel.metric.features);
    return kernel;
}

static bool float_will_do(const outlook *look, double farthest, gb_precision given) {
    if (farthest > FLOAT_RANGE || look->products.gamma > FLOAT_RANGE)
        return false;
    if (look->spread <= FLOAT_PRODUCT_SPREAD)
        return true;
    /* Sparse products in double beat dense differences in float. */
    if (look->products.form == SVM_SPARSE_PRODUCTS && look->spread <= DOUBLE_PRODUCT_SPREAD)
        return false;
    return given != GB_F64 || look->spread <= FLOAT_SAMPLE_SPREAD;
}

gb_status gb_svm_kernels_open(svm_kernels *kernels, gb_svm_machine machine,
                              const svm_points *points, double gamma, const char *what) {
    size_t features = points->samples.features;
    double *centres = kernels->centres = gb_host_allocate(features + 1, 2 * sizeof(double));
    if (!centres)
        return GB_NO_MEMORY;
    memset(centres, 0, 2 * features * sizeof(double));

    outlook look = {.machine = machine, .origin = centres + features};
    look.nonzeros = survey(points, centres);
    bool sparse = look.nonzeros * 4 < features && features < UINT32_MAX / SVM_WIDEST_PANEL - 1;
    look.products = (svm_metric){.features = features,
                                 .form = sparse ? SVM_SPARSE_PRODUCTS : SVM_PRODUCTS,
                                 .gamma = gamma,
                                 .centre = sparse ? look.origin : centres};
    double farthest = reach(points, look.products.centre, machine.threads);
    if (!isfinite(farthest))
        GB_TRY(name_bad_value(points, what));
    look.spread = farthest < DBL_MAX / 4 ? gamma * farthest : INFINITY;
    /* Every kernel value is 1, even where a distance overflows. */
    if (gamma == 0) {
        look.products.features = 0;
        look.products.form = SVM_PRODUCTS;
        look.spread = farthest = 0;
    }

    gb_precision given = points->samples.precision;
    kernels->exact = choose(&look, GB_F64, given);
    kernels->fast =
        float_will_do(&look, farthest, given) ? choose(&look, GB_F32, given) : kernels->exact;
    return GB_OK;
}

void gb_svm_kernels_close(svm_kernels *kernels) {
    free(kernels->centres);
}
