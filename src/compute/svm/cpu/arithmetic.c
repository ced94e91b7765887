/* Chooses how kernel values are computed, from a look at the samples.
 *
 * Products lose accuracy in proportion to the spread, gamma * |sample - centre|^2, because terms of
 * that size cancel in the exponent. So samples are centred, and where the spread stays large the
 * kernel takes differences, or double. */
#include "base/status.h"
#include "compute/svm/cpu/kernel.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SURVEYED_ROWS = 256,
    FEATURES_PER_NON_ZERO = 4, /* from here on, a dense tile skips the zeros */
    ROUNDINGS = 8,             /* in one value, and as many again for each unit of spread */
    SAMPLE_ROUNDINGS = 4,      /* from a double sample's rounding to float, by the spread's root */
    /* In multiplications: an exponential, a non-zero in a dense tile and in a sparse row, and a
     * feature's part in a distance from the centre. */
    EXPONENTIAL_COST = 20,
    SKIPPING_COST = 2,
    SPARSE_COST = 3,
    MEASURING_COST = 16
};

static const double FLOAT_PRODUCT_SPREAD = 8;
static const double DOUBLE_PRODUCT_SPREAD = 256;
/* Past this, rounding a centred double sample to float moves it too far. */
static const double FLOAT_SAMPLE_SPREAD = 1e4;
/* Up to this spread, sparse products in double are right within a factor of two. A value that they
 * put below NEGLIGIBLE then needs no differences. */
static const double SCREENING_SPREAD = 1e13, NEGLIGIBLE = 1e-18;
/* Squared lengths and gamma stay this far inside float's range. */
static const double FLOAT_RANGE = 1e20;
/* Kernel values scale the coefficients, whose squares must stay within double's range. */
static const double KERNEL_RANGE = 1e100;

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

/* Gives the mean number of non-zeros in evenly spaced samples. Adds their mean to `centre`, which
 * is NULL for sparse rows. */
static size_t survey(const svm_points *points, double *centre) {
    const gb_rows *all = &points->rows;
    size_t rows = gb_min(points->count, SURVEYED_ROWS), nonzeros = 0;
    for (size_t i = 0; i < rows; i++) {
        size_t row = svm_row_of(points, i * points->count / rows);
        const void *sample = svm_row_values(all, row);
        nonzeros += centre ? 0 : svm_row_length(all, row);
        for (size_t k = 0; centre && k < all->features; k++) {
            double value = gb_element(sample, all->precision, k);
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

typedef struct {
    const svm_points *points;
    const double *centre;
    _Atomic double largest;
} measuring;

static void measure(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    measuring *job = untyped;
    const gb_rows *rows = &job->points->rows;
    double largest = 0;
    for (size_t i = begin; i < end; i++) {
        size_t row = svm_row_of(job->points, i), length = svm_row_length(rows, row);
        const void *sample = svm_row_values(rows, row);
        double distance = rows->precision == GB_F64
                              ? squared_distance(sample, GB_F64, length, job->centre)
                              : squared_distance(sample, GB_F32, length, job->centre);
        if (!(distance <= largest))
            largest = isnan(distance) ? INFINITY : distance;
    }
    double seen = job->largest;
    while (largest > seen && !atomic_compare_exchange_weak(&job->largest, &seen, largest))
        continue;
}

/* The largest squared distance from the centre, or from the origin if that is NULL. It may
 * overflow. */
static gb_status find_squared_radius(const svm_points *points, const double *centre,
                                     gb_worker *worker, double *squared_radius) {
    const gb_rows *rows = &points->rows;
    measuring job = {points, centre, 0};
    gb_share(worker, points->count,
             points->count * (gb_rows_size(rows) / rows->rows) * MEASURING_COST, measure, &job);
    *squared_radius = job.largest;
    for (size_t i = 0; isinf(*squared_radius) && i < points->count; i++) {
        size_t row = svm_row_of(points, i);
        for (size_t k = 0; k < svm_row_length(rows, row); k++)
            if (!isfinite(gb_element(svm_row_values(rows, row), rows->precision, k)))
                return gb_fail(GB_INVALID, "row %zu holds NaN or infinity", row + 1);
    }
    return GB_OK;
}

gb_status gb_svm_require_finite(const svm_points *points, gb_worker *worker) {
    double squared_radius;
    return find_squared_radius(points, NULL, worker, &squared_radius);
}

typedef struct {
    svm_machine machine;
    const svm_dictionary *dictionary;
    svm_metric products; /* the kernel if products will do */
    const double *origin;
    size_t nonzeros;
    double squared_radius, spread, wanted_error;
} outlook;

static bool products_will_do(const outlook *look, gb_precision precision) {
    if (precision != GB_F64)
        return look->spread <= FLOAT_PRODUCT_SPREAD;
    return look->spread <= DOUBLE_PRODUCT_SPREAD &&
           ROUNDINGS * look->spread * DBL_EPSILON / 2 <= look->wanted_error;
}

static svm_kernel choose(const outlook *look, gb_precision precision, gb_precision given) {
    svm_kernel kernel = {.routines = routines_for(look->machine.level, precision),
                         .metric = look->products,
                         .dictionary = look->dictionary,
                         .worker = look->machine.worker,
                         .cache_bytes = look->machine.cache_bytes};
    double roundings = ROUNDINGS;
    if (kernel.metric.type != GB_SVM_RBF || products_will_do(look, precision)) {
        roundings += ROUNDINGS * look->spread;
    } else {
        kernel.metric.form = SVM_DIFFERENCES;
        kernel.metric.negligible = look->spread <= SCREENING_SPREAD ? NEGLIGIBLE : 0;
        if (given == GB_F64 && precision != GB_F64)
            roundings += SAMPLE_ROUNDINGS * sqrt(look->spread);
        else
            kernel.metric.centre = look->origin;
    }
    kernel.error = roundings * (precision == GB_F64 ? DBL_EPSILON : FLT_EPSILON) / 2;
    kernel.cost = EXPONENTIAL_COST;
    if (look->dictionary)
        kernel.cost += EXPONENTIAL_COST + SPARSE_COST * look->nonzeros;
    else if (kernel.metric.form == SVM_SPARSE_PRODUCTS)
        kernel.cost += SKIPPING_COST * look->nonzeros;
    else
        kernel.cost += kernel.metric.features;
    return kernel;
}

static bool float_will_do(const outlook *look, gb_precision given) {
    if (look->squared_radius > FLOAT_RANGE || look->products.gamma > FLOAT_RANGE)
        return false;
    if (look->spread <= FLOAT_PRODUCT_SPREAD)
        return true;
    /* Sparse rows have differences in double only, and sparse products in double beat dense
     * differences in float. */
    if (look->dictionary || look->products.type != GB_SVM_RBF ||
        (look->products.form == SVM_SPARSE_PRODUCTS && look->spread <= DOUBLE_PRODUCT_SPREAD))
        return false;
    return given != GB_F64 || look->spread <= FLOAT_SAMPLE_SPREAD;
}

/* Brings a kernel of products within [-1, 1], where the solver's error bounds hold. Its spread is
 * how much it magnifies the relative error of a product. */
static gb_status normalise(outlook *look, gb_svm_kernel function, double *scale) {
    if (function.type == GB_SVM_LINEAR)
        function = (gb_svm_kernel){.type = GB_SVM_POLYNOMIAL, .degree = 1, .gamma = 1};
    svm_metric *metric = &look->products;
    double base = function.gamma * look->squared_radius + fabs(function.coef0);
    bool is_power = function.type == GB_SVM_POLYNOMIAL;
    base = is_power && base == 0 ? 1 : base;
    double largest = is_power ? pow(base, function.degree) : 1;
    if (!isfinite(base) || !(largest < KERNEL_RANGE))
        return gb_fail(GB_INVALID, "the kernel's values are out of range; scale the features");
    int exponent = 0;
    if (is_power)
        frexp(fmax(largest, 1 / KERNEL_RANGE), &exponent);
    metric->factor = ldexp(largest, -exponent);
    *scale = ldexp(1, exponent);
    metric->gamma = function.gamma / (is_power ? base : 1);
    metric->coef0 = function.coef0 / (is_power ? base : 1);
    metric->degree = function.degree;
    look->spread = is_power ? function.degree : base;
    return GB_OK;
}

gb_status gb_svm_kernels_open(svm_kernels *kernels, svm_machine machine, const svm_points *points,
                              const svm_dictionary *dictionary, gb_svm_kernel function,
                              double wanted_error) {
    size_t features = points->rows.features;
    outlook look = {.machine = machine, .dictionary = dictionary, .wanted_error = wanted_error};
    double *centre = kernels->centres = NULL;
    if (!dictionary) {
        centre = kernels->centres = gb_host_allocate(features + 1, 2 * sizeof(double));
        if (!centre)
            return GB_NO_MEMORY;
        memset(centre, 0, 2 * features * sizeof(double));
        look.origin = centre + features;
    }
    bool radial = gb_svm_kernel_is_radial(function);
    look.nonzeros = survey(points, centre);
    bool sparse = dictionary || (look.nonzeros * FEATURES_PER_NON_ZERO < features &&
                                 features < UINT32_MAX / SVM_WIDEST_PANEL - 1);
    look.products = (svm_metric){.features = features,
                                 .form = sparse ? SVM_SPARSE_PRODUCTS : SVM_PRODUCTS,
                                 .type = function.type,
                                 .gamma = function.gamma,
                                 .centre = sparse || !radial ? look.origin : centre};
    GB_TRY(find_squared_radius(points, look.products.centre, machine.worker, &look.squared_radius));
    look.spread =
        look.squared_radius < DBL_MAX / 4 ? function.gamma * look.squared_radius : INFINITY;
    kernels->scale = 1;
    if (!radial)
        GB_TRY(normalise(&look, function, &kernels->scale));
    /* Every kernel value is 1, even where a distance overflows. */
    if (radial && function.gamma == 0) {
        look.products.features = 0;
        look.products.form = SVM_PRODUCTS;
        look.spread = look.squared_radius = 0;
    }

    gb_precision given = points->rows.precision;
    kernels->exact = choose(&look, GB_F64, given);
    kernels->fast = float_will_do(&look, given) ? choose(&look, GB_F32, given) : kernels->exact;
    return GB_OK;
}

void gb_svm_kernels_unscale(svm_kernels *kernels) {
    kernels->exact.metric.factor *= kernels->scale;
    kernels->fast = kernels->scale == 1 ? kernels->fast : kernels->exact;
    kernels->scale = 1;
}

void gb_svm_kernels_close(svm_kernels *kernels) {
    free(kernels->centres);
    kernels->centres = NULL;
}
