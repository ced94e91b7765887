/* The slopes of all rows: keeping them up to date, how far to trust them, and what they say. */
#include "compute/svm/cuda/training.h"

#include <float.h>
#include <math.h>
#include <string.h>

GB_VECTOR_CLONES static gb_svm_standing assess(const gb_svm_variables *all, size_t count,
                                               double epsilon) {
    const double *betas = all->beta, *slopes = all->slope, *lower = all->lower, *upper = all->upper;
    double top = -INFINITY, depth = -INFINITY, total = 0, free_rows = 0, support_vectors = 0;
#pragma omp simd reduction(max : top, depth) reduction(+ : total, free_rows, support_vectors)
    for (size_t i = 0; i < count; i++) {
        double beta = betas[i];
        double rise = slopes[i] - (beta >= 0 ? epsilon : -epsilon);
        double fall = (beta > 0 ? epsilon : -epsilon) - slopes[i];
        bool is_free = (beta != 0) & (beta < upper[i]) & (beta > lower[i]);
        total += is_free ? rise : 0;
        free_rows += is_free ? 1 : 0;
        support_vectors += beta != 0 ? 1 : 0;
        rise = beta < upper[i] ? rise : -INFINITY;
        fall = beta > lower[i] ? fall : -INFINITY;
        top = rise > top ? rise : top;
        depth = fall > depth ? fall : depth;
    }
    return (gb_svm_standing){top, -depth, free_rows > 0 ? total / free_rows : (top - depth) / 2,
                             (size_t)free_rows, (size_t)support_vectors};
}

void gb_svm_assess(gb_svm_training *t) {
    t->standing = assess(&t->all, t->count, t->problem->epsilon);
}

GB_VECTOR_CLONES static void flag_differences(const double *a, const double *b, size_t count,
                                              uint8_t *restrict flags) {
    for (size_t i = 0; i < count; i++)
        flags[i] = a[i] != b[i];
}

void gb_svm_list_changes(gb_svm_training *t) {
    gb_svm_changes *changes = &t->changes;
    flag_differences(t->all.beta, t->anchor.beta, t->count, t->scratch.flags);
    size_t count = gb_svm_list_flagged(t, 0, changes->rows);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        size_t place = changes->rows[i];
        double change = t->all.beta[place] - t->anchor.beta[place];
        changes->weights[i] = change;
        changes->rows[i] = gb_svm_sample_of(t, place);
        sum += fabs(change);
        squares += change * change;
    }
    changes->count = count;
    changes->sum = sum;
    changes->norm = sqrt(squares);
}

/* Roundings are independent, so they add up as the weights' Euclidean norm. A half is off by 2e-4
 * of a feature, whose usual size is the square root of reach / features. */
double gb_svm_noise(const gb_svm_training *t, gb_svm_arithmetic arithmetic) {
    double displacement = 2e-4 * sqrt(t->reach / (double)t->rows.features);
    return t->changes.norm * (FLT_EPSILON + (arithmetic == GB_SVM_HALF ? displacement : 0));
}

static gb_status multiply_changes(gb_svm_training *t, gb_svm_arithmetic arithmetic) {
    gb_cuda *cuda = t->cuda;
    size_t count = t->changes.count;
    gb_svm_sums sums = {
        .rows = t->rows,
        .columns = gb_svm_listed(t, t->changes.rows, count),
        .arithmetic = arithmetic,
        .gamma = t->problem->gamma,
        .centre = t->card.centre,
        .weights = t->card.weights,
        .classes = 2,
        .values = t->product,
        .partials = t->card.partials,
        .partial_count = t->card.partial_count,
    };
    GB_CUDA_TRY(cudaMemcpyAsync(t->card.weights, t->changes.weights, count * sizeof(double),
                                cudaMemcpyHostToDevice, cuda->stream));
    if (arithmetic == GB_SVM_DOUBLE || arithmetic == GB_SVM_DOUBLE_DOTS) {
        GB_CUDA_TRY(cudaMemcpyAsync(t->card.listed_rows, t->changes.rows, count * sizeof(uint32_t),
                                    cudaMemcpyHostToDevice, cuda->stream));
        sums.columns.index = t->card.listed_rows;
    } else if (count > 0) {
        GB_TRY(gb_svm_pack(cuda, &sums.columns, gb_svm_packing_as(t, GB_SVM_AS_COLUMNS)));
    }
    GB_TRY(gb_svm_queue_sums(cuda, &sums));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

/* For the stopping rule, every kernel value counts as 1 and every error as pulling one way. */
static double worst_error(const gb_svm_training *t, gb_svm_arithmetic arithmetic) {
    double relative = gb_svm_kernel_error(arithmetic, t->reach, t->rows.features);
    return t->merged || isinf(relative) ? INFINITY : t->anchor.error + relative * t->changes.sum;
}

gb_status gb_svm_update_slopes(gb_svm_training *t, gb_svm_arithmetic arithmetic) {
    bool by_dots = arithmetic == GB_SVM_DOUBLE && gb_svm_is_moderate(t->problem->gamma) &&
                   worst_error(t, GB_SVM_DOUBLE_DOTS) <= 0.01 * t->problem->tolerance;
    GB_TRY(multiply_changes(t, by_dots ? GB_SVM_DOUBLE_DOTS : arithmetic));
    for (size_t i = 0; i < t->count; i++)
        t->all.slope[i] = t->anchor.slope[i] - t->product[i];
    t->arithmetic = arithmetic;
    t->error = worst_error(t, by_dots ? GB_SVM_DOUBLE_DOTS : arithmetic);
    if (arithmetic == GB_SVM_DOUBLE) {
        memcpy(t->anchor.beta, t->all.beta, t->count * sizeof(double));
        memcpy(t->anchor.slope, t->all.slope, t->count * sizeof(double));
        t->anchor.error = t->error;
    }
    gb_svm_assess(t);
    return GB_OK;
}
