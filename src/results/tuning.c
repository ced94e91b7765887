#include "results/tuning.h"

#include "base/span.h"
#include "base/status.h"

#include <math.h>

/* Relative. Another machine's exp2() may round a value differently. */
static const double SAME_VALUE = 1e-14;

const char *const tuning_axis_names[] = {"c", "gamma", "epsilon", NULL};
const char *const tuning_metric_names[] = {"accuracy", "balanced_accuracy", "mean_squared_error",
                                           NULL};

size_t tuning_axis_count(const tuning *search) {
    return search->grid.metric == GB_SVM_MEAN_SQUARED_ERROR ? TUNING_AXES : TUNING_EPSILON;
}

const gb_svm_axis *tuning_axis(const tuning *search, size_t axis) {
    const gb_svm_grid *grid = &search->grid;
    return axis == TUNING_C ? &grid->c : axis == TUNING_GAMMA ? &grid->gamma : &grid->epsilon;
}

double tuning_value(const tuning *search, size_t point, size_t axis) {
    gb_svm_parameters at = gb_svm_parameters_at(&search->grid, point, (gb_svm_parameters){0});
    return axis == TUNING_C ? at.c : axis == TUNING_GAMMA ? at.gamma : at.epsilon;
}

int tuning_edge(const tuning *search, size_t point, size_t axis) {
    const gb_svm_axis *all = tuning_axis(search, axis);
    double value = tuning_value(search, point, axis);
    return value == 0 ? 0 : (value == all->values[all->count - 1]) - (value == all->values[0]);
}

size_t tuning_count(const tuning *search, gb_svm_point_state state) {
    size_t count = 0;
    for (size_t i = 0; i < gb_svm_point_count(&search->grid); i++)
        count += search->points[i].state == state;
    return count;
}

size_t tuning_scored(const tuning *search) {
    return tuning_count(search, GB_SVM_SCORED) + tuning_count(search, GB_SVM_STOPPED_SHORT);
}

gb_status tuning_begin(tuning *search) {
    GB_TRY(gb_svm_check_grid(&search->grid));
    search->points =
        results_allocate(&search->store, gb_svm_point_count(&search->grid), sizeof *search->points);
    return search->points ? GB_OK : GB_NO_MEMORY;
}

gb_status tuning_find(const tuning *search, const double values[TUNING_AXES], size_t *point) {
    *point = 0;
    for (size_t axis = tuning_axis_count(search); axis-- > 0;) {
        const gb_svm_axis *all = tuning_axis(search, axis);
        size_t nearest = 0;
        for (size_t i = 1; i < all->count; i++)
            if (fabs(all->values[i] - values[axis]) < fabs(all->values[nearest] - values[axis]))
                nearest = i;
        if (!(fabs(all->values[nearest] - values[axis]) <= SAME_VALUE * all->values[nearest]))
            return gb_fail(GB_INVALID, "it has a score at %s = %g, which is not on the grid",
                           tuning_axis_names[axis], values[axis]);
        *point = *point * all->count + nearest;
    }
    return GB_OK;
}

static gb_status check_same(const tuning *search, const tuning *part) {
    const gb_svm_grid *own = &search->grid, *other = &part->grid;
    if (own->scale != other->scale)
        return gb_fail(GB_INVALID, "it was made %s --scale", other->scale ? "with" : "without");
    if (strcmp(search->options, part->options) != 0)
        return gb_fail(GB_INVALID, "it was made with other options (%s), and not with %s",
                       io_show(io_span_of(part->options)).text,
                       io_show(io_span_of(search->options)).text);
    if (own->metric != other->metric)
        return gb_fail(GB_INVALID, "its score is %s, and not %s",
                       tuning_metric_names[other->metric], tuning_metric_names[own->metric]);
    if (own->folds != other->folds)
        return gb_fail(GB_INVALID, "it has %zu folds, and not %zu", other->folds, own->folds);
    if (strcmp(search->checksum, part->checksum) != 0)
        return gb_fail(GB_INVALID, "it was made from other data (%s), or read it in another way",
                       io_show(io_span_of(part->data)).text);
    return GB_OK;
}

gb_status tuning_merge(tuning *search, const tuning *part) {
    GB_TRY(check_same(search, part));
    for (size_t i = 0; i < gb_svm_point_count(&part->grid); i++) {
        if (!gb_svm_is_scored(part->points[i]))
            continue;
        double values[TUNING_AXES];
        for (size_t axis = 0; axis < TUNING_AXES; axis++)
            values[axis] = tuning_value(part, i, axis);
        size_t point = 0;
        GB_TRY(tuning_find(search, values, &point));
        if (!gb_svm_is_scored(search->points[point]))
            search->points[point] = part->points[i];
    }
    return GB_OK;
}
