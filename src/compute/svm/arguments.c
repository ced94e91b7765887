#include "compute/svm/arguments.h"

#include "base/host.h"
#include "base/status.h"
#include "compute/svm/classes.h"

#include <math.h>

/* Solvers number their variables with 32-bit integers, and regression has two for each row. */
enum { MAX_TRAINING_ROWS = INT32_MAX / 2 };

static gb_status check_positive(const char *name, double value) {
    if (!(value > 0 && isfinite(value)))
        return gb_fail(GB_INVALID, "%s must be a finite number above 0, not %g", name, value);
    return GB_OK;
}

static gb_status check_not_negative(const char *name, double value) {
    if (!(value >= 0 && isfinite(value)))
        return gb_fail(GB_INVALID, "%s must be a finite number, 0 or more, not %g", name, value);
    return GB_OK;
}

static gb_status check_task(gb_svm_task task) {
    if (task != GB_SVM_CLASSIFY && task != GB_SVM_REGRESS)
        return gb_fail(GB_INVALID, "unknown SVM task %d", (int)task);
    return GB_OK;
}

static gb_status check_weights(const gb_svm_parameters *parameters) {
    if (parameters->weight_count > 0 && !parameters->weights)
        return gb_fail(GB_INVALID, "the class weights are NULL");
    if (parameters->weight_count > 0 && parameters->task == GB_SVM_REGRESS)
        return gb_fail(GB_INVALID, "class weights do not apply to regression");
    for (size_t i = 0; i < parameters->weight_count; i++) {
        const gb_svm_weight *entry = &parameters->weights[i];
        GB_TRY(check_positive("a class weight", entry->weight));
        GB_TRY(check_positive("C times a class weight", gb_svm_bound(parameters, entry->label)));
    }
    return GB_OK;
}

gb_status gb_svm_check_parameters(const gb_svm_parameters *parameters) {
    GB_TRY(check_task(parameters->task));
    if (parameters->solver != GB_SVM_FASTEST && parameters->solver != GB_SVM_SMO)
        return gb_fail(GB_INVALID, "unknown SVM solver %d", (int)parameters->solver);
    GB_TRY(check_positive("C", parameters->c));
    GB_TRY(check_not_negative("gamma", parameters->gamma));
    GB_TRY(check_positive("the tolerance", parameters->tolerance));
    if (parameters->task == GB_SVM_REGRESS)
        GB_TRY(check_not_negative("epsilon", parameters->epsilon));
    return check_weights(parameters);
}

gb_status gb_svm_check_shape(const gb_samples *samples, const char *what) {
    if (samples->precision != GB_F32 && samples->precision != GB_F64)
        return gb_fail(GB_INVALID, "the %s must be f32 or f64", what);
    if (samples->features == 0)
        return gb_fail(GB_INVALID, "the %s have no features", what);
    if (gb_product(gb_product(samples->rows, samples->features), sizeof(double)) > PTRDIFF_MAX)
        return gb_fail(GB_INVALID, "%zu %s of %zu features are more than memory can address",
                       samples->rows, what, samples->features);
    if (samples->rows > 0 && !samples->values)
        return gb_fail(GB_INVALID, "the values of the %s are NULL", what);
    return GB_OK;
}

static const char *name_of_non_finite(double value) {
    return isnan(value) ? "NaN" : "infinite";
}

gb_status gb_svm_check_finite(const gb_samples *samples, const char *what) {
    for (size_t i = 0; i < samples->rows * samples->features; i++) {
        double value = gb_element(samples->values, samples->precision, i);
        if (!isfinite(value))
            return gb_fail(GB_INVALID, "feature %zu in row %zu of the %s is %s",
                           i % samples->features + 1, i / samples->features + 1, what,
                           name_of_non_finite(value));
    }
    return GB_OK;
}

gb_status gb_svm_check_training(const gb_device *device, const gb_svm_parameters *parameters,
                                const gb_samples *samples, const double *labels) {
    if (!device || !parameters || !samples || !labels)
        return gb_fail(GB_INVALID, "the device, parameters, samples and labels must not be NULL");
    GB_TRY(gb_svm_check_shape(samples, "samples"));
    GB_TRY(gb_svm_check_parameters(parameters));
    if (parameters->solver == GB_SVM_SMO && gb_is_gpu(device))
        return gb_fail(GB_UNSUPPORTED, "the SMO solver runs on the CPU only");
    if (samples->rows == 0)
        return gb_fail(GB_INVALID, "there are no samples to train on");
    if (samples->rows > MAX_TRAINING_ROWS)
        return gb_fail(GB_INVALID, "%zu samples are more than the limit of %d", samples->rows,
                       MAX_TRAINING_ROWS);
    for (size_t i = 0; i < samples->rows; i++)
        if (!isfinite(labels[i]))
            return gb_fail(GB_INVALID, "the label of row %zu is %s", i + 1,
                           name_of_non_finite(labels[i]));
    return GB_OK;
}

static gb_status check_classes(const gb_svm_model *model) {
    if (model->task == GB_SVM_REGRESS) {
        if (model->class_count != 2 || model->class_sizes)
            return gb_fail(GB_INVALID, "a regression model has class_count 2 and no class_sizes");
        return GB_OK;
    }
    if (model->class_count < 2 || model->class_count > UINT32_MAX || !model->class_sizes)
        return gb_fail(GB_INVALID, "a classifier needs two classes or more, and their sizes");
    size_t total = 0;
    for (size_t i = 0; i < model->class_count; i++)
        total += gb_min(model->class_sizes[i], model->vectors.rows + 1);
    if (total != model->vectors.rows)
        return gb_fail(GB_INVALID, "the model's class sizes do not add up to its %zu vectors",
                       model->vectors.rows);
    return GB_OK;
}

gb_status gb_svm_check_prediction(const gb_device *device, const gb_svm_model *model,
                                  const gb_samples *rows, const double *output) {
    if (!device || !model || !rows || (!output && rows->rows > 0))
        return gb_fail(GB_INVALID, "the device, model, rows and output must not be NULL");
    GB_TRY(check_task(model->task));
    GB_TRY(check_not_negative("gamma", model->gamma));
    GB_TRY(gb_svm_check_shape(&model->vectors, "support vectors"));
    GB_TRY(gb_svm_check_shape(rows, "rows"));
    GB_TRY(check_classes(model));
    if (!model->rho || (!model->coefficients && model->vectors.rows > 0))
        return gb_fail(GB_INVALID, "the model's rho and coefficients must not be NULL");
    if (rows->features != model->vectors.features)
        return gb_fail(GB_INVALID, "the rows have %zu features and the model has %zu",
                       rows->features, model->vectors.features);
    return GB_OK;
}
