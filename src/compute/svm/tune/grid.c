/* A grid's axes, and its best point. */
#include "compute/device/device.h"
#include "gpubench_tune.h"

#include <math.h>

enum { USUAL_FOLDS = 5, LARGEST_EXPONENT = 1000 };

/* Of a step: 0.1 is not exact, and its multiples must still reach the last exponent. */
static const double STEP_ROUNDING = 1e-9;
/* Of a score: equal means of different shares may differ by so much. */
static const double SCORE_ROUNDING = 1e-13;

gb_status gb_svm_powers(double first, double last, double step, gb_svm_axis *axis) {
    GB_REQUIRE(axis);
    if (!(fabs(first) <= LARGEST_EXPONENT && fabs(last) <= LARGEST_EXPONENT))
        return gb_fail(GB_INVALID, "exponents must lie between -%d and %d", LARGEST_EXPONENT,
                       LARGEST_EXPONENT);
    if (!isfinite(step) || (step == 0 && first != last))
        return gb_fail(GB_INVALID, "the step must be a finite number other than 0");
    double steps = first == last ? 0 : floor(fabs((last - first) / step) + STEP_ROUNDING);
    if (steps >= GB_SVM_AXIS_CAPACITY)
        return gb_fail(GB_INVALID, "that is %g values, and an axis holds %d", steps + 1,
                       GB_SVM_AXIS_CAPACITY);
    axis->count = (size_t)steps + 1;
    for (size_t i = 0; i < axis->count; i++)
        axis->values[last > first ? i : axis->count - 1 - i] =
            exp2(first + (double)i * copysign(step, last - first));
    return GB_OK;
}

gb_svm_grid gb_svm_grid_defaults(const gb_svm_parameters *parameters) {
    gb_svm_parameters given = parameters ? *parameters : gb_svm_defaults(1);
    gb_svm_grid grid = {.epsilon = {1, {given.epsilon}},
                        .metric = given.task == GB_SVM_REGRESS ? GB_SVM_MEAN_SQUARED_ERROR
                                                               : GB_SVM_ACCURACY,
                        .folds = USUAL_FOLDS,
                        .seed = 1};
    (void)gb_svm_powers(-5, 15, 2, &grid.c);
    (void)gb_svm_powers(3, -15, -2, &grid.gamma);
    return grid;
}

static gb_status check_axis(const char *name, const gb_svm_axis *axis) {
    if (axis->count == 0 || axis->count > GB_SVM_AXIS_CAPACITY)
        return gb_fail(GB_INVALID, "a grid needs 1 to %d values of %s", GB_SVM_AXIS_CAPACITY, name);
    for (size_t i = 0; i < axis->count; i++) {
        double value = axis->values[i];
        if (!(value >= 0 && isfinite(value)))
            return gb_fail(GB_INVALID, "%s must be a finite number, 0 or more, not %g", name,
                           value);
        if (i > 0 && value <= axis->values[i - 1])
            return gb_fail(GB_INVALID, "the values of %s must rise, and %g follows %g", name, value,
                           axis->values[i - 1]);
    }
    return GB_OK;
}

gb_status gb_svm_check_grid(const gb_svm_grid *grid) {
    GB_REQUIRE(grid);
    GB_TRY(check_axis("C", &grid->c));
    GB_TRY(check_axis("gamma", &grid->gamma));
    GB_TRY(check_axis("epsilon", &grid->epsilon));
    if (grid->c.values[0] == 0)
        return gb_fail(GB_INVALID, "C must be above 0");
    if (gb_svm_point_count(grid) > GB_SVM_MOST_POINTS)
        return gb_fail(GB_INVALID, "the grid has %zu points, and the limit is %d",
                       gb_svm_point_count(grid), GB_SVM_MOST_POINTS);
    if ((unsigned)grid->metric > GB_SVM_MEAN_SQUARED_ERROR)
        return gb_fail(GB_INVALID, "unknown metric %d", (int)grid->metric);
    if (grid->metric != GB_SVM_MEAN_SQUARED_ERROR && grid->epsilon.count > 1)
        return gb_fail(GB_INVALID, "only regression can search over epsilon");
    if (grid->folds < 2)
        return gb_fail(GB_INVALID, "cross-validation needs at least 2 folds");
    return GB_OK;
}

static bool beats(gb_svm_metric metric, double score, double rival) {
    return metric == GB_SVM_MEAN_SQUARED_ERROR ? score < rival * (1 - SCORE_ROUNDING)
                                               : score > rival * (1 + SCORE_ROUNDING);
}

size_t gb_svm_best_point(const gb_svm_grid *grid, const gb_svm_point *points) {
    size_t best = SIZE_MAX;
    if (!grid || !points)
        return best;
    for (size_t c = 0; c < grid->c.count; c++)
        for (size_t gamma = 0; gamma < grid->gamma.count; gamma++)
            for (size_t epsilon = grid->epsilon.count; epsilon-- > 0;) {
                size_t point = (epsilon * grid->gamma.count + gamma) * grid->c.count + c;
                if (gb_svm_is_scored(points[point]) &&
                    (best == SIZE_MAX ||
                     beats(grid->metric, points[point].score, points[best].score)))
                    best = point;
            }
    return best;
}
