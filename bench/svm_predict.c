/* SVM prediction, from dense rows and a model to decision values (the paper's Table 4). The model
 * is trained on the CPU beforehand, and both sides use it. */
#include "bench/support/svm_case.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS, VECTORS, COEFFICIENTS, VALUES };

#define DEFAULT_TRAIN_SIZE "30000"

typedef struct {
    svm_data data;
    gb_svm_model model;
    /* The paper scores each side on rows that the model was trained on. So the side that was timed
     * also predicts, untimed, as many of those as it predicted held-out rows. */
    gb_labelled_samples timed, seen;
    svm_decisions expected, expected_seen;
} prediction;

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions != 1 || size[0] < 1)
        return gb_fail(GB_INVALID, "a size of svm-predict is one number: the rows to predict");
    return GB_OK;
}

static gb_status declare(gb_case *problem) {
    double rows = gb_option_value(problem, "train-size");
    if (problem->input_count > 0 && rows != strtod(DEFAULT_TRAIN_SIZE, NULL))
        return gb_fail(GB_INVALID, "--train-size is for generated data; --input is used whole");
    return svm_declare(problem, rows < (double)SIZE_MAX ? (size_t)rows : SIZE_MAX,
                       problem->size[0]);
}

static gb_status add_arrays(gb_case *problem, const gb_svm_model *model, const gb_samples *rows) {
    size_t vectors = model->vectors.rows;
    if (vectors == 0)
        return gb_fail(GB_INVALID, "the model has no support vectors, so there is nothing to time");
    gb_add_array(problem, "rows", GB_INPUT, GB_REAL, rows->rows, rows->features)->data =
        (void *)rows->values;
    gb_add_array(problem, "vectors", GB_INPUT, GB_REAL, vectors, rows->features)->data =
        (void *)model->vectors.values;
    gb_add_array(problem, "coefficients", GB_INPUT, GB_DOUBLE, model->class_count - 1, vectors)
        ->data = (void *)model->coefficients;
    gb_add_array(problem, "values", GB_OUTPUT, GB_DOUBLE, rows->rows,
                 svm_pair_count(model->class_count));
    problem->operations = 2 * (double)rows->rows * (double)vectors * (double)rows->features;
    return gb_set_size(problem, &rows->rows, 1);
}

static gb_status load(gb_case *problem) {
    prediction *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    const svm_data *data = &self->data;
    GB_TRY(svm_data_read(problem, &self->data));
    gb_svm_parameters parameters = svm_parameters_of(problem);
    gb_status status = gb_svm_train(problem->cpu, &parameters, &data->training.samples,
                                    data->training.labels, &self->model);
    if (status != GB_OK)
        return gb_fail(status, "training the model: %s", gb_last_error());
    self->timed = data->held_out.samples.rows > 0 ? data->held_out : data->training;
    self->seen = data->training;
    self->seen.samples.rows = gb_min(data->held_out.samples.rows, data->training.samples.rows);
    GB_TRY(svm_check_room_for_values(2 * self->timed.samples.rows, self->model.class_count));
    GB_TRY(add_arrays(problem, &self->model, &self->timed.samples));
    GB_TRY(svm_reference_decisions(&self->model, &self->timed.samples, &self->expected));
    return svm_reference_decisions(&self->model, &self->seen.samples, &self->expected_seen);
}

static gb_status run(const gb_call *call) {
    const prediction *self = call->problem->state;
    gb_svm_model model = self->model;
    gb_samples rows = self->timed.samples;
    model.vectors.values = call->arrays[VECTORS];
    model.coefficients = call->arrays[COEFFICIENTS];
    rows.values = call->arrays[ROWS];
    return gb_svm_decide(call->device, call->where, &model, &rows, call->arrays[VALUES]);
}

static gb_status score_seen_rows(const prediction *self, gb_device *device, gb_outcome *outcome) {
    double *values = gb_host_allocate(self->expected_seen.count, sizeof *values);
    if (!values)
        return GB_NO_MEMORY;
    memset(values, 0xff, self->expected_seen.count * sizeof *values);
    gb_status status = gb_svm_decide(device, GB_HOST, &self->model, &self->seen.samples, values);
    if (status == GB_OK && svm_check_decisions(&self->expected_seen, values, outcome))
        svm_set_score(outcome, self->model.task, false,
                      svm_score(&self->model, values, self->seen.labels, self->seen.samples.rows));
    free(values);
    return status;
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const prediction *self = call->problem->state;
    bool held_out = self->seen.samples.rows > 0;
    if (!svm_check_decisions(&self->expected, call->arrays[VALUES], outcome))
        return GB_OK;
    svm_set_score(outcome, self->model.task, held_out,
                  svm_score(&self->model, call->arrays[VALUES], self->timed.labels,
                            self->timed.samples.rows));
    return held_out ? score_seen_rows(self, call->device, outcome) : GB_OK;
}

static void release(gb_case *problem) {
    prediction *self = problem->state;
    if (!self)
        return;
    gb_svm_model_free(&self->model);
    svm_decisions_free(&self->expected);
    svm_decisions_free(&self->expected_seen);
}

GB_WORKLOAD(workload) {
    workload->name = "svm-predict";
    workload->title = "SVM prediction";
    workload->size_label = "rows";
    workload->size_help = "rows to predict";
    workload->input_help =
        "a training set (a LIBSVM file or a table) and the set to predict, if it is another";
    workload->example = "gpubench svm-predict --input a9a --input a9a.t -c 1 -g 0.01";
    workload->default_sizes = "2000,4000,6000,8000,10000";
    workload->search_range = "1:10000";
    workload->doubling_cost = 2;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->files_per_case = 2;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;
    workload->release = release;
    gb_option *rows = gb_add_option(workload, "train-size", GB_OPTION_WHOLE, DEFAULT_TRAIN_SIZE,
                                    "generated rows that the model is trained on");
    rows->min = 2;
    rows->value_name = "N";
    svm_describe(workload, run);
}
