/* Probabilities, as svm-train -b 1 has them. Each pair of classes gets a sigmoid, fitted to
 * decision values from five folds; a regression gets the scale of its errors. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/cpu/direct.h"
#include "compute/svm/sigmoid.h"
#include "compute/svm/training.h"

#include <stdlib.h>

enum {
    FOLDS = 5,
    OUTLIER_DEVIATIONS = 5,
    VALUES_AT_ONCE = 1 << 23,
    /* Pairs are solved together up to either limit, or one alone if it is larger. */
    BATCH_ROWS = 1 << 17,
    BATCH_PAIRS = 1 << 10,
    /* Up to so many multiplications, decision values take less time than opening a predictor. */
    DIRECT_WORK = 1 << 14,
    EXPONENTIAL_COST = 20
};

/* One pair's rows are numbered from 0, those of the first class first. Fold i holds out the
 * shuffled rows from fold_start(i) on. */
typedef struct {
    size_t count, positives;
    uint32_t *order;   /* the shuffled numbers */
    uint32_t *subsets; /* these three have `count` places for each fold */
    double *targets, *coefficients;
    size_t problems[FOLDS]; /* places in the batch, or NONE */
} pair_folds;

#define NONE SIZE_MAX

typedef struct {
    gb_svm_data *data;
    const gb_svm_parameters *parameters;
    const gb_svm_classes *classes;
    gb_svm_shortfall *shortfall;
    gb_svm_dice *dice;
    double *slopes, *offsets; /* for the next pair to be fitted */

    size_t row_capacity, rows, pair_count, problem_count; /* of the batch */
    pair_folds *pairs;
    gb_svm_problem *problems;
    gb_svm_report *reports;
    uint32_t *places; /* the pairs' arrays lie end to end in these two */
    double *numbers;
    double *values, *held_values;
} calibration;

static size_t fold_start(const pair_folds *pair, size_t fold) {
    return fold * pair->count / FOLDS;
}

static size_t held_count(const pair_folds *pair, size_t fold) {
    return fold_start(pair, fold + 1) - fold_start(pair, fold);
}

/* Lists the held-out rows after the problem's own. False if those lack one of the classes. */
static bool pose_fold(const pair_folds *pair, size_t fold, const uint32_t *first_rows,
                      const uint32_t *second_rows, gb_svm_problem *problem) {
    uint32_t *subset = pair->subsets + fold * pair->count;
    double *targets = pair->targets + fold * pair->count;
    size_t begin = fold_start(pair, fold), held = held_count(pair, fold);
    size_t kept = pair->count - held, positives = 0;
    for (size_t i = 0; i < pair->count; i++) {
        size_t place = i < begin ? i : i < begin + held ? kept + i - begin : i - held;
        size_t number = pair->order[i];
        bool positive = number < pair->positives;
        subset[place] = positive ? first_rows[number] : second_rows[number - pair->positives];
        targets[place] = positive ? 1 : -1;
        positives += place < kept && positive;
    }
    problem->subset = subset;
    problem->count = kept;
    problem->targets = targets;
    problem->coefficients = pair->coefficients + fold * pair->count;
    return positives > 0 && positives < kept;
}

static size_t size_of(const gb_svm_classes *classes, size_t group) {
    return classes->starts[group + 1] - classes->starts[group];
}

static void pose_pair(calibration *self, size_t first, size_t second) {
    const gb_svm_classes *classes = self->classes;
    size_t count = size_of(classes, first) + size_of(classes, second);
    uint32_t *places = self->places + (1 + FOLDS) * self->rows;
    double *numbers = self->numbers + 2 * (FOLDS * self->rows);
    pair_folds *pair = &self->pairs[self->pair_count++];
    *pair = (pair_folds){count,   size_of(classes, first), places, places + count,
                         numbers, numbers + FOLDS * count, {0}};
    self->rows += count;
    for (size_t i = 0; i < count; i++)
        pair->order[i] = (uint32_t)i;
    gb_svm_shuffle(self->dice, pair->order, count);
    for (size_t fold = 0; fold < FOLDS; fold++) {
        gb_svm_problem *problem = &self->problems[self->problem_count];
        *problem = gb_svm_pose(self->data, self->parameters, classes->labels[first],
                               classes->labels[second]);
        bool solvable = pose_fold(pair, fold, classes->rows + classes->starts[first],
                                  classes->rows + classes->starts[second], problem);
        pair->problems[fold] =
            solvable && held_count(pair, fold) > 0 ? self->problem_count++ : NONE;
    }
}

/* False if a value is not finite, which a predictor may still cope with. */
static bool decide_directly(const gb_rows *rows, const gb_svm_contents *model, const uint32_t *held,
                            size_t count, double *values) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        values[i] = -model->rho[0];
        for (size_t k = 0; k < model->vectors.rows; k++)
            values[i] +=
                model->coefficients[k] *
                gb_svm_kernel_between(model->kernel, rows, model->support[k], rows, held[i]);
        finite &= isfinite(values[i]);
    }
    return finite;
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
    const gb_rows *rows;
    GB_TRY(gb_svm_host_rows(data, &rows));
    size_t cost = EXPONENTIAL_COST + gb_rows_size(rows) / rows->rows;
    if (gb_product(held * model.vectors.rows, cost) <= DIRECT_WORK &&
        decide_directly(rows, &model, support + problem->count, held, values))
        return GB_OK;
    gb_status status = gb_svm_predict_listed(data, &model, support + problem->count, held, values);
    gb_rows_free(&model.vectors);
    return status;
}

static gb_status fit_pair(calibration *self, const pair_folds *pair) {
    for (size_t fold = 0; fold < FOLDS; fold++) {
        size_t place = pair->problems[fold], held = held_count(pair, fold);
        if (place != NONE)
            GB_TRY(decide_held(self->data, &self->problems[place],
                               self->reports[place].solution.rho, held, self->held_values));
        /* Where the other folds hold only one class, its target stands. */
        for (size_t i = 0; i < held; i++)
            self->values[pair->order[fold_start(pair, fold) + i]] =
                place != NONE ? self->held_values[i] : pair->targets[fold * pair->count];
    }
    gb_svm_sigmoid sigmoid = gb_svm_fit_sigmoid(self->values, pair->count, pair->positives);
    *self->slopes++ = sigmoid.slope;
    *self->offsets++ = sigmoid.offset;
    return GB_OK;
}

static gb_status fit_batch(calibration *self) {
    gb_svm_batch batch = {self->problems, self->problem_count, self->parameters->solver,
                          self->parameters->memory_budget};
    if (batch.count > 0)
        GB_TRY(gb_svm_run(self->data, &batch, self->reports, self->shortfall));
    for (size_t i = 0; i < self->pair_count; i++)
        GB_TRY(fit_pair(self, &self->pairs[i]));
    self->rows = self->pair_count = self->problem_count = 0;
    return GB_OK;
}

static gb_status calibrate_pairs(calibration *self) {
    const gb_svm_classes *classes = self->classes;
    for (size_t first = 0; first < classes->count; first++)
        for (size_t second = first + 1; second < classes->count; second++) {
            size_t rows = size_of(classes, first) + size_of(classes, second);
            if (self->rows + rows > self->row_capacity || self->pair_count == BATCH_PAIRS)
                GB_TRY(fit_batch(self));
            pose_pair(self, first, second);
        }
    return fit_batch(self);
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
    size_t capacity = gb_min((classes->count - 1) * rows, gb_max(rows, BATCH_ROWS));
    size_t at_once = gb_min(pairs, BATCH_PAIRS);
    double *slopes = gb_host_allocate(pairs, sizeof *slopes);
    double *offsets = gb_host_allocate(pairs, sizeof *offsets);
    calibration self = {data,
                        parameters,
                        classes,
                        shortfall,
                        dice,
                        slopes,
                        offsets,
                        .row_capacity = capacity,
                        .pairs = gb_host_allocate(at_once, sizeof(pair_folds)),
                        .problems = gb_host_allocate(FOLDS * at_once, sizeof(gb_svm_problem)),
                        .reports = gb_host_allocate(FOLDS * at_once, sizeof(gb_svm_report)),
                        .places = gb_host_allocate((1 + FOLDS) * capacity, sizeof(uint32_t)),
                        .numbers = gb_host_allocate(FOLDS * capacity, 2 * sizeof(double)),
                        .values = gb_host_allocate(rows, sizeof(double)),
                        .held_values = gb_host_allocate(rows, sizeof(double))};
    void *room[] = {self.pairs,   self.problems, self.reports,    self.places,
                    self.numbers, self.values,   self.held_values};
    bool allocated = slopes && offsets;
    for (size_t i = 0; i < GB_COUNT_OF(room); i++)
        allocated &= room[i] != NULL;
    gb_status status = allocated ? calibrate_pairs(&self) : GB_NO_MEMORY;
    for (size_t i = 0; i < GB_COUNT_OF(room); i++)
        free(room[i]);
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
