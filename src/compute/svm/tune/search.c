/* A grid as one problem. Lanes advance together: each step solves the next C of every lane in one
 * batch, and then scores the held-out rows. Folds and paths are taken as many at a time as keep
 * the device busy, so that points finish early and memory stays bounded. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/tune/lanes.h"
#include "gpubench_tune.h"

#include <stdlib.h>

enum {
    /* The rows of all problems in a batch. */
    ROWS_PER_THREAD = 1 << 17,
    MOST_ROWS = 1 << 24,
    /* What a lane keeps of a row, and of a problem beside its rows. */
    ROW_BYTES = 28,
    ROWS_PER_PROBLEM = 24,
    /* Of the folds' scaled copies, unless one alone is larger. */
    MOST_STACKED_BYTES = 1 << 30,
};

/* Wanted points of one path, as a part of their list. */
typedef struct {
    const size_t *points;
    size_t count;
} stretch;

typedef struct {
    svm_validation whole;
    const gb_svm_grid *grid;
    gb_svm_point *points;
    size_t *wanted;
    stretch *stretches;
    size_t stretch_count, folds_at_once, stretches_at_once, problems_per_lane;

    /* A score is the mean over groups of rows: the classes for a balanced one, else all as one. */
    gb_svm_classes groups;
    uint32_t *group_of_row;
    double *totals; /* for each point and group: the rows that were right, or the squared errors */
    bool *stopped_short;
    gb_svm_shortfall shortfall;
} search;

/* Where a problem of the batch belongs. */
typedef struct {
    svm_lane *lane;
    size_t problem;
    uint64_t last_iterations;
} origin;

/* Some stretches on some folds, with a lane for each combination. */
typedef struct {
    const svm_fold_set *set;
    bool has_last_fold;
    const stretch *stretches;
    svm_lane *lanes;
    size_t lane_count;
    origin *origins; /* these three are room for a batch */
    gb_svm_problem *problems;
    gb_svm_report *reports;
} sweep;

/* SIZE_MAX where the lane has ended. */
static size_t point_of(const sweep *run, size_t lane, size_t step) {
    const stretch *own = &run->stretches[lane / run->set->count];
    return step < own->count ? own->points[step] : SIZE_MAX;
}

/* A batch ends with its slowest problem, so those should begin first. */
static int slower_first(const void *left, const void *right) {
    const origin *a = left, *b = right;
    if (a->last_iterations != b->last_iterations)
        return a->last_iterations > b->last_iterations ? -1 : 1;
    if (a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    return (a->problem > b->problem) - (a->problem < b->problem);
}

static gb_status solve_step(search *self, const sweep *run, size_t step) {
    const gb_svm_parameters *parameters = self->whole.parameters;
    gb_svm_batch batch = {run->problems, 0, parameters->solver, parameters->memory_budget};
    for (size_t i = 0; i < run->lane_count; i++) {
        svm_lane *lane = &run->lanes[i];
        size_t point = point_of(run, i, step);
        if (point == SIZE_MAX)
            continue;
        gb_svm_parameters next = gb_svm_parameters_at(self->grid, point, *parameters);
        for (size_t k = 0; k < lane->fold->posed.problem_capacity; k++)
            if (gb_svm_lane_advance(lane, k, &next))
                run->origins[batch.count++] =
                    (origin){lane, k, lane->is_solved ? lane->reports[k].solution.iterations : 0};
    }
    if (batch.count == 0)
        return GB_OK;
    qsort(run->origins, batch.count, sizeof *run->origins, slower_first);
    for (size_t i = 0; i < batch.count; i++)
        run->problems[i] = run->origins[i].lane->problems[run->origins[i].problem];
    GB_TRY(gb_svm_run(run->set->data, &batch, run->reports, &self->shortfall));
    for (size_t i = 0; i < batch.count; i++)
        run->origins[i].lane->reports[run->origins[i].problem] = run->reports[i];
    return GB_OK;
}

static void tally(search *self, const svm_fold_set *set, const svm_lane *lane, size_t point) {
    const svm_fold *fold = lane->fold;
    double *totals = self->totals + point * self->groups.count;
    for (size_t i = 0; i < fold->held; i++) {
        size_t row = fold->rows[fold->kept + i];
        double error = lane->predictions[i] - set->labels[row];
        totals[self->group_of_row[row % self->whole.data->given.rows]] +=
            self->grid->metric == GB_SVM_MEAN_SQUARED_ERROR ? error * error : error == 0;
    }
    for (size_t i = 0; i < fold->posed.problem_capacity; i++)
        self->stopped_short[point] |= !lane->reports[i].converged;
}

static void finish(search *self, size_t point) {
    const gb_svm_classes *groups = &self->groups;
    double sum = 0;
    for (size_t i = 0; i < groups->count; i++)
        sum += self->totals[point * groups->count + i] /
               (double)(groups->starts[i + 1] - groups->starts[i]);
    self->points[point] =
        (gb_svm_point){self->stopped_short[point] ? GB_SVM_STOPPED_SHORT : GB_SVM_SCORED,
                       sum / (double)groups->count};
}

static gb_status score_step(search *self, const sweep *run, size_t step) {
    for (size_t i = 0; i < run->lane_count; i++) {
        size_t point = point_of(run, i, step);
        if (point == SIZE_MAX)
            continue;
        GB_TRY(gb_svm_lane_predict(&run->lanes[i], run->set->data));
        tally(self, run->set, &run->lanes[i], point);
        if (run->has_last_fold && (i + 1) % run->set->count == 0)
            finish(self, point);
    }
    return GB_OK;
}

static gb_status follow(search *self, sweep *run, size_t stretch_count) {
    size_t steps = 0;
    for (size_t i = 0; i < stretch_count; i++) {
        steps = gb_max(steps, run->stretches[i].count);
        for (size_t fold = 0; fold < run->set->count; fold++)
            GB_TRY(gb_svm_lane_open(&run->set->folds[fold], &run->lanes[run->lane_count++]));
    }
    for (size_t step = 0; step < steps; step++) {
        GB_TRY(solve_step(self, run, step));
        GB_TRY(score_step(self, run, step));
        if (self->grid->observer)
            GB_TRY(self->grid->observer(self->grid->observer_data));
    }
    return GB_OK;
}

static gb_status run_sweep(search *self, sweep run, size_t stretch_count) {
    size_t lanes = stretch_count * run.set->count, problems = lanes * self->problems_per_lane;
    run.lanes = gb_host_allocate(lanes, sizeof *run.lanes);
    run.origins = gb_host_allocate(problems, sizeof *run.origins);
    run.problems = gb_host_allocate(problems, sizeof *run.problems);
    run.reports = gb_host_allocate(problems, sizeof *run.reports);
    gb_status status = run.lanes && run.origins && run.problems && run.reports
                           ? follow(self, &run, stretch_count)
                           : GB_NO_MEMORY;
    for (size_t i = 0; i < run.lane_count; i++)
        gb_svm_lane_close(&run.lanes[i]);
    free(run.lanes);
    free(run.origins);
    free(run.problems);
    free(run.reports);
    return status;
}

static gb_status run_folds(search *self, size_t first) {
    size_t left = self->whole.folds.count - first, count = gb_min(self->folds_at_once, left);
    svm_fold_set set;
    gb_status status = gb_svm_fold_set_open(&self->whole, first, count, &set);
    for (size_t i = 0; status == GB_OK && i < self->stretch_count; i += self->stretches_at_once)
        status = run_sweep(
            self,
            (sweep){.set = &set, .has_last_fold = count == left, .stretches = self->stretches + i},
            gb_min(self->stretches_at_once, self->stretch_count - i));
    gb_svm_fold_set_close(&set);
    return status;
}

static void list_stretches(search *self) {
    size_t length = self->grid->c.count, *end = self->wanted;
    for (size_t first = 0; first < gb_svm_point_count(self->grid); first += length) {
        const size_t *path = end;
        for (size_t point = first; point < first + length; point++)
            if (self->points[point].state == GB_SVM_WANTED)
                *end++ = point;
        if (end > path)
            self->stretches[self->stretch_count++] = (stretch){path, (size_t)(end - path)};
    }
}

static size_t rows_that_fill(const gb_device *device) {
    size_t threads = (size_t)(device->threads > 0 ? device->threads : gb_usable_cores());
    return gb_is_gpu(device) ? MOST_ROWS : gb_min(MOST_ROWS, threads * ROWS_PER_THREAD);
}

static size_t folds_that_fit(const svm_validation *whole, size_t lane_rows) {
    const gb_rows *rows = &whole->data->given;
    size_t copy =
        gb_product(rows->rows, gb_product(rows->features, gb_element_size(rows->precision)));
    size_t folds = gb_min(whole->folds.count, MOST_ROWS / lane_rows);
    return gb_max(1, whole->scale ? gb_min(folds, MOST_STACKED_BYTES / gb_max(copy, 1)) : folds);
}

/* There must be a stretch. */
static gb_status plan(search *self, size_t class_count) {
    size_t rows = self->whole.data->given.rows;
    self->problems_per_lane = gb_svm_pair_count(class_count);
    size_t lane_rows = gb_max(1, (class_count - 1) * (rows - rows / self->whole.folds.count) +
                                     ROWS_PER_PROBLEM * self->problems_per_lane);
    self->folds_at_once = folds_that_fit(&self->whole, lane_rows);
    size_t room =
        gb_max(1, rows_that_fill(self->whole.data->device) / lane_rows / self->folds_at_once);
    size_t sweeps = (self->stretch_count - 1) / room + 1;
    self->stretches_at_once = (self->stretch_count - 1) / sweeps + 1;
    return gb_svm_check_room(class_count, rows, (double)lane_rows * ROW_BYTES);
}

static gb_status group_rows(search *self, size_t *class_count) {
    const svm_validation *whole = &self->whole;
    gb_svm_classes *groups = &self->groups;
    size_t rows = whole->data->given.rows;
    bool classify = whole->parameters->task == GB_SVM_CLASSIFY;
    GB_TRY(gb_svm_group(classify ? whole->labels : NULL, NULL, rows, groups));
    *class_count = gb_max(groups->count, 2);
    if (self->grid->metric != GB_SVM_BALANCED_ACCURACY) {
        groups->count = 1;
        groups->starts[1] = rows;
    }
    if (!(self->group_of_row = gb_host_allocate(rows, sizeof *self->group_of_row)))
        return GB_NO_MEMORY;
    for (size_t group = 0; group < groups->count; group++)
        for (size_t i = groups->starts[group]; i < groups->starts[group + 1]; i++)
            self->group_of_row[groups->rows[i]] = (uint32_t)group;
    return GB_OK;
}

static gb_status run_search(search *self) {
    svm_validation *whole = &self->whole;
    size_t count = gb_svm_point_count(self->grid), class_count = 0;
    gb_svm_dice dice;
    gb_svm_seed(&dice, self->grid->seed);
    GB_TRY(gb_svm_draw_folds(whole->parameters->task, whole->labels, whole->data->given.rows,
                             self->grid->folds, &dice, &whole->folds));
    GB_TRY(group_rows(self, &class_count));
    self->wanted = gb_host_allocate(count, sizeof *self->wanted);
    self->stretches = gb_host_allocate(count, sizeof *self->stretches);
    self->totals = calloc(count, self->groups.count * sizeof *self->totals);
    self->stopped_short = calloc(count, sizeof *self->stopped_short);
    if (!self->wanted || !self->stretches || !self->totals || !self->stopped_short)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    list_stretches(self);
    if (self->stretch_count == 0)
        return GB_OK;
    GB_TRY(plan(self, class_count));
    for (size_t fold = 0; fold < whole->folds.count; fold += self->folds_at_once)
        GB_TRY(run_folds(self, fold));
    return gb_svm_shortfall_status(&self->shortfall);
}

static gb_status check_search(const svm_validation *whole, const gb_svm_grid *grid) {
    GB_TRY(gb_svm_check_grid(grid));
    if ((whole->parameters->task == GB_SVM_REGRESS) != (grid->metric == GB_SVM_MEAN_SQUARED_ERROR))
        return gb_fail(
            GB_INVALID,
            "regression is scored by its mean squared error, and classes by an accuracy");
    gb_svm_parameters least = gb_svm_parameters_at(grid, 0, *whole->parameters);
    gb_svm_parameters most =
        gb_svm_parameters_at(grid, gb_svm_point_count(grid) - 1, *whole->parameters);
    GB_TRY(gb_svm_check_parameters(&least));
    return gb_svm_check_training(whole->data->device, &most, whole->labels,
                                 whole->data->given.rows);
}

gb_status gb_svm_tune(gb_svm_data *data, const gb_svm_parameters *parameters, const double *labels,
                      const gb_svm_grid *grid, gb_svm_point *points) {
    GB_REQUIRE(data && parameters && labels && grid && points);
    search self = {
        .whole = {.data = data, .parameters = parameters, .labels = labels, .scale = grid->scale},
        .grid = grid,
        .points = points};
    GB_TRY(check_search(&self.whole, grid));
    gb_status status = run_search(&self);
    gb_svm_classes_free(&self.whole.folds.strata);
    gb_svm_classes_free(&self.groups);
    free(self.group_of_row);
    free(self.wanted);
    free(self.stretches);
    free(self.totals);
    free(self.stopped_short);
    return status;
}
