/* cuSVM's two calls over the library's solver and predictor. */
#include "mex/commands.h"
#include "mex/session.h"
#include "mex/sparse.h"
#include "mex/svm_arguments.h"

#include <math.h>

/* [alphas, beta, svs], with the positive coefficients first. */
static gb_status give_model(mex_call *call, const gb_rows *samples, const double *coefficients,
                            double rho) {
    gb_precision precision = samples->precision;
    uint32_t *listed = NULL;
    GB_TRY(session_temporary(GB_HOST, samples->rows * sizeof *listed, (void **)&listed));
    size_t count = 0;
    for (int sign = 1; sign >= -1; sign -= 2)
        for (size_t row = 0; row < samples->rows; row++)
            if (sign * coefficients[row] > 0)
                listed[count++] = (uint32_t)row;
    void *alphas = NULL, *beta = NULL;
    GB_TRY(create_matrix(precision, count, 1, &call->results[0], &alphas));
    GB_TRY(create_matrix(precision, 1, 1, &call->results[1], &beta));
    gb_store(beta, precision, 0, -rho);
    for (size_t place = 0; place < count; place++)
        gb_store(alphas, precision, place, coefficients[listed[place]]);
    return give_vectors(samples, listed, count, &call->results[2]);
}

static gb_status read_parameters(const mex_call *call, gb_svm_problem *problem) {
    gb_svm_parameters usual = gb_svm_defaults(1);
    problem->tolerance = usual.tolerance;
    GB_TRY(call_read_number(call->arguments[2], "C", &problem->c_positive));
    problem->c_negative = problem->c_positive;
    GB_TRY(call_read_number(call->arguments[3], "gamma", &problem->kernel.gamma));
    if (!mxIsEmpty(call->arguments[4])) {
        problem->task = GB_SVM_REGRESS;
        GB_TRY(call_read_number(call->arguments[4], "eps", &problem->epsilon));
    }
    if (call->count > 5 && !mxIsEmpty(call->arguments[5]))
        GB_TRY(call_read_number(call->arguments[5], "stoppingcrit", &problem->tolerance));
    return GB_OK;
}

typedef struct {
    gb_rows samples;
    gb_svm_problem problem;
    gb_svm_report report;
} training;

static gb_status train(gb_device *device, void *untyped) {
    training *job = untyped;
    gb_svm_data *data = NULL;
    GB_TRY(gb_svm_data_open(device, GB_HOST, &job->samples, &data));
    gb_svm_batch batch = {.problems = &job->problem, .count = 1};
    gb_status status = gb_svm_solve_batch(data, &batch, &job->report);
    gb_svm_data_close(data);
    return status;
}

gb_status command_svm_train(mex_call *call) {
    training job = {0};
    double *targets = NULL;
    GB_TRY(read_samples(call->arguments[1], "train", &job.samples));
    GB_TRY(read_column(call->arguments[0], "y", "train", job.samples.rows, &targets));
    GB_TRY(read_parameters(call, &job.problem));
    GB_TRY(allocate_doubles(job.samples.rows, &job.problem.coefficients));
    job.problem.count = job.samples.rows;
    job.problem.targets = targets;

    gb_status status = run_where_possible(train, &job);
    if (status == GB_NOT_CONVERGED)
        mexWarnMsgIdAndTxt("gpubench:notConverged", "cuSVMTrain: %s", gb_last_error());
    else if (status != GB_OK)
        return status;
    return give_model(call, &job.samples, job.problem.coefficients, job.report.solution.rho);
}

/* A classifier's decision values are those of a regression with the same coefficients. */
static gb_status read_model(const mex_call *call, gb_svm_contents *model, double *rho) {
    double *coefficients = NULL, beta = 0;
    *model = (gb_svm_contents){.task = GB_SVM_REGRESS, .class_count = 2, .rho = rho};
    GB_TRY(read_samples(call->arguments[1], "svs", &model->vectors));
    GB_TRY(read_column(call->arguments[2], "alphas", "svs", model->vectors.rows, &coefficients));
    GB_TRY(call_read_number(call->arguments[3], "beta", &beta));
    if (!isfinite(beta))
        return gb_fail(GB_INVALID, "beta is not finite");
    model->coefficients = coefficients;
    *rho = -beta;
    return call_read_number(call->arguments[4], "gamma", &model->kernel.gamma);
}

typedef struct {
    const gb_svm_contents *model;
    const gb_rows *rows;
    double *values;
} prediction;

static gb_status predict(gb_device *device, void *untyped) {
    const prediction *job = untyped;
    gb_svm_predictor *predictor = NULL;
    GB_TRY(gb_svm_predictor_open(device, GB_HOST, job->model, &predictor));
    gb_status status = gb_svm_predictor_run(predictor, GB_HOST, job->rows, job->values, NULL);
    gb_svm_predictor_close(predictor);
    return status;
}

gb_status command_svm_predict(mex_call *call) {
    gb_rows rows;
    gb_svm_contents model;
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
    GB_TRY(run_where_possible(predict, &(prediction){&model, &rows, values}));

    gb_precision precision = rows.precision == GB_F64 ? GB_F64 : model.vectors.precision;
    void *predictions = NULL;
    GB_TRY(create_matrix(precision, rows.rows, 1, &call->results[0], &predictions));
    for (size_t i = 0; i < rows.rows; i++)
        gb_store(predictions, precision, i, regress == 1 ? values[i] : values[i] > 0 ? 1 : -1);
    return GB_OK;
}
