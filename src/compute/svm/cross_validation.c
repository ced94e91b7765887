/* Cross-validation on the folds that svm-train -v draws, so that the two can be compared. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <stdlib.h>

typedef struct {
    gb_svm_data *data;
    const gb_svm_parameters *parameters;
    const double *labels;
    bool calibrated;
    gb_svm_dice dice;
    gb_svm_classes strata; /* each fold takes an equal slice of each */
    gb_svm_shortfall shortfall;
    uint32_t *kept, *held; /* these three hold the current fold */
    double *predicted;
} validation;

gb_status gb_svm_predict_listed(gb_svm_data *data, gb_svm_contents *model, const uint32_t *listed,
                                size_t count, double *predictions) {
    const gb_rows *all;
    GB_TRY(gb_svm_host_rows(data, &all));
    GB_TRY(gb_svm_fetch_vectors(data, model));
    gb_rows_choice choice = {listed, 0, count, all->precision, all->starts != NULL};
    gb_rows rows;
    gb_svm_predictor *predictor = NULL;
    gb_status status = gb_rows_copy(all, choice, data->device->threads, &rows);
    if (status == GB_OK)
        status = gb_svm_predictor_open(data->device, GB_HOST, model, &predictor);
    if (status == GB_OK)
        status = model->probability_b
                     ? gb_svm_predictor_chances(predictor, &rows, predictions, NULL)
                     : gb_svm_predictor_run(predictor, GB_HOST, &rows, predictions, NULL);
    gb_svm_predictor_close(predictor);
    gb_rows_free(&rows);
    return status;
}

/* Returns the number of rows held out. */
static size_t split(validation *work, size_t fold, size_t folds) {
    const gb_svm_classes *strata = &work->strata;
    size_t kept = 0, held = 0;
    for (size_t group = 0; group < strata->count; group++) {
        const uint32_t *rows = strata->rows + strata->starts[group];
        size_t size = strata->starts[group + 1] - strata->starts[group];
        size_t begin = fold * size / folds, end = (fold + 1) * size / folds;
        for (size_t i = 0; i < size; i++) {
            if (i >= begin && i < end)
                work->held[held++] = rows[i];
            else
                work->kept[kept++] = rows[i];
        }
    }
    return held;
}

static gb_status train_and_predict(validation *work, const gb_svm_classes *classes, size_t held) {
    if (work->parameters->task == GB_SVM_CLASSIFY && classes->count == 1) {
        /* The fold took every row of the other classes. */
        for (size_t i = 0; i < held; i++)
            work->predicted[i] = classes->labels[0];
        return GB_OK;
    }
    gb_svm_contents model = {0};
    gb_status status =
        gb_svm_fit(work->data, work->parameters, work->labels, classes, &work->shortfall, &model);
    if (status == GB_OK && work->calibrated)
        status = gb_svm_calibrate_classes(work->data, work->parameters, classes, &work->dice,
                                          &work->shortfall, &model);
    if (status == GB_OK)
        status = gb_svm_predict_listed(work->data, &model, work->held, held, work->predicted);
    gb_svm_contents_free(&model);
    return status;
}

static gb_status run_fold(validation *work, size_t fold, size_t folds, double *predictions) {
    size_t held = split(work, fold, folds), kept = work->data->given.rows - held;
    if (held == 0)
        return GB_OK;
    if (kept == 0)
        return gb_fail(GB_INVALID, "cross-validation needs a class with more than one row");
    const double *labels = work->parameters->task == GB_SVM_CLASSIFY ? work->labels : NULL;
    gb_svm_classes classes;
    gb_status status = gb_svm_group(labels, work->kept, kept, &classes);
    if (status == GB_OK)
        status = train_and_predict(work, &classes, held);
    gb_svm_classes_free(&classes);
    for (size_t i = 0; status == GB_OK && i < held; i++)
        predictions[work->held[i]] = work->predicted[i];
    return status;
}

static gb_status run_folds(validation *work, size_t folds, unsigned seed, double *predictions) {
    size_t rows = work->data->given.rows;
    bool by_class = work->parameters->task == GB_SVM_CLASSIFY && folds < rows;
    GB_TRY(gb_svm_group(by_class ? work->labels : NULL, NULL, rows, &work->strata));
    const size_t *starts = work->strata.starts;
    gb_svm_seed(&work->dice, seed);
    for (size_t group = 0; group < work->strata.count; group++)
        gb_svm_shuffle(&work->dice, work->strata.rows + starts[group],
                       starts[group + 1] - starts[group]);
    for (size_t fold = 0; fold < folds; fold++)
        GB_TRY(run_fold(work, fold, folds, predictions));
    return gb_svm_shortfall_status(&work->shortfall);
}

static gb_status validate(gb_svm_data *data, const gb_svm_parameters *parameters,
                          const double *labels, size_t folds, unsigned seed, bool calibrated,
                          double *predictions) {
    GB_REQUIRE(data && parameters && labels && predictions);
    size_t rows = data->given.rows;
    GB_TRY(gb_svm_check_training(data->device, parameters, labels, rows));
    if (folds < 2 || rows < 2)
        return gb_fail(GB_INVALID, "cross-validation needs at least 2 folds and 2 rows");

    validation work = {
        .data = data,
        .parameters = parameters,
        .labels = labels,
        .calibrated = calibrated && parameters->task == GB_SVM_CLASSIFY,
        .kept = gb_host_allocate(rows, sizeof(uint32_t)),
        .held = gb_host_allocate(rows, sizeof(uint32_t)),
        .predicted = gb_host_allocate(rows, sizeof(double)),
    };
    gb_status status = GB_NO_MEMORY;
    if (work.kept && work.held && work.predicted)
        status = run_folds(&work, gb_min(folds, rows), seed, predictions);
    gb_svm_classes_free(&work.strata);
    free(work.kept);
    free(work.held);
    free(work.predicted);
    return status;
}

gb_status gb_svm_data_cross_validate(gb_svm_data *data, const gb_svm_parameters *parameters,
                                     const double *labels, size_t folds, unsigned seed,
                                     double *predictions) {
    return validate(data, parameters, labels, folds, seed, false, predictions);
}

gb_status gb_svm_cross_validate_calibrated(gb_svm_data *data, const gb_svm_parameters *parameters,
                                           const double *labels, size_t folds, unsigned seed,
                                           double *predictions) {
    return validate(data, parameters, labels, folds, seed, true, predictions);
}

gb_status gb_svm_cross_validate(gb_device *device, const gb_svm_parameters *parameters,
                                const gb_samples *samples, const double *labels, size_t folds,
                                unsigned seed, double *predictions) {
    if (!predictions)
        return gb_fail(GB_INVALID, "the predictions must not be NULL");
    gb_svm_data *data;
    GB_TRY(gb_svm_open_samples(device, GB_HOST, parameters, samples, labels, &data));
    gb_status status =
        gb_svm_data_cross_validate(data, parameters, labels, folds, seed, predictions);
    gb_svm_data_close(data);
    return status;
}
