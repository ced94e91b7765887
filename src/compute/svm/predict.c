/* A model on a device. The back end gets rows in the form of the model's vectors, and only when the
 * first of them come is the model sent to it. */
#include "compute/device/operation.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <math.h>
#include <stdlib.h>

/* Rows of another form are converted about this many values at a time. */
enum { CONVERTED_VALUES = 1 << 23 };

/* A float kernel value is off by up to about the first, independently for each vector. Float will
 * do while that moves a decision value by less than the second, training's usual tolerance. */
static const double FLOAT_KERNEL_ERROR = 1e-6, DECISION_ERROR = 1e-3;

struct gb_svm_predictor {
    gb_device *device;
    gb_location where;
    gb_svm_contents model;
    bool owns_model, runs_once;
    enum { UNDECIDED, IN_OWN_PRECISION, IN_DOUBLE } arithmetic;
    void *handle;    /* the back end's, or NULL */
    gb_rows vectors; /* as the back end has them */
    gb_rows copy;    /* holds those, if the model's own have another form */
};

gb_status gb_svm_predictor_open(gb_device *device, gb_location where,
                                const gb_svm_contents *contents, gb_svm_predictor **predictor) {
    GB_REQUIRE(device && contents && predictor);
    *predictor = NULL;
    where = gb_is_gpu(device) ? where : GB_HOST;
    GB_TRY(gb_svm_check_model(contents, where));
    GB_TRY(gb_svm_check_kernel(contents->kernel));
    *predictor = gb_host_allocate(1, sizeof **predictor);
    if (!*predictor)
        return GB_NO_MEMORY;
    **predictor = (gb_svm_predictor){.device = device, .where = where, .model = *contents};
    return GB_OK;
}

gb_status gb_svm_adopt(gb_device *device, gb_svm_contents *model, gb_svm_predictor **predictor) {
    gb_status status = gb_svm_predictor_open(device, GB_HOST, model, predictor);
    if (status == GB_OK)
        (*predictor)->owns_model = true;
    else
        gb_svm_contents_free(model);
    return status;
}

static void withdraw(gb_svm_predictor *self) {
    if (self->handle)
        (void)GB_RUN(self->device, gb_cpu_svm_close_model, gb_cuda_svm_close_model, self->handle);
    self->handle = NULL;
    gb_rows_free(&self->copy);
}

void gb_svm_predictor_close(gb_svm_predictor *predictor) {
    if (!predictor)
        return;
    withdraw(predictor);
    if (predictor->owns_model)
        gb_svm_contents_free(&predictor->model);
    free(predictor);
}

const gb_svm_contents *gb_svm_predictor_contents(const gb_svm_predictor *predictor) {
    return predictor ? &predictor->model : NULL;
}

gb_svm_contents *gb_svm_own_contents(gb_svm_predictor *predictor) {
    return predictor->owns_model ? &predictor->model : NULL;
}

static bool has_form(const gb_rows *rows, gb_precision precision, bool sparse) {
    return rows->precision == precision && (rows->starts != NULL) == sparse;
}

static gb_status send_as(gb_svm_predictor *self, gb_precision precision, bool sparse) {
    withdraw(self);
    gb_svm_contents model = self->model;
    if (!has_form(&model.vectors, precision, sparse)) {
        gb_rows_choice all = {NULL, 0, model.vectors.rows, precision, sparse};
        GB_TRY(gb_rows_copy(&self->model.vectors, all, self->device->threads, &self->copy));
        model.vectors = self->copy;
    }
    self->vectors = model.vectors;
    void *handle = NULL;
    GB_TRY(GB_RUN(self->device, gb_cpu_svm_open_model, gb_cuda_svm_open_model, self->where, &model,
                  &handle));
    self->handle = handle;
    return GB_OK;
}

/* Gives the back end the vectors in a form that `query` can be brought to. */
static gb_status send_model(gb_svm_predictor *self, const gb_svm_query *query) {
    const gb_rows *vectors = &self->model.vectors, *rows = &query->rows;
    gb_precision precision = rows->precision == GB_F64 ? GB_F64 : vectors->precision;
    bool sparse = query->where == GB_DEVICE  ? rows->starts != NULL
                  : self->where == GB_DEVICE ? vectors->starts != NULL
                  : self->handle             ? self->vectors.starts != NULL
                                             : gb_rows_suit_sparse(vectors);
    if ((self->where == GB_DEVICE && !has_form(vectors, precision, sparse)) ||
        (query->where == GB_DEVICE && rows->precision != precision))
        return gb_fail(GB_INVALID, "on a card, the rows and the support vectors must not differ in "
                                   "precision or storage");
    if (self->handle && has_form(&self->vectors, precision, sparse))
        return GB_OK;
    gb_status status = send_as(self, precision, sparse);
    if (sparse && status == GB_UNSUPPORTED && self->where == GB_HOST && query->where == GB_HOST)
        return send_as(self, precision, false);
    return status;
}

GB_VECTOR_CLONES static double sum_of_squares(const double *values, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* Bounds the norm of any one decision value's coefficients: a run of them from each of two classes.
 */
static double largest_norm(const gb_svm_contents *model, const double *coefficients) {
    if (model->class_count == 2)
        return sqrt(sum_of_squares(coefficients, model->vectors.rows));
    double largest = 0;
    for (size_t layer = 0; layer + 1 < model->class_count; layer++)
        for (size_t i = 0; i < model->class_count; coefficients += model->class_sizes[i++])
            largest = fmax(largest, sum_of_squares(coefficients, model->class_sizes[i]));
    return sqrt(2 * largest);
}

static gb_status choose_arithmetic(gb_svm_predictor *self) {
    size_t count = (self->model.class_count - 1) * self->model.vectors.rows;
    double *fetched = NULL;
    gb_status status = GB_OK;
    if (self->where == GB_DEVICE) {
        fetched = gb_host_allocate(count, sizeof *fetched);
        status = fetched ? gb_download(self->device, fetched, self->model.coefficients,
                                       count * sizeof *fetched)
                         : GB_NO_MEMORY;
    }
    if (status == GB_OK) {
        double norm = largest_norm(&self->model, fetched ? fetched : self->model.coefficients);
        self->arithmetic =
            FLOAT_KERNEL_ERROR * norm < DECISION_ERROR ? IN_OWN_PRECISION : IN_DOUBLE;
    }
    free(fetched);
    return status;
}

static gb_status predict_converted(gb_svm_predictor *self, const gb_svm_query *query) {
    const gb_rows *rows = &query->rows;
    bool sparse = self->vectors.starts != NULL;
    size_t step = sparse ? rows->rows : gb_divide_up(CONVERTED_VALUES, rows->features);
    size_t pairs = gb_svm_pair_count(self->model.class_count);
    gb_status status = GB_OK;
    for (size_t first = 0; status == GB_OK && first < rows->rows; first += step) {
        gb_svm_query part = *query;
        part.predictions = query->predictions ? query->predictions + first : NULL;
        part.values = query->values ? query->values + first * pairs : NULL;
        gb_rows_choice run = {NULL, first, gb_min(step, rows->rows - first),
                              self->vectors.precision, sparse};
        status = gb_rows_copy(rows, run, self->device->threads, &part.rows);
        if (status == GB_OK)
            status =
                GB_RUN(self->device, gb_cpu_svm_predict, gb_cuda_svm_predict, self->handle, &part);
        gb_rows_free(&part.rows);
    }
    return status;
}

static gb_status predict_on_device(gb_svm_predictor *self, gb_svm_query *query) {
    GB_TRY(send_model(self, query));
    if (self->arithmetic == UNDECIDED)
        GB_TRY(choose_arithmetic(self));
    query->in_double =
        self->arithmetic == IN_DOUBLE || !gb_svm_kernel_is_radial(self->model.kernel);
    if (has_form(&query->rows, self->vectors.precision, self->vectors.starts != NULL))
        return GB_RUN(self->device, gb_cpu_svm_predict, gb_cuda_svm_predict, self->handle, query);
    return predict_converted(self, query);
}

/* Writes `length` numbers for each of the query's rows, unless `to` is NULL. */
static gb_status repeat(gb_device *device, const gb_svm_query *query, const double *numbers,
                        size_t length, double *to) {
    if (!to)
        return GB_OK;
    size_t count = gb_product(query->rows.rows, length);
    double *host = query->where == GB_HOST ? to : gb_host_allocate(count, sizeof *host);
    if (!host)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        host[i] = numbers[i % length];
    if (host == to)
        return GB_OK;
    gb_status status = gb_upload(device, to, host, count * sizeof *host);
    free(host);
    return status;
}

/* A regression whose targets all lie within epsilon of one value has no support vectors. */
static gb_status predict_by_rho(const gb_svm_predictor *self, const gb_svm_query *query) {
    size_t pairs = gb_svm_pair_count(self->model.class_count);
    double *values = gb_host_allocate(pairs, sizeof *values);
    uint32_t *votes = gb_host_allocate(self->model.class_count, sizeof *votes);
    gb_status status = values && votes ? GB_OK : GB_NO_MEMORY;
    for (size_t i = 0; status == GB_OK && i < pairs; i++)
        values[i] = -self->model.rho[i];
    if (status == GB_OK)
        status = repeat(self->device, query, values, pairs, query->values);
    if (status == GB_OK && query->predictions) {
        double label = gb_svm_vote(&self->model, values, votes);
        status = repeat(self->device, query, &label, 1, query->predictions);
    }
    free(values);
    free(votes);
    return status;
}

gb_status gb_svm_predictor_run(gb_svm_predictor *predictor, gb_location where, const gb_rows *rows,
                               double *predictions, double *values) {
    GB_REQUIRE(predictor && rows && (predictions || values || rows->rows == 0));
    const gb_svm_contents *model = &predictor->model;
    where = gb_is_gpu(predictor->device) ? where : GB_HOST;
    GB_TRY(gb_svm_check_rows(rows, where, "rows"));
    if (rows->features != model->vectors.features)
        return gb_fail(GB_INVALID, "the rows have %zu features and the model has %zu",
                       rows->features, model->vectors.features);
    if (predictions && model->task == GB_SVM_CLASSIFY && !model->labels)
        return gb_fail(GB_INVALID, "the model's labels must not be NULL");
    if (rows->rows == 0)
        return GB_OK;
    gb_svm_query query = {.rows = *rows,
                          .where = where,
                          .is_only = predictor->runs_once,
                          .predictions = predictions,
                          .values = values};
    if (model->vectors.rows == 0)
        return predict_by_rho(predictor, &query);
    gb_status status =
        gb_svm_name_non_finite(predict_on_device(predictor, &query), where, rows, "rows");
    return gb_svm_name_non_finite(status, predictor->where, &model->vectors, "support vectors");
}

gb_svm_contents gb_svm_contents_of(const gb_svm_model *model) {
    return (gb_svm_contents){.task = model->task,
                             .kernel = {.gamma = model->gamma},
                             .class_count = model->class_count,
                             .labels = model->labels,
                             .class_sizes = model->class_sizes,
                             .rho = model->rho,
                             .vectors = gb_rows_of(&model->vectors),
                             .coefficients = model->coefficients};
}

static gb_status predict_once(gb_device *device, gb_location where, const gb_svm_model *model,
                              const gb_samples *samples, double *predictions, double *values) {
    if (!device || !model || !samples || (!predictions && !values && samples->rows > 0))
        return gb_fail(GB_INVALID, "the device, model, rows and output must not be NULL");
    gb_svm_contents contents = gb_svm_contents_of(model);
    gb_rows rows = gb_rows_of(samples);
    gb_svm_predictor *predictor;
    GB_TRY(gb_svm_predictor_open(device, where, &contents, &predictor));
    predictor->runs_once = true;
    if (values)
        predictor->arithmetic = IN_OWN_PRECISION;
    gb_status status =
        values && rows.precision != contents.vectors.precision
            ? gb_fail(GB_INVALID, "the rows and the support vectors differ in precision")
            : gb_svm_predictor_run(predictor, where, &rows, predictions, values);
    gb_svm_predictor_close(predictor);
    return status;
}

gb_status gb_svm_predict(gb_device *device, const gb_svm_model *model, const gb_samples *rows,
                         double *predictions) {
    return predict_once(device, GB_HOST, model, rows, predictions, NULL);
}

gb_status gb_svm_decide(gb_device *device, gb_location where, const gb_svm_model *model,
                        const gb_samples *rows, double *values) {
    return predict_once(device, where, model, rows, NULL, values);
}
