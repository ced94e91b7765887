#include "compute/svm/arguments.h"

#include "base/host.h"
#include "base/status.h"
#include "compute/svm/classes.h"
#include "compute/svm/rows.h"

#include <math.h>

/* Solvers number their variables with 32-bit integers, and regression has two for each row. */
enum { MAX_TRAINING_ROWS = INT32_MAX / 2 };

/* Of a starting point's sum, against its magnitudes: rounding may leave this much. */
static const double START_IMBALANCE = 1e-10;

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
    GB_TRY(check_positive("C", parameters->c));
    GB_TRY(check_not_negative("gamma", parameters->gamma));
    GB_TRY(check_positive("the tolerance", parameters->tolerance));
    if (parameters->task == GB_SVM_REGRESS)
        GB_TRY(check_not_negative("epsilon", parameters->epsilon));
    return check_weights(parameters);
}

gb_status gb_svm_check_solver(const gb_device *device, gb_svm_solver solver) {
    if (solver != GB_SVM_FASTEST && solver != GB_SVM_SMO)
        return gb_fail(GB_INVALID, "unknown SVM solver %d", (int)solver);
    if (solver == GB_SVM_SMO && gb_is_gpu(device))
        return gb_fail(GB_UNSUPPORTED, "the SMO solver runs on the CPU only");
    return GB_OK;
}

gb_status gb_svm_check_kernel(gb_svm_kernel kernel) {
    if ((unsigned)kernel.type > GB_SVM_SIGMOID)
        return gb_fail(GB_INVALID, "unknown SVM kernel %d", (int)kernel.type);
    if (!isfinite(kernel.coef0))
        return gb_fail(GB_INVALID, "coef0 must be a finite number, not %g", kernel.coef0);
    GB_TRY(check_not_negative("gamma", kernel.gamma));
    return GB_OK;
}

static gb_status check_sparse(const gb_rows *rows, gb_location where, const char *what) {
    if (rows->features > UINT32_MAX)
        return gb_fail(GB_INVALID, "sparse %s have at most %u features", what, UINT32_MAX);
    for (size_t row = 0; row <= rows->rows; row++)
        if (row == 0 ? rows->starts[0] != 0 : rows->starts[row] < rows->starts[row - 1])
            return gb_fail(GB_INVALID, "the starts of the %s must begin at 0 and never fall", what);
    if (gb_rows_size(rows) > 0 && !rows->columns)
        return gb_fail(GB_INVALID, "the columns of the %s are NULL", what);
    for (size_t row = 0; where == GB_HOST && row < rows->rows; row++)
        for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++)
            if (rows->columns[i] >= rows->features ||
                (i > rows->starts[row] && rows->columns[i] <= rows->columns[i - 1]))
                return gb_fail(GB_INVALID,
                               "the columns in row %zu of the %s must rise, and stay below %zu",
                               row + 1, what, rows->features);
    return GB_OK;
}

gb_status gb_svm_check_rows(const gb_rows *rows, gb_location where, const char *what) {
    if (rows->precision != GB_F32 && rows->precision != GB_F64)
        return gb_fail(GB_INVALID, "the %s must be f32 or f64", what);
    if (rows->features == 0)
        return gb_fail(GB_INVALID, "the %s have no features", what);
    if (rows->starts)
        GB_TRY(check_sparse(rows, where, what));
    else if (gb_product(gb_product(rows->rows, rows->features), sizeof(double)) > PTRDIFF_MAX)
        return gb_fail(GB_INVALID, "%zu %s of %zu features are more than memory can address",
                       rows->rows, what, rows->features);
    if (gb_rows_size(rows) > 0 && !rows->values)
        return gb_fail(GB_INVALID, "the values of the %s are NULL", what);
    return GB_OK;
}

gb_status gb_svm_check_samples(const gb_rows *samples, gb_location where) {
    GB_TRY(gb_svm_check_rows(samples, where, "samples"));
    if (samples->rows == 0)
        return gb_fail(GB_INVALID, "there are no samples to train on");
    if (samples->rows > MAX_TRAINING_ROWS)
        return gb_fail(GB_INVALID, "%zu samples are more than the limit of %d", samples->rows,
                       MAX_TRAINING_ROWS);
    return GB_OK;
}

static const char *name_of_non_finite(double value) {
    return isnan(value) ? "NaN" : "infinite";
}

gb_status gb_svm_check_finite(const gb_rows *rows, const char *what) {
    for (size_t row = 0; row < rows->rows; row++)
        for (size_t i = gb_rows_start(rows, row); i < gb_rows_start(rows, row + 1); i++) {
            double value = gb_element(rows->values, rows->precision, i);
            if (!isfinite(value))
                return gb_fail(GB_INVALID, "feature %zu in row %zu of the %s is %s",
                               (rows->starts ? rows->columns[i] : i % rows->features) + 1, row + 1,
                               what, name_of_non_finite(value));
        }
    return GB_OK;
}

gb_status gb_svm_name_non_finite(gb_status status, gb_location where, const gb_rows *rows,
                                 const char *what) {
    if (status == GB_INVALID && where == GB_HOST)
        GB_TRY(gb_svm_check_finite(rows, what));
    return status;
}

static gb_status check_labels(const double *labels, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(labels[i]))
            return gb_fail(GB_INVALID, "the label of row %zu is %s", i + 1,
                           name_of_non_finite(labels[i]));
    return GB_OK;
}

gb_status gb_svm_check_training(const gb_device *device, const gb_svm_parameters *parameters,
                                const double *labels, size_t rows) {
    GB_TRY(gb_svm_check_parameters(parameters));
    GB_TRY(gb_svm_check_solver(device, parameters->solver));
    GB_TRY(check_labels(labels, rows));
    return parameters->task == GB_SVM_CLASSIFY ? gb_svm_require_two_classes(labels, rows) : GB_OK;
}

static gb_status check_signs(const double *targets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(targets[i]) != 1)
            return gb_fail(GB_INVALID, "the label of row %zu is %g; it must be +1 or -1", i + 1,
                           targets[i]);
    return gb_svm_require_two_classes(targets, count);
}

static gb_status check_start(const gb_svm_problem *problem) {
    bool regress = problem->task == GB_SVM_REGRESS;
    double sum = 0, size = 0;
    for (size_t i = 0; i < problem->count; i++) {
        double start = problem->start[i];
        if (!(start <= (regress || problem->targets[i] > 0 ? problem->c_positive : 0) &&
              start >= (regress || problem->targets[i] < 0 ? -problem->c_negative : 0)))
            return gb_fail(GB_INVALID, "the start of row %zu, %g, is out of bounds", i + 1, start);
        sum += start;
        size += fabs(start);
    }
    if (fabs(sum) > START_IMBALANCE * size)
        return gb_fail(GB_INVALID, "the starting coefficients add up to %g, not to 0", sum);
    return GB_OK;
}

static gb_status check_subset(const gb_svm_problem *problem, size_t rows) {
    if (problem->count == 0 || problem->count > MAX_TRAINING_ROWS ||
        (!problem->subset && problem->count != rows))
        return gb_fail(GB_INVALID, "a problem on %zu samples cannot have %zu rows", rows,
                       problem->count);
    for (size_t i = 0; problem->subset && i < problem->count; i++)
        if (problem->subset[i] >= rows)
            return gb_fail(GB_INVALID, "the subset lists row %u, and the samples end at row %zu",
                           problem->subset[i], rows - 1);
    return GB_OK;
}

gb_status gb_svm_check_problem(const gb_svm_problem *problem, size_t rows) {
    if (!problem->targets || !problem->coefficients)
        return gb_fail(GB_INVALID, "the targets and the coefficients must not be NULL");
    GB_TRY(check_task(problem->task));
    GB_TRY(check_positive("C", problem->c_positive));
    GB_TRY(check_positive("C", problem->c_negative));
    GB_TRY(check_positive("the tolerance", problem->tolerance));
    GB_TRY(check_not_negative("epsilon", problem->epsilon));
    GB_TRY(check_subset(problem, rows));
    GB_TRY(check_labels(problem->targets, problem->count));
    if (problem->task == GB_SVM_REGRESS && problem->c_positive != problem->c_negative)
        return gb_fail(GB_INVALID, "regression has one C, for both signs");
    if (problem->task == GB_SVM_CLASSIFY && problem->epsilon != 0)
        return gb_fail(GB_INVALID, "epsilon must be 0 in classification");
    if (problem->task == GB_SVM_CLASSIFY)
        GB_TRY(check_signs(problem->targets, problem->count));
    return problem->start ? check_start(problem) : GB_OK;
}

static gb_status check_classes(const gb_svm_contents *model) {
    if (model->task == GB_SVM_REGRESS) {
        if (model->class_count != 2 || model->class_sizes)
            return gb_fail(GB_INVALID, "a regression model has class_count 2 and no class_sizes");
        return GB_OK;
    }
    bool has_one_label = model->class_count == 1 && model->vectors.rows == 0;
    if ((model->class_count < 2 && !has_one_label) || model->class_count > UINT32_MAX ||
        !model->class_sizes)
        return gb_fail(GB_INVALID, "a classifier needs two classes or more, and their sizes");
    size_t total = 0;
    for (size_t i = 0; i < model->class_count; i++)
        total += gb_min(model->class_sizes[i], model->vectors.rows + 1);
    if (total != model->vectors.rows)
        return gb_fail(GB_INVALID, "the model's class sizes do not add up to its %zu vectors",
                       model->vectors.rows);
    return GB_OK;
}

gb_status gb_svm_check_model(const gb_svm_contents *model, gb_location where) {
    GB_TRY(check_task(model->task));
    GB_TRY(gb_svm_check_rows(&model->vectors, where, "support vectors"));
    GB_TRY(check_classes(model));
    if (!model->rho || (!model->coefficients && model->vectors.rows > 0))
        return gb_fail(GB_INVALID, "the model's rho and coefficients must not be NULL");
    return GB_OK;
}
