/* The back end's entries, over a solver of one problem at a time on dense rows. */
#include "base/host.h"
#include "base/status.h"
#include "compute/svm/cuda/posed.h"

#include <stdlib.h>

enum { VALUES_AT_ONCE = 1 << 23 };

typedef struct {
    gb_location where;
    gb_svm_contents contents; /* a data set has only the vectors */
} handle;

static gb_samples samples_of(const gb_rows *rows) {
    return (gb_samples){rows->rows, rows->features, rows->precision, rows->values};
}

gb_status gb_cuda_svm_open_model(void *context, gb_location where, const gb_svm_contents *contents,
                                 void **model) {
    (void)context;
    if (contents->vectors.starts)
        return gb_fail(GB_UNSUPPORTED, "this device takes dense rows only");
    handle *self = *model = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    *self = (handle){where, *contents};
    return GB_OK;
}

gb_status gb_cuda_svm_close_model(void *context, void *model) {
    (void)context;
    free(model);
    return GB_OK;
}

gb_status gb_cuda_svm_open_data(void *context, gb_location where, const gb_rows *rows,
                                void **data) {
    return gb_cuda_svm_open_model(context, where, &(gb_svm_contents){.vectors = *rows}, data);
}

gb_status gb_cuda_svm_close_data(void *context, void *data) {
    return gb_cuda_svm_close_model(context, data);
}

gb_status gb_cuda_svm_solve(void *context, void *data, const gb_svm_batch *batch,
                            gb_svm_report *reports) {
    const handle *self = data;
    for (size_t i = 0; i < batch->count; i++) {
        const gb_svm_problem *problem = &batch->problems[i];
        gb_svm_posed posed = {.samples = samples_of(&self->contents.vectors),
                              .where = self->where,
                              .subset = problem->subset,
                              .count = problem->count,
                              .targets = problem->targets,
                              .task = problem->task,
                              .c_positive = problem->c_positive,
                              .c_negative = problem->c_negative,
                              .gamma = problem->kernel.gamma,
                              .epsilon = problem->epsilon,
                              .tolerance = problem->tolerance,
                              .memory_budget = batch->memory_budget};
        gb_status status =
            gb_svm_solve_posed(context, &posed, problem->coefficients, &reports[i].solution);
        reports[i].converged = status == GB_OK;
        if (status != GB_OK && status != GB_NOT_CONVERGED)
            return status;
    }
    return GB_OK;
}

static gb_status decide(void *context, const handle *self, const gb_samples *rows, bool in_double,
                        double *values) {
    const gb_svm_contents *model = &self->contents;
    gb_svm_model dense = {
        model->task,        model->kernel.gamma, model->class_count,          model->labels,
        model->class_sizes, model->rho,          samples_of(&model->vectors), model->coefficients};
    return gb_svm_decide_posed(context, self->where, &dense, rows, in_double, values);
}

static gb_status vote(const gb_svm_contents *model, const double *values, size_t rows,
                      uint32_t *votes, double *predictions) {
    size_t pairs = gb_svm_pair_count(model->class_count);
    for (size_t i = 0; i < rows * pairs; i++)
        if (!isfinite(values[i]))
            return gb_fail(GB_FAILED, "a decision value is not finite");
    for (size_t i = 0; i < rows; i++)
        predictions[i] = gb_svm_vote(model, values + i * pairs, votes);
    return GB_OK;
}

static gb_status require_finite(const gb_rows *rows) {
    for (size_t i = 0; i < rows->rows * rows->features; i++)
        if (!isfinite(gb_element(rows->values, rows->precision, i)))
            return gb_fail(GB_INVALID, "a row holds NaN or infinity");
    return GB_OK;
}

gb_status gb_cuda_svm_predict(void *context, void *model, const gb_svm_query *query) {
    const handle *self = model;
    gb_samples rows = samples_of(&query->rows);
    if (query->where != self->where || (query->where == GB_DEVICE && query->predictions))
        return gb_fail(GB_UNSUPPORTED, "rows on a card need a model there, and give values only");
    if (query->predictions) {
        GB_TRY(require_finite(&query->rows));
        GB_TRY(require_finite(&self->contents.vectors));
    }
    if (!query->predictions)
        return decide(context, self, &rows, query->in_double, query->values);
    size_t pairs = gb_svm_pair_count(self->contents.class_count);
    size_t step = gb_min(rows.rows, gb_divide_up(VALUES_AT_ONCE, pairs));
    double *room = gb_host_allocate(query->values ? 0 : step, pairs * sizeof *room);
    uint32_t *votes = gb_host_allocate(self->contents.class_count, sizeof *votes);
    gb_status status = room && votes ? GB_OK : GB_NO_MEMORY;
    for (size_t first = 0; status == GB_OK && first < query->rows.rows; first += step) {
        double *values = query->values ? query->values + first * pairs : room;
        rows.rows = gb_min(step, query->rows.rows - first);
        rows.values = (const char *)query->rows.values +
                      first * rows.features * gb_element_size(rows.precision);
        status = decide(context, self, &rows, query->in_double, values);
        if (status == GB_OK)
            status = vote(&self->contents, values, rows.rows, votes, query->predictions + first);
    }
    free(room);
    free(votes);
    return status;
}
