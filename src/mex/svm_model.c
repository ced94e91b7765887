/* gbsvmtrain, gbsvmtune and gbsvmpredict: any kernel and number of classes, in the model structure
 * of LIBSVM's own MATLAB functions. */
#include "mex/array.h"
#include "mex/commands.h"
#include "mex/session.h"
#include "mex/svm_arguments.h"

#include "compute/svm/solver.h"
#include "gpubench_tune.h"

#include <string.h>

/* The places in a model's Parameters, and the values of the first. */
enum { SVM_TYPE, KERNEL_TYPE, DEGREE, GAMMA, COEF0, PARAMETERS };
enum { C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR };

static const double MOST_WHOLE = 2147483647;

static bool is_whole(double number, double most) {
    return number >= 0 && number <= most && number == floor(number);
}

/* A field of `count` finite doubles. */
static gb_status read_field(const mxArray *structure, const char *name, size_t count,
                            const double **numbers) {
    const mxArray *field = mxIsStruct(structure) ? mxGetField(structure, 0, name) : NULL;
    if (!field)
        return gb_fail(GB_INVALID, "the model is no structure with a field %s", name);
    if (!mxIsDouble(field) || mxIsComplex(field) || mxIsSparse(field))
        return REFUSE("class", "%s must be real, full and double", name);
    if (mxGetNumberOfElements(field) != count)
        return REFUSE("shape", "%s must hold %zu numbers, not %zu", name, count,
                      (size_t)mxGetNumberOfElements(field));
    *numbers = mxGetPr(field);
    for (size_t i = 0; i < count; i++)
        if (!isfinite((*numbers)[i]))
            return gb_fail(GB_INVALID, "%s(%zu) is not finite", name, i + 1);
    return GB_OK;
}

static size_t field_length(const mxArray *structure, const char *name) {
    const mxArray *field = mxIsStruct(structure) ? mxGetField(structure, 0, name) : NULL;
    return field ? mxGetNumberOfElements(field) : 0;
}

/* The nu variants are trained differently, but their models predict in the same way. */
static gb_status read_kind(const mxArray *structure, gb_svm_task *task, gb_svm_kernel *kernel) {
    const double *given;
    GB_TRY(read_field(structure, "Parameters", PARAMETERS, &given));
    if (!is_whole(given[SVM_TYPE], NU_SVR) || given[SVM_TYPE] == ONE_CLASS)
        return gb_fail(GB_INVALID, "-s %g is no classifier or regression", given[SVM_TYPE]);
    if (!is_whole(given[KERNEL_TYPE], GB_SVM_SIGMOID))
        return gb_fail(GB_INVALID, "-t must be 0 to 3; precomputed kernels are not supported");
    if (!is_whole(given[DEGREE], MOST_WHOLE))
        return gb_fail(GB_INVALID, "-d must be a whole number, not %g", given[DEGREE]);
    *task = given[SVM_TYPE] < ONE_CLASS ? GB_SVM_CLASSIFY : GB_SVM_REGRESS;
    *kernel = (gb_svm_kernel){gb_svm_kernel_numbered((unsigned)given[KERNEL_TYPE]),
                              (unsigned)given[DEGREE], given[GAMMA], given[COEF0]};
    return GB_OK;
}

/* Training ------------------------------------------------------------------------------------- */

typedef struct {
    gb_rows samples;
    double *labels;
    gb_svm_parameters parameters;
    gb_svm_kernel kernel;
    bool calibrated;
    size_t folds;
    double *predictions;     /* of cross-validation */
    const gb_svm_grid *grid; /* these two of a search */
    gb_svm_point *points;
    mxArray **result;
} training;

/* From the structure of private/svm_options.m. */
static gb_status read_options(const mxArray *options, training *job) {
    enum { COST, EPSILON, TOLERANCE, MEGABYTES, PROBABILITY, FOLDS, SETTINGS };
    const double *settings, *weights;
    size_t weight_count = field_length(options, "weights") / 2;
    gb_svm_task task;
    GB_TRY(read_kind(options, &task, &job->kernel));
    GB_TRY(read_field(options, "settings", SETTINGS, &settings));
    GB_TRY(read_field(options, "weights", 2 * weight_count, &weights));
    if (!is_whole(settings[FOLDS], MOST_WHOLE) || !is_whole(ceil(settings[MEGABYTES]), MOST_WHOLE))
        return gb_fail(GB_INVALID, "-v must be a whole number, and -m a number of megabytes");
    if (job->kernel.gamma == 0)
        job->kernel.gamma = gb_svm_defaults(job->samples.features).gamma;
    job->parameters =
        (gb_svm_parameters){.task = task,
                            .c = settings[COST],
                            .gamma = job->kernel.gamma,
                            .epsilon = settings[EPSILON],
                            .tolerance = settings[TOLERANCE],
                            .memory_budget = (size_t)ceil(ldexp(settings[MEGABYTES], 20)),
                            .weights = (const gb_svm_weight *)weights,
                            .weight_count = weight_count};
    job->calibrated = settings[PROBABILITY] != 0;
    job->folds = (size_t)settings[FOLDS];
    return GB_OK;
}

/* Zeros if `numbers` is NULL. */
static double *add_field(mxArray *structure, const char *name, const double *numbers, size_t rows,
                         size_t columns) {
    mxArray *field = mxCreateDoubleMatrix((mwSize)rows, (mwSize)columns, mxREAL);
    if (numbers)
        memcpy(mxGetPr(field), numbers, rows * columns * sizeof *numbers);
    mxSetFieldByNumber(structure, 0, mxAddField(structure, name), field);
    return mxGetPr(field);
}

static void add_list(mxArray *structure, const char *name, const double *numbers, size_t count) {
    add_field(structure, name, numbers, numbers ? count : 0, numbers ? 1 : 0);
}

/* LIBSVM finds the fields by their order. gbsvmtrain.m fills in the first. */
static gb_status give_model(const training *job, const gb_svm_contents *model) {
    size_t classes = model->class_count, pairs = gb_svm_pair_count(classes);
    size_t vectors = model->vectors.rows, sized = model->class_sizes ? classes : 0;
    mxArray *structure = *job->result = mxCreateStructMatrix(1, 1, 0, NULL), *rows = NULL;
    add_field(structure, "Parameters", NULL, PARAMETERS, 1)[GAMMA] = model->kernel.gamma;
    add_list(structure, "nr_class", &(double){(double)classes}, 1);
    add_list(structure, "totalSV", &(double){(double)vectors}, 1);
    add_list(structure, "rho", model->rho, pairs);
    add_list(structure, "Label", model->labels, classes);
    double *indices = add_field(structure, "sv_indices", NULL, vectors, 1);
    for (size_t i = 0; i < vectors; i++)
        indices[i] = model->support[i] + 1.0;
    add_list(structure, "ProbA", model->probability_a, pairs);
    add_list(structure, "ProbB", model->probability_b, pairs);
    double *sizes = add_field(structure, "nSV", NULL, sized, sized > 0);
    for (size_t i = 0; i < sized; i++)
        sizes[i] = (double)model->class_sizes[i];
    add_field(structure, "sv_coef", vectors ? model->coefficients : NULL, vectors, classes - 1);
    GB_TRY(give_vectors(&job->samples, model->support, vectors, &rows));
    mxSetFieldByNumber(structure, 0, mxAddField(structure, "SVs"), rows);
    return GB_OK;
}

static gb_status warn_if_short(const training *job, gb_status status) {
    if (status == GB_NOT_CONVERGED)
        mexWarnMsgIdAndTxt("gpubench:notConverged", "%s: %s",
                           job->grid ? "gbsvmtune" : "gbsvmtrain", gb_last_error());
    return status == GB_NOT_CONVERGED ? GB_OK : status;
}

static void close_data(gb_svm_data **data) {
    gb_svm_data_close(*data);
}

static void close_predictor(gb_svm_predictor **predictor) {
    gb_svm_predictor_close(*predictor);
}

/* The host may throw while it makes the result, and the handles are closed then too. */
static gb_status train(gb_device *device, void *untyped) {
    const training *job = untyped;
    gb_svm_data *data __attribute__((cleanup(close_data))) = NULL;
    gb_svm_predictor *model __attribute__((cleanup(close_predictor))) = NULL;
    GB_TRY(gb_svm_data_open(device, GB_HOST, &job->samples, &data));
    GB_TRY(gb_svm_data_use_kernel(data, job->kernel.type, job->kernel.degree, job->kernel.coef0));
    if (job->grid)
        return warn_if_short(
            job, gb_svm_tune(data, &job->parameters, job->labels, job->grid, job->points));
    if (job->folds > 0)
        return warn_if_short(
            job, (job->calibrated ? gb_svm_cross_validate_calibrated : gb_svm_data_cross_validate)(
                     data, &job->parameters, job->labels, job->folds, 1, job->predictions));
    GB_TRY(warn_if_short(job, gb_svm_data_train(data, &job->parameters, job->labels, &model)));
    if (job->calibrated)
        GB_TRY(warn_if_short(job, gb_svm_calibrate(data, &job->parameters, job->labels, 1, model)));
    return give_model(job, gb_svm_predictor_contents(model));
}

static gb_status read_training(const mex_call *call, training *job) {
    GB_TRY(read_samples(call->arguments[1], "X", &job->samples));
    GB_TRY(read_column(call->arguments[0], "y", "X", job->samples.rows, &job->labels));
    return read_options(call->arguments[2], job);
}

/* Gives the model, or with folds each row's prediction. */
gb_status command_svm_fit(mex_call *call) {
    training job = {.result = &call->results[0]};
    GB_TRY(read_training(call, &job));
    if (job.folds > 0)
        GB_TRY(create_matrix(GB_F64, job.samples.rows, 1, job.result, (void **)&job.predictions));
    return run_where_possible(train, &job);
}

/* A grid search -------------------------------------------------------------------------------- */

static gb_status read_axis(const mxArray *search, const char *name, gb_svm_axis *axis) {
    const double *values;
    axis->count = field_length(search, name);
    GB_TRY(read_field(search, name, axis->count, &values));
    for (size_t i = 0; i < gb_min(axis->count, GB_SVM_AXIS_CAPACITY); i++)
        axis->values[i] = values[i];
    return GB_OK;
}

/* From the structure that gbsvmtune.m makes. */
static gb_status read_grid(const mxArray *search, const training *job, gb_svm_grid *grid) {
    const double *balanced, *scale;
    *grid = gb_svm_grid_defaults(&job->parameters);
    GB_TRY(read_axis(search, "c", &grid->c));
    GB_TRY(read_axis(search, "gamma", &grid->gamma));
    GB_TRY(read_axis(search, "epsilon", &grid->epsilon));
    GB_TRY(read_field(search, "balanced", 1, &balanced));
    GB_TRY(read_field(search, "scale", 1, &scale));
    grid->metric = *balanced != 0 ? GB_SVM_BALANCED_ACCURACY : grid->metric;
    grid->scale = *scale != 0;
    grid->folds = job->folds > 0 ? job->folds : grid->folds;
    return gb_svm_check_grid(grid);
}

/* Gives each point's score, whether its solver stopped short, and the best one's index. */
gb_status command_svm_tune(mex_call *call) {
    gb_svm_grid grid;
    training job = {.grid = &grid};
    double *scores = NULL, *stopped_short = NULL;
    GB_TRY(read_training(call, &job));
    GB_TRY(read_grid(call->arguments[3], &job, &grid));
    size_t count = gb_svm_point_count(&grid);
    GB_TRY(session_temporary(GB_HOST, count * sizeof *job.points, (void **)&job.points));
    memset(job.points, 0, count * sizeof *job.points);
    GB_TRY(run_where_possible(train, &job));
    GB_TRY(create_matrix(GB_F64, count, 1, &call->results[0], (void **)&scores));
    GB_TRY(create_matrix(GB_F64, count, 1, &call->results[1], (void **)&stopped_short));
    for (size_t i = 0; i < count; i++) {
        scores[i] = job.points[i].score;
        stopped_short[i] = job.points[i].state == GB_SVM_STOPPED_SHORT;
    }
    call->results[2] = mxCreateDoubleScalar((double)gb_svm_best_point(&grid, job.points) + 1);
    return GB_OK;
}

/* Prediction ----------------------------------------------------------------------------------- */

static gb_status read_classes(const mxArray *structure, gb_svm_contents *model) {
    const double *given;
    size_t *sizes = NULL, classes = model->class_count = field_length(structure, "Label");
    GB_TRY(read_field(structure, "Label", classes, &model->labels));
    GB_TRY(read_field(structure, "nSV", classes, &given));
    if (classes == 0)
        return gb_fail(GB_INVALID, "the model's Label is empty");
    GB_TRY(session_temporary(GB_HOST, classes * sizeof *sizes, (void **)&sizes));
    for (size_t i = 0; i < classes; i++) {
        if (!is_whole(given[i], MOST_WHOLE))
            return gb_fail(GB_INVALID, "nSV(%zu) is no count", i + 1);
        sizes[i] = (size_t)given[i];
    }
    model->class_sizes = sizes;
    return GB_OK;
}

static gb_status read_model(const mxArray *structure, gb_svm_contents *model) {
    *model = (gb_svm_contents){.class_count = 2};
    GB_TRY(read_kind(structure, &model->task, &model->kernel));
    if (model->task == GB_SVM_CLASSIFY)
        GB_TRY(read_classes(structure, model));
    size_t pairs = gb_svm_pair_count(model->class_count);
    const mxArray *vectors = mxGetField(structure, 0, "SVs");
    if (!vectors)
        return gb_fail(GB_INVALID, "the model has no field SVs");
    GB_TRY(read_samples(vectors, "SVs", &model->vectors));
    GB_TRY(read_field(structure, "sv_coef", (model->class_count - 1) * model->vectors.rows,
                      &model->coefficients));
    GB_TRY(read_field(structure, "rho", pairs, &model->rho));
    model->rho = pairs > 0 ? model->rho : model->labels; /* an empty array has no address */
    if (field_length(structure, "ProbB") == 0)
        return GB_OK;
    GB_TRY(read_field(structure, "ProbA", pairs, &model->probability_a));
    return read_field(structure, "ProbB", pairs, &model->probability_b);
}

typedef struct {
    gb_svm_contents model;
    gb_rows rows;
    bool by_chances;
    double *predictions, *values;
} prediction;

static gb_status predict(gb_device *device, void *untyped) {
    const prediction *job = untyped;
    gb_svm_predictor *model __attribute__((cleanup(close_predictor))) = NULL;
    GB_TRY(gb_svm_predictor_open(device, GB_HOST, &job->model, &model));
    return job->by_chances
               ? gb_svm_predictor_chances(model, &job->rows, job->predictions, job->values)
               : gb_svm_predictor_run(model, GB_HOST, &job->rows, job->predictions, job->values);
}

/* Gives the predictions and, with a column for each row, its chances or its decision values. */
gb_status command_svm_apply(mex_call *call) {
    prediction job = {0};
    double probability = 0;
    GB_TRY(read_samples(call->arguments[0], "X", &job.rows));
    GB_TRY(read_model(call->arguments[1], &job.model));
    GB_TRY(call_read_number(call->arguments[2], "-b", &probability));
    job.by_chances = probability != 0 && job.model.task == GB_SVM_CLASSIFY;
    size_t classes = job.model.class_count, rows = job.rows.rows;
    GB_TRY(create_matrix(GB_F64, rows, 1, &call->results[0], (void **)&job.predictions));
    GB_TRY(create_matrix(GB_F64, job.by_chances ? classes : gb_svm_pair_count(classes), rows,
                         &call->results[1], (void **)&job.values));
    return run_where_possible(predict, &job);
}
