/* SVM prediction, from rows and a model to labels (the paper's Table 4), by the calls that users
 * make. The model is trained on the CPU beforehand. A side whose memory holds it keeps it open
 * between calls, and a card that is given host arrays is sent it in each.
 *
 * Two classes and regression also give their decision values. With more classes those would cost
 * more than the labels do, so the check asks the side for them, untimed. */
#include "bench/support/svm_case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PREDICTIONS, COEFFICIENTS, ROWS };

#define DEFAULT_TRAIN_SIZE "30000"

typedef struct {
    svm_data data;
    gb_svm_predictor *trained;
    gb_svm_contents model;
    size_t vectors_place, values_place; /* among the arrays; the latter is 0 with many classes */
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

static gb_status add_arrays(gb_case *problem, prediction *self) {
    const gb_svm_contents *model = &self->model;
    const gb_rows *rows = &self->timed.samples;
    if (model->vectors.rows == 0)
        return gb_fail(GB_INVALID, "the model has no support vectors, so there is nothing to time");
    gb_add_array(problem, "predictions", GB_OUTPUT, GB_DOUBLE, rows->rows, 1);
    gb_add_array(problem, "coefficients", GB_INPUT, GB_DOUBLE, model->class_count - 1,
                 model->vectors.rows)
        ->data = (void *)model->coefficients;
    svm_add_rows(problem, "rows", "columns", rows);
    self->vectors_place = svm_add_rows(problem, "vectors", "vector columns", &model->vectors);
    if (model->class_count == 2) {
        self->values_place = problem->array_count;
        gb_add_array(problem, "values", GB_OUTPUT, GB_DOUBLE, rows->rows, 1);
    }
    problem->operations = 2 * (double)rows->rows * (double)svm_stored_values(&model->vectors);
    return gb_set_size(problem, &rows->rows, 1);
}

static gb_status train(gb_case *problem, prediction *self) {
    gb_svm_parameters parameters = svm_parameters_of(problem);
    gb_svm_data *data = NULL;
    GB_TRY(svm_open_data(problem->cpu, GB_HOST, &self->data.training.samples,
                         svm_kernel_of(problem), &data));
    gb_status status =
        gb_svm_data_train(data, &parameters, self->data.training.labels, &self->trained);
    gb_svm_data_close(data);
    if (status != GB_OK)
        return gb_fail(status, "training the model: %s", gb_last_error());
    self->model = *gb_svm_predictor_contents(self->trained);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    prediction *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    const svm_data *data = &self->data;
    GB_TRY(svm_data_read(problem, &self->data));
    GB_TRY(train(problem, self));
    self->timed = data->held_out.samples.rows > 0 ? data->held_out : data->training;
    self->seen = data->training;
    self->seen.samples.rows = gb_min(data->held_out.samples.rows, data->training.samples.rows);
    GB_TRY(svm_check_room_for_values(2 * self->timed.samples.rows, self->model.class_count));
    GB_TRY(add_arrays(problem, self));
    GB_TRY(svm_expected_decisions(&self->model, &self->timed.samples, &self->expected));
    return svm_expected_decisions(&self->model, &self->seen.samples, &self->expected_seen);
}

static gb_status predict(gb_device *device, gb_location where, const gb_svm_contents *model,
                         const gb_rows *rows, double *predictions, double *values) {
    gb_svm_predictor *predictor = NULL;
    GB_TRY(gb_svm_predictor_open(device, where, model, &predictor));
    gb_status status = gb_svm_predictor_run(predictor, where, rows, predictions, values);
    gb_svm_predictor_close(predictor);
    return status;
}

static gb_svm_contents model_of(const gb_call *call) {
    const prediction *self = call->problem->state;
    gb_svm_contents model = self->model;
    model.vectors = svm_rows_at(call, self->vectors_place, model.vectors);
    model.coefficients = call->arrays[COEFFICIENTS];
    return model;
}

static gb_status open_model(gb_call *call) {
    gb_svm_contents model = model_of(call);
    gb_svm_predictor *kept = NULL;
    if (call->where == GB_DEVICE || !gb_is_gpu(call->device))
        GB_TRY(gb_svm_predictor_open(call->device, call->where, &model, &kept));
    call->state = kept;
    return GB_OK;
}

static void close_model(gb_call *call) {
    gb_svm_predictor_close(call->state);
}

static gb_status run(const gb_call *call) {
    const prediction *self = call->problem->state;
    gb_rows rows = svm_rows_at(call, ROWS, self->timed.samples);
    double *predictions = call->arrays[PREDICTIONS];
    double *values = self->values_place ? call->arrays[self->values_place] : NULL;
    if (call->state)
        return gb_svm_predictor_run(call->state, call->where, &rows, predictions, values);
    gb_svm_contents model = model_of(call);
    return predict(call->device, call->where, &model, &rows, predictions, values);
}

/* Rounding may turn a vote only where a decision value is within its tolerance of 0. */
static bool is_right(const gb_svm_contents *model, const svm_decisions *expected, size_t row,
                     double given) {
    size_t pairs = svm_pair_count(model->class_count), first = row * pairs;
    if (model->task == GB_SVM_REGRESS)
        return fabs(given - expected->values[row]) <= svm_decision_tolerance(expected, row);
    bool is_tie = false, is_label = false;
    for (size_t i = first; i < first + pairs; i++)
        is_tie |= fabs(expected->values[i]) <= svm_decision_tolerance(expected, i);
    for (size_t i = 0; i < model->class_count; i++)
        is_label |= given == model->labels[i];
    return is_tie ? is_label : given == svm_elect(model, expected->values + first);
}

/* Checks and scores a set's decision values: those `given`, or else ones that the side now
 * computes. */
static gb_status judge(const gb_call *call, const gb_labelled_samples *set,
                       const svm_decisions *expected, const double *given, bool held_out,
                       gb_outcome *outcome) {
    const gb_svm_contents *model = &((const prediction *)call->problem->state)->model;
    double *computed = NULL;
    gb_status status = GB_OK;
    if (!given) {
        given = computed = gb_host_allocate(expected->count, sizeof *computed);
        if (!computed)
            return GB_NO_MEMORY;
        memset(computed, 0xff, expected->count * sizeof *computed);
        status = predict(call->device, GB_HOST, model, &set->samples, NULL, computed);
    }
    if (status == GB_OK && svm_check_decisions(expected, given, outcome))
        svm_set_score(outcome, model->task, held_out,
                      svm_score(model, given, set->labels, set->samples.rows));
    free(computed);
    return status;
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    const prediction *self = call->problem->state;
    const double *predictions = call->arrays[PREDICTIONS];
    bool held_out = self->seen.samples.rows > 0;
    GB_TRY(judge(call, &self->timed, &self->expected,
                 self->values_place ? call->arrays[self->values_place] : NULL, held_out, outcome));
    size_t wrong = 0;
    for (size_t row = 0; row < self->timed.samples.rows; row++)
        wrong += !is_right(&self->model, &self->expected, row, predictions[row]);
    if (wrong > 0)
        gb_check_within(outcome, (double)wrong, 0, "the number of wrong predictions");
    return held_out ? judge(call, &self->seen, &self->expected_seen, NULL, false, outcome) : GB_OK;
}

static void release(gb_case *problem) {
    prediction *self = problem->state;
    if (!self)
        return;
    gb_svm_predictor_close(self->trained);
    svm_decisions_free(&self->expected);
    svm_decisions_free(&self->expected_seen);
}

GB_WORKLOAD(workload) {
    workload->name = "svm-predict";
    workload->title = "SVM prediction";
    workload->error_label = "the worst decision value's error relative to its terms";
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
    svm_describe(workload);
    svm_add_sides(workload, run, open_model, close_model);
}
