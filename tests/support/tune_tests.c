#include "tests/support/tune_tests.h"

#include "compute/svm/folds.h"
#include "compute/svm/rows.h"
#include "gpubench_tune.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

enum { MOST_POINTS = 32, MOST_ROWS = 160, MOST_FEATURES = 4 };

static gb_device *(*open_side)(void);

typedef struct {
    svm_input input;
    gb_svm_data *data;
    gb_svm_parameters parameters;
    gb_svm_grid grid;
    gb_svm_point points[MOST_POINTS];
} search;

/* So tight a tolerance leaves no row a tie. */
static search begin(svm_recipe recipe) {
    /* Opened first: without a card this skips the test, which must hold nothing by then. */
    gb_device *device = open_side();
    recipe.precision = GB_F64;
    search self = {.input = svm_make_input(recipe), .parameters = gb_svm_defaults(1)};
    self.parameters.task = recipe.regression ? GB_SVM_REGRESS : GB_SVM_CLASSIFY;
    self.parameters.tolerance = 1e-7;
    self.grid = gb_svm_grid_defaults(&self.parameters);
    self.grid.folds = 3;
    assert_ok(gb_svm_powers(-2, 7, 3, &self.grid.c));
    assert_ok(gb_svm_powers(1, -3, 4, &self.grid.gamma));
    gb_rows rows = gb_rows_of(&self.input.samples);
    assert_ok(gb_svm_data_open(device, GB_HOST, &rows, &self.data));
    return self;
}

static gb_status tune(search *self) {
    return gb_svm_tune(self->data, &self->parameters, self->input.labels, &self->grid,
                       self->points);
}

static void end(search *self) {
    gb_svm_data_close(self->data);
    svm_input_free(&self->input);
}

static void require_score(const search *self, size_t point, const double *predictions) {
    const double *labels = self->input.labels;
    size_t rows = self->input.samples.rows;
    double total = 0, weights = 0;
    for (size_t i = 0; i < rows; i++) {
        double alike = 0, error = predictions[i] - labels[i];
        for (size_t k = 0; k < rows; k++)
            alike += self->grid.metric != GB_SVM_BALANCED_ACCURACY || labels[k] == labels[i];
        total += (self->parameters.task == GB_SVM_REGRESS ? error * error : error == 0) / alike;
        weights += 1 / alike;
    }
    require(self->points[point].state == GB_SVM_SCORED &&
                fabs(self->points[point].score - total / weights) <= 1e-5 * total / weights,
            "point %zu has %.9g, not %.9g", point, self->points[point].score, total / weights);
}

static void require_cross_validation(search *self) {
    assert_ok(tune(self));
    for (size_t i = 0; i < gb_svm_point_count(&self->grid); i++) {
        double predictions[MOST_ROWS] = {0};
        gb_svm_parameters at = gb_svm_parameters_at(&self->grid, i, self->parameters);
        assert_ok(gb_svm_data_cross_validate(self->data, &at, self->input.labels, self->grid.folds,
                                             self->grid.seed, predictions));
        require_score(self, i, predictions);
    }
    end(self);
}

static void each_score_is_that_of_cross_validation(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 12; seed++) {
        search self = begin((svm_recipe){.rows = 30 + 11 * seed,
                                         .features = 2 + seed % 3,
                                         .classes = seed % 4 == 1 ? 4 : 2,
                                         .rare_period = seed % 4 == 2 ? 5 : 0,
                                         .regression = seed % 4 == 3,
                                         .seed = seed});
        self.grid.seed = seed + 1;
        gb_svm_weight weight = {1, 3.3};
        if (seed % 4 == 2) {
            self.grid.metric = GB_SVM_BALANCED_ACCURACY;
            self.parameters.weights = &weight;
            self.parameters.weight_count = 1;
        }
        if (seed % 4 == 3)
            self.grid.epsilon = (gb_svm_axis){3, {0, 0.2, 50}};
        require_cross_validation(&self);
    }
}

static void other_kernels_and_long_leaps_in_c(void **state) {
    (void)state;
    for (gb_svm_kernel_type type = GB_SVM_RBF; type <= GB_SVM_SIGMOID; type++) {
        search self = begin((svm_recipe){.rows = 45, .features = 3, .seed = type});
        assert_ok(gb_svm_data_use_kernel(self.data, type, 2, 0.5));
        self.grid.gamma = (gb_svm_axis){1, {type == GB_SVM_RBF ? 4 : 0.05}};
        if (type == GB_SVM_RBF)
            self.grid.c = (gb_svm_axis){3, {0.1, 0.11, 1e15}};
        require_cross_validation(&self);
    }
}

/* One fold takes the only row of a class, and more folds than rows leave one out at a time. */
static void rare_classes_and_many_folds(void **state) {
    (void)state;
    for (size_t classes = 2; classes <= 3; classes++)
        for (size_t folds = 7; folds < 100; folds *= 7) {
            search self = begin((svm_recipe){.rows = 12, .features = 2});
            for (size_t i = 0; i < 12; i++)
                self.input.labels[i] = i == 5 ? 9 : (double)(i % (classes - 1));
            self.grid.folds = folds;
            require_cross_validation(&self);
        }
}

static void predict_scaled_fold(const search *self, const gb_svm_parameters *at,
                                const uint32_t *order, size_t kept, double *predictions) {
    size_t rows = self->input.samples.rows, features = self->input.samples.features;
    const double *values = self->input.samples.values;
    double scaled[MOST_ROWS * MOST_FEATURES], labels[MOST_ROWS], predicted[MOST_ROWS];
    for (size_t k = 0; k < features; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < kept; i++) {
            low = fmin(low, values[order[i] * features + k]);
            high = fmax(high, values[order[i] * features + k]);
        }
        for (size_t i = 0; i < rows; i++)
            scaled[i * features + k] =
                2 * (values[order[i] * features + k] - low) / (high - low) - 1;
    }
    for (size_t i = 0; i < kept; i++)
        labels[i] = self->input.labels[order[i]];
    gb_svm_model model;
    gb_samples training = {kept, features, GB_F64, scaled};
    gb_samples held = {rows - kept, features, GB_F64, scaled + kept * features};
    assert_ok(gb_svm_train(open_side(), at, &training, labels, &model));
    assert_ok(gb_svm_predict(open_side(), &model, &held, predicted));
    gb_svm_model_free(&model);
    for (size_t i = kept; i < rows; i++)
        predictions[order[i]] = predicted[i - kept];
}

static void each_fold_is_scaled_by_its_own_rows(void **state) {
    (void)state;
    search self = begin((svm_recipe){.rows = 60, .features = 3, .growth = 30, .regression = true});
    ((double *)self.input.samples.values)[0] = 40; /* an outlier, which one fold must not see */
    self.grid.scale = true;
    assert_ok(tune(&self));
    gb_svm_dice dice;
    gb_svm_folds folds;
    gb_svm_seed(&dice, 1);
    assert_ok(gb_svm_draw_folds(GB_SVM_REGRESS, NULL, 60, self.grid.folds, &dice, &folds));
    for (size_t i = 0; i < gb_svm_point_count(&self.grid); i++) {
        double predictions[MOST_ROWS] = {0};
        uint32_t order[MOST_ROWS];
        gb_svm_parameters at = gb_svm_parameters_at(&self.grid, i, self.parameters);
        for (size_t fold = 0; fold < folds.count; fold++)
            predict_scaled_fold(&self, &at, order, gb_svm_split(&folds, fold, order), predictions);
        require_score(&self, i, predictions);
    }
    gb_svm_classes_free(&folds.strata);
    end(&self);
}

static gb_status stop(void *unused) {
    (void)unused;
    return gb_fail(GB_FAILED, "enough");
}

static void a_stopped_search_goes_on_and_keeps_to_its_points(void **state) {
    (void)state;
    search whole = begin((svm_recipe){.rows = 50, .features = 2}), part = whole;
    assert_ok(tune(&whole));
    part.points[1].state = GB_SVM_LEFT_OUT;
    part.points[6] = (gb_svm_point){GB_SVM_SCORED, -7};
    part.grid.observer = stop;
    assert_int_equal(tune(&part), GB_FAILED);
    assert_int_equal(part.points[0].state, GB_SVM_SCORED);
    part.grid.observer = NULL;
    assert_ok(tune(&part));
    assert_int_equal(part.points[1].state, GB_SVM_LEFT_OUT);
    for (size_t i = 0; i < gb_svm_point_count(&whole.grid); i++)
        assert_true(part.points[i].score == (i == 1 ? 0 : i == 6 ? -7 : whole.points[i].score));
    end(&whole);
}

int svm_test_tuning(const char *group, gb_device *(*open)(void)) {
    open_side = open;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_score_is_that_of_cross_validation),
        cmocka_unit_test(other_kernels_and_long_leaps_in_c),
        cmocka_unit_test(rare_classes_and_many_folds),
        cmocka_unit_test(each_fold_is_scaled_by_its_own_rows),
        cmocka_unit_test(a_stopped_search_goes_on_and_keeps_to_its_points),
    };
    return cmocka_run_group_tests_name(group, tests, NULL, NULL);
}
