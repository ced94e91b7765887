/* Probabilities, as svm-train -b 1 has them. Each pair of classes gets a sigmoid, fitted to
 * decision values from five folds; a regression gets the scale of its errors. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/sigmoid.h"
#include "compute/svm/training.h"

#include <string.h>

enum { FOLDS = 5, OUTLIER_DEVIATIONS = 5, VALUES_AT_ONCE = 1 << 23 };

/* Room for one pair. Its rows are numbered from 0, those of the first class first. */
typedef struct {
    gb_svm_data *data;
    const gb_svm_parameters *parameters;
    gb_svm_shortfall *shortfall;
    gb_svm_dice *dice;
    size_t count, positives;
    uint32_t *rows, *order; /* in the data set, and shuffled */
    uint32_t *subsets;      /* these three have `count` places for each fold */
    double *targets, *coefficients;
    double *values, *held_values;
} calibration;

static size_t fold_start(const calibration *self, size_t fold) {
    return fold * self->count / FOLDS;
}

/* Lists the fold's own rows after the problem's. Gives the sum of the targets. */
static double pose_fold(calibration *self, size_t fold, gb_svm_problem *problem) {
    uint32_t *subset = self->subsets + fold * self->count;
    double *targets = self->targets + fold * self->count, sum = 0;
    size_t begin = fold_start(self, fold), held = fold_start(self, fold + 1) - begin;
    size_t kept = self->count - held;
    for (size_t i = 0; i < self->count; i++) {
        size_t place = i < begin ? i : i < begin + held ? kept + i - begin : i - held;
        subset[place] = self->rows[self->order[i]];
        targets[place] = self->order[i] < self->positives ? 1 : -1;
        sum += place < kept ? targets[place] : 0;
    }
    problem->subset = subset;
    problem->count = kept;
    problem->targets = targets;
    problem->coefficients = self->coefficients + fold * self->count;
    return sum;
}

/* The decision values of the `held` rows that follow the problem's own in its subset. */
static gb_status decide_held(gb_svm_data *data, const gb_svm_problem *problem, double rho,
                             size_t held, double *values) {
    uint32_t *support = (uint32_t *)problem->subset; /* the problem is done with */
    gb_svm_contents model = {.task = GB_SVM_REGRESS,
                             .kernel = problem->kernel,
                             .class_count = 2,
                             .rho = &rho,
                             .coefficients = problem->coefficients,
                             .support = support};
    for (size_t i = 0; i < problem->count; i++) {
        support[model.vectors.rows] = support[i];
        problem->coefficients[model.vectors.rows] = problem->coefficients[i];
        model.vectors.rows += problem->coefficients[i] != 0;
    }
    gb_status status = gb_svm_predict_listed(data, &model, support + problem->count, held, values);
    gb_rows_free(&model.vectors);
    return status;
}

static gb_status calibrate_pair(calibration *self, gb_svm_problem bounds, gb_svm_sigmoid *sigmoid) {
    for (size_t i = 0; i < self->count; i++)
        self->order[i] = (uint32_t)i;
    gb_svm_shuffle(self->dice, self->order, self->count);
    gb_svm_problem problems[FOLDS];
    gb_svm_report reports[FOLDS];
    size_t folds[FOLDS], count = 0;
    for (size_t fold = 0; fold < FOLDS; fold++) {
        problems[count] = bounds;
        double sum = pose_fold(self, fold, &problems[count]), kept = (double)problems[count].count;
        /* This stands if the other folds hold only one class. */
        for (size_t i = fold_start(self, fold); i < fold_start(self, fold + 1); i++)
            self->values[self->order[i]] = sum / kept;
        folds[count] = fold;
        count += fabs(sum) < kept && problems[count].count < self->count;
    }
    gb_svm_batch batch = {problems, count, self->parameters->solver,
                          self->parameters->memory_budget};
    if (count > 0)
        GB_TRY(gb_svm_run(self->data, &batch, reports, self->shortfall));
    for (size_t i = 0; i < count; i++) {
        size_t held = self->count - problems[i].count;
        GB_TRY(decide_held(self->data, &problems[i], reports[i].solution.rho, held,
                           self->held_values));
        for (size_t k = 0; k < held; k++)
            self->values[self->order[fold_start(self, folds[i]) + k]] = self->held_values[k];
    }
    *sigmoid = gb_svm_fit_sigmoid(self->values, self->count, self->positives);
    return GB_OK;
}

static size_t list_class(const gb_svm_classes *classes, size_t group, uint32_t *rows) {
    size_t size = classes->starts[group + 1] - classes->starts[group];
    memcpy(rows, classes->rows + classes->starts[group], size * sizeof *rows);
    return size;
}

static gb_status calibrate_pairs(calibration *self, const gb_svm_classes *classes, double *slopes,
                                 double *offsets) {
    for (size_t first = 0; first < classes->count; first++)
        for (size_t second = first + 1; second < classes->count; second++) {
            self->positives = list_class(classes, first, self->rows);
            self->count =
                self->positives + list_class(classes, second, self->rows + self->positives);
            gb_svm_sigmoid sigmoid;
            GB_TRY(calibrate_pair(self,
                                  gb_svm_pose(self->data, self->parameters, classes->labels[first],
                                              classes->labels[second]),
                                  &sigmoid));
            *slopes++ = sigmoid.slope;
            *offsets++ = sigmoid.offset;
        }
    return GB_OK;
}

/* Takes the two arrays, and keeps them unless the status is a failure. */
static gb_status attach(gb_status status, double *a, double *b, gb_svm_contents *model) {
    bool done = status == GB_OK || status == GB_NOT_CONVERGED;
    free(done ? (void *)model->probability_a : a);
    free(done ? (void *)model->probability_b : b);
    if (done) {
        model->probability_a = a;
        model->probability_b = b;
    }
    return status;
}

gb_status gb_svm_calibrate_classes(gb_svm_data *data, const gb_svm_parameters *parameters,
                                   const gb_svm_classes *classes, gb_svm_dice *dice,
                                   gb_svm_shortfall *shortfall, gb_svm_contents *model) {
    size_t rows = classes->starts[classes->count], pairs = gb_svm_pair_count(classes->count);
    uint32_t *places = gb_host_allocate(rows, (2 + FOLDS) * sizeof *places);
    double *numbers = gb_host_allocate(rows, (2 + 2 * FOLDS) * sizeof *numbers);
    double *slopes = gb_host_allocate(pairs, sizeof *slopes);
    double *offsets = gb_host_allocate(pairs, sizeof *offsets);
    gb_status status = GB_NO_MEMORY;
    if (places && numbers && slopes && offsets) {
        calibration self = {.data = data,
                            .parameters = parameters,
                            .shortfall = shortfall,
                            .dice = dice,
                            .rows = places,
                            .order = places + rows,
                            .subsets = places + 2 * rows,
                            .values = numbers,
                            .held_values = numbers + rows,
                            .targets = numbers + 2 * rows,
                            .coefficients = numbers + (2 + FOLDS) * rows};
        status = calibrate_pairs(&self, classes, slopes, offsets);
    }
    free(places);
    free(numbers);
    return attach(status, slopes, offsets, model);
}

static bool has_classes(const gb_svm_contents *model, const gb_svm_classes *classes) {
    bool same = model->class_count == classes->count;
    for (size_t i = 0; same && i < classes->count; i++)
        same = model->labels[i] == classes->labels[i];
    return same;
}

static gb_status calibrate_classifier(gb_svm_data *data, const gb_svm_parameters *parameters,
                                      const double *labels, unsigned seed, gb_svm_contents *model) {
    gb_svm_classes classes;
    gb_svm_shortfall shortfall = {0};
    gb_svm_dice dice;
    gb_svm_seed(&dice, seed);
    gb_status status = gb_svm_group(labels, NULL, data->given.rows, &classes);
    if (status == GB_OK)
        status =
            has_classes(model, &classes)
                ? gb_svm_calibrate_classes(data, parameters, &classes, &dice, &shortfall, model)
                : gb_fail(GB_INVALID, "the model was not trained on these labels");
    gb_svm_classes_free(&classes);
    return status == GB_OK ? gb_svm_shortfall_status(&shortfall) : status;
}

static double mean_error_within(const double *predictions, const double *labels, size_t count,
                                double limit) {
    double sum = 0, counted = 0;
    for (size_t i = 0; i < count; i++) {
        double error = fabs(predictions[i] - labels[i]);
        sum += error <= limit ? error : 0;
        counted += error <= limit;
    }
    return sum / counted;
}

/* The scale of a Laplace distribution, whose deviation is sqrt(2) times that. */
static gb_status calibrate_regression(gb_svm_data *data, gb_svm_parameters parameters,
                                      const double *labels, unsigned seed, gb_svm_contents *model) {
    size_t rows = data->given.rows;
    double *predictions = gb_host_allocate(rows, sizeof *predictions);
    double *scale = gb_host_allocate(1, sizeof *scale);
    parameters.observer = NULL;
    gb_status status = predictions && scale ? gb_svm_data_cross_validate(data, &parameters, labels,
                                                                         FOLDS, seed, predictions)
                                            : GB_NO_MEMORY;
    if (status == GB_OK || status == GB_NOT_CONVERGED) {
        double deviation = M_SQRT2 * mean_error_within(predictions, labels, rows, INFINITY);
        *scale = mean_error_within(predictions, labels, rows, OUTLIER_DEVIATIONS * deviation);
    }
    free(predictions);
    return attach(status, scale, NULL, model);
}

gb_status gb_svm_calibrate(gb_svm_data *data, const gb_svm_parameters *parameters,
                           const double *labels, unsigned seed, gb_svm_predictor *predictor) {
    GB_REQUIRE(data && parameters && labels && predictor);
    GB_TRY(gb_svm_check_training(data->device, parameters, labels, data->given.rows));
    gb_svm_contents *model = gb_svm_own_contents(predictor);
    if (!model || model->task != parameters->task)
        return gb_fail(GB_INVALID, "the predictor must come from training with these parameters");
    return model->task == GB_SVM_CLASSIFY
               ? calibrate_classifier(data, parameters, labels, seed, model)
               : calibrate_regression(data, *parameters, labels, seed, model);
}

static gb_status decide_run(gb_svm_predictor *predictor, const gb_rows *rows, size_t first,
                            size_t count, double *labels, double *values) {
    gb_rows run;
    gb_status status = gb_rows_copy(
        rows, (gb_rows_choice){NULL, first, count, rows->precision, rows->starts != NULL}, 1, &run);
    if (status == GB_OK)
        status = gb_svm_predictor_run(predictor, GB_HOST, &run, labels, values);
    gb_rows_free(&run);
    return status;
}

static size_t likeliest(const double *chances, size_t classes) {
    size_t best = 0;
    for (size_t i = 1; i < classes; i++)
        best = chances[i] > chances[best] ? i : best;
    return best;
}

gb_status gb_svm_predictor_chances(gb_svm_predictor *predictor, const gb_rows *rows,
                                   double *predictions, double *chances) {
    GB_REQUIRE(predictor && rows && (predictions || rows->rows == 0));
    GB_TRY(gb_svm_check_rows(rows, GB_HOST, "rows"));
    const gb_svm_contents *model = gb_svm_predictor_contents(predictor);
    size_t classes = model->class_count, pairs = gb_svm_pair_count(classes);
    if (model->task != GB_SVM_CLASSIFY ||
        (pairs > 0 && !(model->probability_a && model->probability_b)))
        return gb_fail(GB_INVALID, "the model has no probabilities for classes");
    size_t step = gb_min(
        rows->rows, gb_divide_up(VALUES_AT_ONCE, pairs + 1 + (rows->starts ? 0 : rows->features)));
    double *values = gb_host_allocate(step, pairs * sizeof *values);
    double *room = gb_host_allocate(classes, (classes + 2) * sizeof *room);
    gb_status status = values && room ? GB_OK : GB_NO_MEMORY;
    for (size_t first = 0; status == GB_OK && first < rows->rows; first += step) {
        size_t count = gb_min(step, rows->rows - first);
        /* Asking for the votes too is what has the rows checked for NaN. */
        status = decide_run(predictor, rows, first, count, predictions + first, values);
        for (size_t i = first; status == GB_OK && i < first + count; i++) {
            double *own = chances ? chances + i * classes : room;
            gb_svm_couple(model, values + (i - first) * pairs, room + classes, own);
            predictions[i] = model->labels[likeliest(own, classes)];
        }
    }
    free(values);
    free(room);
    return status;
}
