/* cuSVM's two calls over the library's solver and predictor. */
#include "mex/array.h"
#include "mex/commands.h"
#include "mex/session.h"

#include <math.h>

static gb_status read_real_matrix(const mxArray *value, const char *name, array *matrix) {
    GB_TRY(array_borrow(value, name, matrix));
    if (matrix->is_complex)
        return REFUSE("class", "%s must be real", name);
    if (matrix->rank > 2)
        return REFUSE("shape", "%s must be a matrix, not %s", name, array_size_text(matrix).text);
    return GB_OK;
}

/* The library takes each sample's features side by side. */
static gb_status read_samples(const mxArray *value, const char *name, gb_samples *samples) {
    array matrix;
    void *rows = NULL;
    GB_TRY(read_real_matrix(value, name, &matrix));
    GB_TRY(session_temporary(GB_HOST, array_plane_bytes(&matrix), &rows));
    *samples = (gb_samples){matrix.sizes[0], matrix.sizes[1], matrix.precision, rows};
    transpose(matrix.precision, samples->features, samples->rows, matrix.planes[REAL], rows);
    return GB_OK;
}

static gb_status allocate_doubles(size_t count, double **values) {
    return session_temporary(GB_HOST, gb_product(count, sizeof **values), (void **)values);
}

/* One finite value for each row of the matrix called `rows_name`. */
static gb_status read_column(const mxArray *value, const char *name, const char *rows_name,
                             size_t rows, double **column) {
    array vector;
    GB_TRY(read_real_matrix(value, name, &vector));
    if (array_count(&vector) != rows || gb_min(vector.sizes[0], vector.sizes[1]) > 1)
        return REFUSE("shape",
                      "%s must be a vector with a value for each of the %zu rows of %s, not %s",
                      name, rows, rows_name, array_size_text(&vector).text);
    GB_TRY(allocate_doubles(rows, column));
    for (size_t i = 0; i < rows; i++)
        if (!isfinite((*column)[i] = gb_element(vector.planes[REAL], vector.precision, i)))
            return gb_fail(GB_INVALID, "%s(%zu) is not finite", name, i + 1);
    return GB_OK;
}

static gb_status create_matrix(gb_precision precision, size_t rows, size_t columns, mxArray **value,
                               void **values) {
    array matrix = {.precision = precision, .rank = 2, .sizes = {rows, columns}};
    GB_TRY(array_create(&matrix, value));
    *values = matrix.planes[REAL];
    return GB_OK;
}

/* [alphas, beta, svs], with the positive coefficients first. */
static gb_status give_model(mex_call *call, const gb_samples *samples, const double *coefficients,
                            double rho) {
    gb_precision precision = samples->precision;
    size_t count = 0, positives = 0, features = samples->features;
    for (size_t row = 0; row < samples->rows; row++) {
        count += coefficients[row] != 0;
        positives += coefficients[row] > 0;
    }
    void *alphas = NULL, *beta = NULL, *vectors = NULL;
    GB_TRY(create_matrix(precision, count, 1, &call->results[0], &alphas));
    GB_TRY(create_matrix(precision, 1, 1, &call->results[1], &beta));
    GB_TRY(create_matrix(precision, count, features, &call->results[2], &vectors));
    gb_store(beta, precision, 0, -rho);
    size_t next_positive = 0, next_negative = positives;
    for (size_t row = 0; row < samples->rows; row++) {
        if (coefficients[row] == 0)
            continue;
        size_t place = coefficients[row] > 0 ? next_positive++ : next_negative++;
        gb_store(alphas, precision, place, coefficients[row]);
        for (size_t i = 0; i < features; i++)
            gb_store(vectors, precision, i * count + place,
                     gb_element(samples->values, precision, row * features + i));
    }
    return GB_OK;
}

static gb_status read_parameters(const mex_call *call, gb_svm_parameters *parameters) {
    GB_TRY(call_read_number(call->arguments[2], "C", &parameters->c));
    GB_TRY(call_read_number(call->arguments[3], "gamma", &parameters->gamma));
    if (!mxIsEmpty(call->arguments[4])) {
        parameters->task = GB_SVM_REGRESS;
        GB_TRY(call_read_number(call->arguments[4], "eps", &parameters->epsilon));
    }
    if (call->count > 5 && !mxIsEmpty(call->arguments[5]))
        GB_TRY(call_read_number(call->arguments[5], "stoppingcrit", &parameters->tolerance));
    return GB_OK;
}

gb_status command_svm_train(mex_call *call) {
    gb_samples samples;
    double *targets = NULL, *coefficients = NULL;
    GB_TRY(read_samples(call->arguments[1], "train", &samples));
    GB_TRY(read_column(call->arguments[0], "y", "train", samples.rows, &targets));
    gb_svm_parameters parameters = gb_svm_defaults(samples.features);
    GB_TRY(read_parameters(call, &parameters));
    GB_TRY(allocate_doubles(samples.rows, &coefficients));

    gb_svm_solution solution;
    gb_status status = gb_svm_solve(session_device(), GB_HOST, &parameters, &samples, targets,
                                    coefficients, &solution);
    if (status == GB_NOT_CONVERGED)
        mexWarnMsgIdAndTxt("gpubench:notConverged", "cuSVMTrain: %s", gb_last_error());
    else if (status != GB_OK)
        return status;
    return give_model(call, &samples, coefficients, solution.rho);
}

/* A classifier's decision values are those of a regression with the same coefficients. */
static gb_status read_model(const mex_call *call, gb_svm_model *model, double *rho) {
    double *coefficients = NULL, beta = 0;
    *model = (gb_svm_model){.task = GB_SVM_REGRESS, .class_count = 2, .rho = rho};
    GB_TRY(read_samples(call->arguments[1], "svs", &model->vectors));
    GB_TRY(read_column(call->arguments[2], "alphas", "svs", model->vectors.rows, &coefficients));
    GB_TRY(call_read_number(call->arguments[3], "beta", &beta));
    if (!isfinite(beta))
        return gb_fail(GB_INVALID, "beta is not finite");
    model->coefficients = coefficients;
    *rho = -beta;
    return call_read_number(call->arguments[4], "gamma", &model->gamma);
}

gb_status command_svm_predict(mex_call *call) {
    gb_samples rows;
    gb_svm_model model;
    double rho = 0, regress = 0, *values = NULL;
    GB_TRY(read_samples(call->arguments[0], "test", &rows));
    GB_TRY(read_model(call, &model, &rho));
    GB_TRY(call_read_number(call->arguments[5], "regind", &regress));
    if (regress != 0 && regress != 1)
        return gb_fail(GB_INVALID, "regind must be 0 to classify or 1 to regress, not %g", regress);
    if (rows.features != model.vectors.features)
        return REFUSE("shape", "test has %zu columns and svs has %zu", rows.features,
                      model.vectors.features);
    GB_TRY(allocate_doubles(rows.rows, &values));
    GB_TRY(gb_svm_predict(session_device(), &model, &rows, values));

    gb_precision precision = rows.precision == GB_F64 ? GB_F64 : model.vectors.precision;
    void *predictions = NULL;
    GB_TRY(create_matrix(precision, rows.rows, 1, &call->results[0], &predictions));
    for (size_t i = 0; i < rows.rows; i++)
        gb_store(predictions, precision, i, regress == 1 ? values[i] : values[i] > 0 ? 1 : -1);
    return GB_OK;
}
