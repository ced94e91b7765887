/* A grid search for an SVM's C and gamma by cross-validation, from samples to every point's score.
 */
#include "bench/support/svm_case.h"
#include "bench/support/svm_folds.h"
#include "gpubench_tune.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS, SAMPLES };

/* Solutions within the tolerance differ on held-out rows by up to about this many tolerances. */
static const double TIE_IN_TOLERANCES = 30;

typedef struct {
    gb_svm_parameters parameters;
    gb_svm_grid grid;
    svm_data data;
    svm_score_range *expected; /* for each point, once a check has needed it */
    bool *is_expected;
} search;

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions != 1 || size[0] < 3)
        return gb_fail(GB_INVALID, "a size of svm-tune is one number of rows, 3 or more");
    return GB_OK;
}

static gb_status read_axis(const gb_case *problem, const char *name, gb_svm_axis *axis) {
    double numbers[3];
    const char *at = gb_option_text(problem, name);
    for (size_t i = 0; i < GB_COUNT_OF(numbers); i++) {
        char *end = NULL;
        numbers[i] = strtod(at, &end);
        if (end == at || *end != (i + 1 < GB_COUNT_OF(numbers) ? ',' : '\0'))
            return gb_fail(GB_INVALID, "--%s takes FIRST,LAST,STEP, such as -5,15,2", name);
        at = end + 1;
    }
    gb_status status = gb_svm_powers(numbers[0], numbers[1], numbers[2], axis);
    return status == GB_OK ? GB_OK : gb_fail(status, "--%s: %s", name, gb_last_error());
}

static gb_status read_grid(const gb_case *problem, gb_svm_grid *grid) {
    gb_svm_parameters parameters = svm_parameters_of(problem);
    *grid = gb_svm_grid_defaults(&parameters);
    grid->folds = (size_t)gb_option_value(problem, "folds");
    GB_TRY(read_axis(problem, "log2c", &grid->c));
    GB_TRY(read_axis(problem, "log2g", &grid->gamma));
    return gb_svm_check_grid(grid);
}

static gb_status declare(gb_case *problem) {
    gb_svm_grid grid;
    GB_TRY(read_grid(problem, &grid));
    return svm_declare(problem, problem->size[0], 0);
}

static gb_status load(gb_case *problem) {
    search *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    self->parameters = svm_parameters_of(problem);
    GB_TRY(read_grid(problem, &self->grid));
    GB_TRY(svm_data_read(problem, &self->data));
    size_t count = gb_svm_point_count(&self->grid);
    if (!(self->expected = gb_case_allocate(problem, count, sizeof *self->expected)) ||
        !(self->is_expected = gb_case_allocate(problem, count, sizeof *self->is_expected)))
        return GB_NO_MEMORY;
    const gb_rows *samples = &self->data.training.samples;
    gb_add_array(problem, "points", GB_OUTPUT, GB_BYTES, count, sizeof(gb_svm_point))
        ->stays_on_host = true;
    svm_add_rows(problem, "samples", "columns", samples);
    problem->bytes = (double)(svm_stored_values(samples) * gb_element_size(samples->precision));
    return gb_set_size(problem, &samples->rows, 1);
}

static gb_status run(const gb_call *call) {
    const search *self = call->problem->state;
    gb_svm_parameters parameters = self->parameters;
    parameters.solver = gb_is_gpu(call->device) ? GB_SVM_FASTEST : parameters.solver;
    gb_svm_point *points = call->arrays[POINTS];
    for (size_t i = 0; i < gb_svm_point_count(&self->grid); i++)
        points[i].state = GB_SVM_WANTED;
    gb_rows rows = svm_rows_at(call, SAMPLES, self->data.training.samples);
    gb_svm_data *data = NULL;
    GB_TRY(gb_svm_data_open(call->device, call->where, &rows, &data));
    gb_status status =
        gb_svm_tune(data, &parameters, self->data.training.labels, &self->grid, points);
    gb_svm_data_close(data);
    return status;
}

static gb_status check_point(const gb_call *call, size_t point, gb_outcome *outcome) {
    search *self = call->problem->state;
    svm_score_range *expected = &self->expected[point];
    gb_svm_parameters at = gb_svm_parameters_at(&self->grid, point, self->parameters);
    at.solver = GB_SVM_FASTEST;
    if (!self->is_expected[point])
        GB_TRY(svm_expected_score(call->device, &at, &self->data.training, self->grid.folds,
                                  TIE_IN_TOLERANCES * at.tolerance, outcome, expected));
    self->is_expected[point] = !isnan(expected->least);
    double score = ((const gb_svm_point *)call->arrays[POINTS])[point].score;
    double slack = (score < expected->middle ? expected->middle - expected->least
                                             : expected->most - expected->middle);
    if (self->is_expected[point])
        gb_check_within(outcome, fabs(score - expected->middle), slack + 1e-12 * expected->most,
                        "the error of the score at C = %g and gamma = %g", at.c, at.gamma);
    return GB_OK;
}

/* Solving every point again would take longer than the search. The last has the longest chain of
 * starts behind it. */
static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const search *self = call->problem->state;
    const gb_svm_grid *grid = &self->grid;
    const gb_svm_point *points = call->arrays[POINTS];
    size_t count = gb_svm_point_count(grid), unscored = 0;
    double most = self->parameters.task == GB_SVM_CLASSIFY ? 1 : INFINITY;
    for (size_t i = 0; i < count; i++)
        unscored +=
            !(points[i].state == GB_SVM_SCORED && points[i].score >= 0 && points[i].score <= most);
    if (unscored > 0) {
        gb_check_within(outcome, (double)unscored, 0, "the number of points without a score");
        return GB_OK;
    }
    size_t best = gb_svm_best_point(grid, points);
    GB_TRY(check_point(call, best, outcome));
    GB_TRY(check_point(call, grid->gamma.count / 2 * grid->c.count + grid->c.count / 2, outcome));
    GB_TRY(check_point(call, count - 1, outcome));
    gb_svm_parameters at = gb_svm_parameters_at(grid, best, self->parameters);
    svm_set_score(outcome, at.task, true, points[best].score);
    gb_set_metric(outcome, "c", at.c);
    gb_set_metric(outcome, "gamma", at.gamma);
    return GB_OK;
}

GB_WORKLOAD(workload) {
    workload->name = "svm-tune";
    workload->title = "SVM grid search";
    workload->size_label = "rows";
    workload->error_label = "how far a score is from that of folds solved again";
    workload->size_help = "rows to cross-validate on";
    workload->input_help = "a training set: a LIBSVM file or a table";
    workload->example = "gpubench svm-tune --input svmguide1 --scale";
    workload->result_label = "best point";
    workload->default_sizes = "300,1000,3000";
    workload->search_range = "20:2000";
    workload->doubling_cost = 6;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->files_per_case = 1;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;
    gb_add_option(workload, "log2c", GB_OPTION_TEXT, "-5,15,2", "C runs from 2^A to 2^B")
        ->value_name = "A,B,STEP";
    gb_add_option(workload, "log2g", GB_OPTION_TEXT, "3,-15,-2", "gamma runs from 2^A to 2^B")
        ->value_name = "A,B,STEP";
    gb_option *folds =
        gb_add_option(workload, "folds", GB_OPTION_WHOLE, "5", "cross-validate in so many folds");
    folds->letter = 'v';
    folds->min = 2;
    folds->max = UINT32_MAX;
    gb_add_metric(workload, "c", "Best C", GB_AS_NUMBER);
    gb_add_metric(workload, "gamma", "Best gamma", GB_AS_NUMBER);
    svm_describe_search(workload);
    svm_add_sides(workload, run, NULL, NULL);
}
