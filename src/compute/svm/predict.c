/* Decision values from the device, and the votes that turn them into labels. */
#include "base/host.h"
#include "base/status.h"
#include "compute/device/operation.h"
#include "compute/svm/arguments.h"
#include "compute/svm/classes.h"
#include "compute/svm/solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows are predicted in batches of about this many features and decision values. */
enum { BATCH_VALUES = 1 << 23 };

/* A regression whose targets all lie within epsilon of one value has no support vectors. */
static gb_status decide_by_rho(gb_device *device, gb_location where, const gb_svm_model *model,
                               size_t rows, double *values) {
    size_t pairs = gb_svm_pair_count(model->class_count), count = gb_product(rows, pairs);
    double *host = where == GB_HOST ? values : gb_host_allocate(count, sizeof *host);
    if (!host)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        host[i] = -model->rho[i % pairs];
    if (host == values)
        return GB_OK;
    gb_status status = gb_upload(device, values, host, count * sizeof *host);
    free(host);
    return status;
}

gb_status gb_svm_decide(gb_device *device, gb_location where, const gb_svm_model *model,
                        const gb_samples *rows, double *values) {
    GB_TRY(gb_svm_check_prediction(device, model, rows, values));
    if (rows->precision != model->vectors.precision)
        return gb_fail(GB_INVALID, "the rows and the support vectors differ in precision");
    if (rows->rows == 0)
        return GB_OK;
    if (model->vectors.rows == 0)
        return decide_by_rho(device, where, model, rows->rows, values);
    return GB_RUN(device, gb_cpu_svm_decide, gb_cuda_svm_decide, where, model, rows, values);
}

/* A tie goes to the earlier class, as in LIBSVM. */
static double vote(const gb_svm_model *model, const double *values, size_t *votes) {
    memset(votes, 0, model->class_count * sizeof *votes);
    for (size_t first = 0; first < model->class_count; first++)
        for (size_t second = first + 1; second < model->class_count; second++)
            votes[*values++ > 0 ? first : second]++;
    size_t winner = 0;
    for (size_t i = 1; i < model->class_count; i++)
        if (votes[i] > votes[winner])
            winner = i;
    return model->labels[winner];
}

/* A float kernel value is off by up to about 1e-6, independently for each vector. Float will do
 * while that moves a decision value by less than training's usual tolerance. */
static bool float_suffices(const gb_svm_model *model) {
    double squares = 0;
    for (size_t i = 0; i < (model->class_count - 1) * model->vectors.rows; i++)
        squares += model->coefficients[i] * model->coefficients[i];
    return 1e-6 * sqrt(squares) < 1e-3;
}

/* Points `samples` at a copy of itself in `room`, unless it is in `precision` already. */
static void widen(gb_samples *samples, gb_precision precision, double *room) {
    if (samples->precision == precision)
        return;
    for (size_t i = 0; i < samples->rows * samples->features; i++)
        room[i] = ((const float *)samples->values)[i];
    samples->values = room;
    samples->precision = precision;
}

typedef struct {
    size_t batch_rows;
    double *vectors, *rows; /* for widening */
    double *values;
    size_t *votes;
} buffers;

static gb_status predict_batches(gb_device *device, const gb_svm_model *model,
                                 const gb_samples *rows, const buffers *room, double *predictions) {
    size_t pairs = gb_svm_pair_count(model->class_count);
    size_t row_bytes = rows->features * gb_element_size(rows->precision);
    for (size_t start = 0; start < rows->rows; start += room->batch_rows) {
        gb_samples batch = *rows;
        batch.rows = gb_min(room->batch_rows, rows->rows - start);
        batch.values = (const char *)rows->values + start * row_bytes;
        widen(&batch, model->vectors.precision, room->rows);
        GB_TRY(gb_svm_decide(device, GB_HOST, model, &batch, room->values));
        for (size_t i = 0; i < batch.rows * pairs; i++)
            if (!isfinite(room->values[i]))
                return gb_fail(GB_FAILED, "the decision value of row %zu is not finite",
                               start + i / pairs + 1);
        for (size_t i = 0; i < batch.rows; i++)
            predictions[start + i] = model->task == GB_SVM_REGRESS
                                         ? room->values[i]
                                         : vote(model, room->values + i * pairs, room->votes);
    }
    return GB_OK;
}

static double *room_to_widen(const gb_samples *samples, size_t rows, gb_precision precision) {
    return gb_host_allocate(samples->precision == precision ? 0 : rows * samples->features,
                            sizeof(double));
}

gb_status gb_svm_predict(gb_device *device, const gb_svm_model *model, const gb_samples *rows,
                         double *predictions) {
    GB_TRY(gb_svm_check_prediction(device, model, rows, predictions));
    if (model->task == GB_SVM_CLASSIFY && !model->labels)
        return gb_fail(GB_INVALID, "the model's labels must not be NULL");
    GB_TRY(gb_svm_check_finite(&model->vectors, "support vectors"));
    GB_TRY(gb_svm_check_finite(rows, "rows"));

    bool all_float = rows->precision == GB_F32 && model->vectors.precision == GB_F32;
    gb_precision precision = all_float && float_suffices(model) ? GB_F32 : GB_F64;
    size_t pairs = gb_svm_pair_count(model->class_count);
    size_t batch_rows = gb_min(rows->rows, gb_divide_up(BATCH_VALUES, rows->features + pairs));
    buffers room = {
        .batch_rows = batch_rows,
        .vectors = room_to_widen(&model->vectors, model->vectors.rows, precision),
        .rows = room_to_widen(rows, batch_rows, precision),
        .values = gb_host_allocate(batch_rows * pairs, sizeof(double)),
        .votes = gb_host_allocate(model->class_count, sizeof(size_t)),
    };
    gb_status status = GB_NO_MEMORY;
    if (room.vectors && room.rows && room.values && room.votes) {
        gb_svm_model widened = *model;
        widen(&widened.vectors, precision, room.vectors);
        status = predict_batches(device, &widened, rows, &room, predictions);
    }
    free(room.vectors);
    free(room.rows);
    free(room.values);
    free(room.votes);
    return status;
}
