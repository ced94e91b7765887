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
    gb_svm_folds folds;
    gb_svm_shortfall shortfall;
    uint32_t *rows; /* these two hold the current fold */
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
        status =
            gb_svm_predict_listed(work->data, &model, work->rows + classes->starts[classes->count],
                                  held, work->predicted);
    gb_svm_contents_free(&model);
    return status;
}

static gb_status run_fold(validation *work, size_t fold, double *predictions) {
    size_t kept = gb_svm_split(&work->folds, fold, work->rows),
           held = work->data->given.rows - kept;
    if (held == 0)
        return GB_OK;
    const double *labels = work->parameters->task == GB_SVM_CLASSIFY ? work->labels : NULL;
    gb_svm_classes classes;
    gb_status status = gb_svm_group(labels, work->rows, kept, &classes);
    if (status == GB_OK)
        status = train_and_predict(work, &classes, held);
    gb_svm_classes_free(&classes);
    for (size_t i = 0; status == GB_OK && i < held; i++)
        predictions[work->rows[kept + i]] = work->predicted[i];
    return status;
}

static gb_status run_folds(validation *work, size_t folds, unsigned seed, double *predictions) {
    gb_svm_seed(&work->dice, seed);
    GB_TRY(gb_svm_draw_folds(work->parameters->task, work->labels, work->data->given.rows, folds,
                             &work->dice, &work->folds));
    for (size_t fold = 0; fold < work->folds.count; fold++)
        GB_TRY(run_fold(work, fold, predictions));
    return gb_svm_shortfall_status(&work->shortfall);
}

static gb_status validate(gb_svm_data *data, const gb_svm_parameters *parameters,
                          const double *labels, size_t folds, unsigned seed, bool calibrated,
                          double *predictions) {
    GB_REQUIRE(data && parameters && labels && predictions);
    size_t rows = data->given.rows;
    GB_TRY(gb_svm_check_training(data->device, parameters, labels, rows));
    validation work = {
        .data = data,
        .parameters = parameters,
        .labels = labels,
        .calibrated = calibrated && parameters->task == GB_SVM_CLASSIFY,
        .rows = gb_host_allocate(rows, sizeof(uint32_t)),
        .predicted = gb_host_allocate(rows, sizeof(double)),
    };
    gb_status status = GB_NO_MEMORY;
    if (work.rows && work.predicted)
        status = run_folds(&work, folds, seed, predictions);
    gb_svm_classes_free(&work.folds.strata);
    free(work.rows);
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
