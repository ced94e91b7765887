/* SVM prediction, from dense rows and a model to decision values (the paper's Table 4). The model
 * is trained on the CPU beforehand, and both sides use it. */
#include "bench/support/svm_case.h"

#include "base/checksum.h"
#include "base/host.h"
#include "base/status.h"
#include "compute/svm/classes.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS, VECTORS, COEFFICIENTS, RHO, CLASS_SIZES, VALUES };

typedef struct {
    gb_svm_model model; /* these two with NULL for their pointers */
    gb_samples rows;
} prediction_shape;

_Static_assert(sizeof(prediction_shape) <= SHAPE_BYTES, "the shape must fit in a problem");

typedef struct {
    svm_data data;
    double *class_labels;
    svm_decisions held_out, training; /* computed when first needed */
} prediction_reference;

static gb_status accept_size(case_size *size) {
    if (size->count != 1)
        return gb_fail(GB_INVALID, "a size of svm-predict is one number: the rows to predict");
    return GB_OK;
}

static gb_status accept_case(const case_spec *spec) {
    char text[32];
    if (spec->input_count > 0 &&
        options_format(svm_option_rows, spec->parameters, text, sizeof text))
        return gb_fail(GB_INVALID, "--train-size is for generated data; --input is used whole");
    return svm_accept_case(spec);
}

static size_t recipes(const case_spec *spec, io_recipe files[MAX_CASE_FILES]) {
    return svm_recipes(spec, svm_options_of(spec)->train_size, spec->size.dimensions[0], files);
}

static double memory_needed(const case_spec *spec) {
    return svm_memory_needed(spec, svm_options_of(spec)->train_size, spec->size.dimensions[0]);
}

/* The cases of a run differ in the rows predicted, so the last model is kept for the next. */
static gb_status trained_model(const case_spec *spec, const io_samples *training, uint64_t checksum,
                               gb_device *cpu, const gb_svm_model **model) {
    static gb_svm_model kept;
    static uint64_t kept_key;
    gb_svm_parameters p = svm_parameters_of(spec);
    gb_samples samples = io_matrix_samples(&training->features, spec->precision);
    double settings[] = {p.task,      p.solver,          p.c,
                         p.gamma,     p.epsilon,         (double)p.memory_budget,
                         p.tolerance, samples.precision, (double)samples.features};
    uint64_t key = io_checksum(checksum, settings, sizeof settings);
    *model = &kept;
    if (kept.rho && key == kept_key)
        return GB_OK;
    gb_svm_model_free(&kept);
    gb_status status = gb_svm_train(cpu, &p, &samples, training->labels, &kept);
    kept_key = key;
    if (status == GB_OK)
        return GB_OK;
    gb_svm_model_free(&kept);
    return gb_fail(status, "training the model: %s", gb_last_error());
}

static void *copy_of(const void *data, size_t bytes) {
    void *copy = gb_host_allocate(bytes, 1);
    return copy && bytes > 0 ? memcpy(copy, data, bytes) : copy;
}

static gb_status add_copy(problem *loaded, const void *data, size_t bytes, bool stays_on_host) {
    return problem_add_input(loaded, copy_of(data, bytes), bytes, stays_on_host);
}

static gb_status add_arrays(problem *loaded, const gb_svm_model *model, const gb_samples *rows) {
    size_t row_bytes = rows->features * gb_element_size(rows->precision);
    size_t vectors = model->vectors.rows, classes = model->class_count;
    size_t pairs = gb_svm_pair_count(classes);
    if (vectors == 0)
        return gb_fail(GB_INVALID, "the model has no support vectors, so there is nothing to time");
    GB_TRY(add_copy(loaded, rows->values, rows->rows * row_bytes, false));
    GB_TRY(add_copy(loaded, model->vectors.values, vectors * row_bytes, false));
    GB_TRY(add_copy(loaded, model->coefficients, (classes - 1) * vectors * sizeof(double), false));
    GB_TRY(add_copy(loaded, model->rho, pairs * sizeof(double), true));
    GB_TRY(add_copy(loaded, model->class_sizes, model->class_sizes ? classes * sizeof(size_t) : 0,
                    true));
    GB_TRY(problem_add_output(loaded, rows->rows * pairs * sizeof(double), false));
    *(prediction_shape *)loaded->shape = (prediction_shape){
        .model = {.task = model->task,
                  .gamma = model->gamma,
                  .class_count = classes,
                  .vectors = {vectors, rows->features, rows->precision, NULL}},
        .rows = {rows->rows, rows->features, rows->precision, NULL},
    };
    loaded->size = (case_size){{rows->rows}, 1};
    loaded->flops = 2 * (double)rows->rows * (double)vectors * (double)rows->features;
    return GB_OK;
}

static bool has_held_out(const svm_data *data) {
    return data->held_out.features.rows > 0;
}

static gb_status load(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded) {
    prediction_reference *reference = loaded->reference = calloc(1, sizeof *reference);
    if (!reference)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    svm_data *data = &reference->data;
    GB_TRY(svm_data_read(spec, paths, path_count, data));
    uint64_t training_checksum = svm_checksum(0, &data->training, spec->precision);
    loaded->checksum = svm_checksum(training_checksum, &data->held_out, spec->precision);

    const gb_svm_model *model;
    GB_TRY(trained_model(spec, &data->training, training_checksum, cpu, &model));
    reference->class_labels =
        copy_of(model->labels, model->labels ? model->class_count * sizeof(double) : 0);
    if (!reference->class_labels)
        return GB_NO_MEMORY;
    const io_samples *timed = has_held_out(data) ? &data->held_out : &data->training;
    gb_samples rows = io_matrix_samples(&timed->features, spec->precision);
    GB_TRY(svm_check_room_for_values(2 * rows.rows, model->class_count));
    return add_arrays(loaded, model, &rows);
}

static gb_svm_model model_in(const prediction_shape *shape, void *const *arrays) {
    gb_svm_model model = shape->model;
    model.vectors.values = arrays[VECTORS];
    model.coefficients = arrays[COEFFICIENTS];
    model.rho = arrays[RHO];
    model.class_sizes = model.task == GB_SVM_CLASSIFY ? arrays[CLASS_SIZES] : NULL;
    return model;
}

static gb_status run(gb_device *device, gb_location where, const void *untyped,
                     void *const *arrays) {
    const prediction_shape *shape = untyped;
    gb_svm_model model = model_in(shape, arrays);
    gb_samples rows = shape->rows;
    rows.values = arrays[ROWS];
    return gb_svm_decide(device, where, &model, &rows, arrays[VALUES]);
}

static gb_status judge(const gb_svm_model *model, const gb_samples *rows, const double *values,
                       svm_decisions *expected, check_outcome *outcome) {
    if (!expected->values) {
        gb_status status = svm_reference_decisions(model, rows, expected);
        if (status != GB_OK) {
            svm_decisions_free(expected);
            return status;
        }
    }
    svm_check_decisions(expected, values, outcome);
    return GB_OK;
}

/* The paper scores each side on rows that the model was trained on. So the side that was timed also
 * predicts, untimed, as many of those as it predicted held-out rows. */
static gb_status score_training_rows(problem *loaded, const gb_svm_model *model, gb_samples rows,
                                     check_outcome *outcome) {
    prediction_reference *reference = loaded->reference;
    const io_samples *training = &reference->data.training;
    rows.rows = gb_min(rows.rows, training->features.rows);
    rows.values = training->features.values;
    double *values = gb_host_allocate(loaded->arrays[VALUES].bytes, 1);
    if (!values)
        return GB_NO_MEMORY;
    memset(values, 0xff, loaded->arrays[VALUES].bytes);
    check_outcome verdict = {0};
    gb_status status = gb_svm_decide(loaded->device, GB_HOST, model, &rows, values);
    if (status == GB_OK)
        status = judge(model, &rows, values, &reference->training, &verdict);
    if (verdict.passed)
        svm_add_score(outcome, model, values, training->labels, rows.rows, false);
    else
        *outcome = verdict;
    free(values);
    return status;
}

static gb_status check(problem *loaded, check_outcome *outcome) {
    const prediction_shape *shape = (const prediction_shape *)loaded->shape;
    prediction_reference *reference = loaded->reference;
    const svm_data *data = &reference->data;
    void *arrays[MAX_ARRAYS];
    for (size_t i = 0; i <= VALUES; i++)
        arrays[i] = loaded->arrays[i].data;
    gb_svm_model model = model_in(shape, arrays);
    model.labels = reference->class_labels;
    gb_samples rows = shape->rows;
    rows.values = arrays[ROWS];

    GB_TRY(judge(&model, &rows, arrays[VALUES], &reference->held_out, outcome));
    if (!outcome->passed)
        return GB_OK;
    bool held_out = has_held_out(data);
    svm_add_score(outcome, &model, arrays[VALUES],
                  held_out ? data->held_out.labels : data->training.labels, rows.rows, held_out);
    return held_out ? score_training_rows(loaded, &model, rows, outcome) : GB_OK;
}

static void release(void *untyped) {
    prediction_reference *reference = untyped;
    if (!reference)
        return;
    svm_data_free(&reference->data);
    svm_decisions_free(&reference->held_out);
    svm_decisions_free(&reference->training);
    free(reference->class_labels);
    free(reference);
}

const workload svm_predict_workload = {
    .name = "svm-predict",
    .title = "SVM prediction",
    .size_label = "rows",
    .size_help = "rows to predict",
    .input_help =
        "a training set (a LIBSVM file or a table) and the set to predict, if it is another",
    .example = "gpubench svm-predict --input a9a --input a9a.t -c 1 -g 0.01",
    .default_sizes = "2000,4000,6000,8000,10000",
    .search_range = "1:10000",
    .doubling_cost = 2,
    .precisions = 1U << GB_F32 | 1U << GB_F64,
    .inputs_per_case = 2,
    .parameters = svm_option_rows,
    .accept_size = accept_size,
    .accept_case = accept_case,
    .recipes = recipes,
    .memory_needed = memory_needed,
    .load = load,
    .run = run,
    .check = check,
    .release = release,
};
