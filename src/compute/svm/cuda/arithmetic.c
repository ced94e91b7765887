#include "compute/svm/cuda/arithmetic.h"

#include <float.h>

enum {
    FEW_FEATURES = 8,         /* up to here the exponential outweighs the distance */
    EXPONENTIAL_COST = 64,    /* in multiply-adds, with the rest of a tile's fixed work */
    LIST_COST = 4,            /* the same for each list of weights */
    SPARSE_COST = 4,          /* a stored value of a sparse row, against a dense one */
    USUAL_PARTIALS = 1 << 21, /* 16 MiB, which stay in a large card's L2 */
    GROUPS_IN_FLIGHT = 8,     /* on one multiprocessor */
    WAVES = 8, /* of blocks; the last, which leaves some of the card idle, then costs little */
};

/* Beyond this, rounding to half displaces a row by a fair part of the kernel's width. */
static const double LARGEST_HALF_EXPONENT = 2048;
static const double HALF_ROUNDING = 2e-4; /* the usual relative error */

/* Of one kernel value in a prediction. */
static const double FLOAT_ERROR = 1e-5, DOUBLE_ERROR = 1e-12;

/* Kernel values scale the coefficients, whose squares must stay within double's range. */
static const double KERNEL_RANGE = 1e100;

/* Bounds gamma a.b + coef0. */
static double largest_argument(gb_svm_kernel kernel, gb_svm_shape shape) {
    return kernel.gamma * shape.squared_length + fabs(kernel.coef0);
}

double gb_svm_normalise(gb_svm_kernel *kernel, gb_svm_shape shape) {
    if (gb_svm_kernel_is_radial(*kernel))
        return 1;
    if (kernel->type == GB_SVM_LINEAR)
        *kernel = (gb_svm_kernel){.type = GB_SVM_POLYNOMIAL, .degree = 1, .gamma = 1};
    double base = largest_argument(*kernel, shape), degree = kernel->degree;
    if (!isfinite(base))
        return 0;
    if (kernel->type == GB_SVM_SIGMOID || base == 0 || degree == 0)
        return 1;
    double exponent = ceil(degree * log2(base));
    if (fabs(exponent) > log2(KERNEL_RANGE))
        return 0;
    /* The whole part of the root is exact, so only its fraction is rounded. */
    double whole = floor(exponent / degree);
    double factor = ldexp(exp2((whole * degree - exponent) / degree), -(int)whole);
    kernel->gamma *= factor;
    kernel->coef0 *= factor;
    return ldexp(1, (int)exponent);
}

/* K(a, b) = 2^(a.b - |a|^2/2 - |b|^2/2) on scaled rows, and this bounds those terms. */
static double largest_exponent(gb_svm_kernel kernel, gb_svm_shape shape) {
    return isinf(shape.squared_radius) ? INFINITY
                                       : 2 * M_LOG2E * kernel.gamma * shape.squared_radius;
}

/* Beyond these, a squared distance that matters can leave float's range, and a norm double's. */
static bool is_moderate(gb_svm_kernel kernel) {
    return kernel.gamma > 1e-30 && kernel.gamma < 1e30;
}

bool gb_svm_suits_halves(gb_svm_kernel kernel, gb_svm_shape shape) {
    return !shape.sparse && gb_svm_kernel_is_radial(kernel) &&
           largest_exponent(kernel, shape) <= LARGEST_HALF_EXPONENT;
}

/* A power magnifies its base's relative error by the degree, and tanh passes on the absolute one.
 */
static double error_of_products(gb_svm_kernel kernel, gb_svm_shape shape) {
    double spread = kernel.type == GB_SVM_SIGMOID ? largest_argument(kernel, shape) : kernel.degree;
    return DBL_EPSILON * (((double)shape.longest_row / 2 + 4) * spread + 4);
}

/* A dot product is rounded once for each of its instructions, and a few times besides. The rest is
 * for the exponential and the sums. */
double gb_svm_kernel_error(gb_svm_arithmetic arithmetic, gb_svm_kernel kernel, gb_svm_shape shape) {
    if (!gb_svm_kernel_is_radial(kernel))
        return error_of_products(kernel, shape);
    double rounding = M_LN2 * largest_exponent(kernel, shape);
    switch (arithmetic) {
    case GB_SVM_HALF:
        return INFINITY;
    case GB_SVM_SPLIT:
        return FLT_EPSILON *
               (((double)gb_divide_up(shape.longest_row, GB_SVM_STRIP) + 4) * rounding + 8);
    case GB_SVM_DOUBLE_DOTS:
        return DBL_EPSILON * (((double)shape.longest_row + 4) * rounding + 1);
    default:
        return arithmetic == GB_SVM_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    }
}

double gb_svm_kernel_noise(gb_svm_arithmetic arithmetic, gb_svm_kernel kernel, gb_svm_shape shape) {
    double usual_feature = sqrt(largest_exponent(kernel, shape) / (double)shape.longest_row);
    return FLT_EPSILON + (arithmetic == GB_SVM_HALF ? HALF_ROUNDING * usual_feature : 0);
}

gb_svm_arithmetic gb_svm_choose_double(gb_svm_kernel kernel, gb_svm_shape shape,
                                       double allowed_error) {
    if (!gb_svm_kernel_is_radial(kernel))
        return GB_SVM_DOUBLE_DOTS;
    bool dots_pay = shape.sparse || shape.longest_row > FEW_FEATURES;
    return dots_pay && is_moderate(kernel) &&
                   gb_svm_kernel_error(GB_SVM_DOUBLE_DOTS, kernel, shape) <= allowed_error
               ? GB_SVM_DOUBLE_DOTS
               : GB_SVM_DOUBLE;
}

gb_svm_arithmetic gb_svm_choose_for_prediction(gb_svm_card card, gb_svm_kernel kernel,
                                               gb_svm_shape shape, gb_precision precision,
                                               bool in_double) {
    bool in_float = precision == GB_F32 && !in_double;
    gb_svm_arithmetic precise =
        gb_svm_choose_double(kernel, shape, in_float ? FLOAT_ERROR : DOUBLE_ERROR);
    if (!in_float || shape.sparse || !gb_svm_kernel_is_radial(kernel) || !is_moderate(kernel))
        return precise;
    if (gb_svm_kernel_error(GB_SVM_SPLIT, kernel, shape) <= FLOAT_ERROR)
        return GB_SVM_SPLIT;
    return precise == GB_SVM_DOUBLE_DOTS && card.fast_double ? precise : GB_SVM_FLOAT;
}

/* A third of a second's multiply-adds for one multiprocessor of the slowest cards: two a cycle in
 * double, and no tensor cores on some of compute capability 7.5. */
static double launch_work(gb_svm_card card, gb_svm_arithmetic arithmetic) {
    double tensor = card.architecture >= 80 ? 1.5e11 : 3e10;
    const double allowed[] = {[GB_SVM_HALF] = tensor,
                              [GB_SVM_SPLIT] = tensor / 3,
                              [GB_SVM_FLOAT] = 1e10,
                              [GB_SVM_DOUBLE] = 4e8,
                              [GB_SVM_DOUBLE_DOTS] = 8e8};
    return allowed[arithmetic] * card.multiprocessors;
}

double gb_svm_entry_cost(gb_svm_shape shape) {
    return (double)shape.mean_row * (shape.sparse ? SPARSE_COST : 1) + EXPONENTIAL_COST;
}

double gb_svm_launch_entries(gb_svm_card card, gb_svm_arithmetic arithmetic, gb_svm_shape shape) {
    return launch_work(card, arithmetic) / gb_svm_entry_cost(shape);
}

/* A block's two halves, left and right, keep their sums apart, and so need no barrier. */
static size_t slices_of_segment(gb_svm_arithmetic arithmetic) {
    return gb_svm_uses_halves(arithmetic) ? 1 : 2;
}

size_t gb_svm_partial_count(size_t lists) {
    return gb_max(USUAL_PARTIALS, slices_of_segment(GB_SVM_DOUBLE) * GB_SVM_GROUP * lists);
}

gb_svm_cut gb_svm_cut_sums(gb_svm_card card, gb_svm_arithmetic arithmetic, gb_svm_shape shape,
                           gb_svm_extent extent) {
    size_t column_groups = gb_max(gb_svm_groups(extent.columns), 1);
    double tile_cost =
        GB_SVM_GROUP * GB_SVM_GROUP * (gb_svm_entry_cost(shape) + LIST_COST * (double)extent.lists);
    size_t in_time = (size_t)(launch_work(card, arithmetic) / tile_cost) / column_groups;
    size_t in_room = gb_svm_partial_count(extent.lists) /
                     (slices_of_segment(arithmetic) * GB_SVM_GROUP * extent.lists);
    size_t allowed = gb_max(gb_min(in_time, in_room), 1);
    size_t groups = gb_max(gb_min(gb_svm_groups(extent.rows), allowed), 1);
    size_t jobs = gb_max(gb_min(extent.jobs, allowed / groups), 1);
    size_t wanted =
        gb_divide_up((size_t)card.multiprocessors * GROUPS_IN_FLIGHT * WAVES, jobs * groups);
    size_t length = gb_divide_up(column_groups, gb_min(wanted, in_room / (jobs * groups)));
    size_t segments = gb_divide_up(column_groups, length);
    return (gb_svm_cut){.jobs = (unsigned)jobs,
                        .groups = (unsigned)groups,
                        .segments = (unsigned)segments,
                        .slices = (unsigned)(segments * slices_of_segment(arithmetic))};
}
