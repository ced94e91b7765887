/* The public calls above the solvers. */
#include "base/host.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

static const float line[] = {0, 1, 2, 10, 11, 12};
static const gb_samples on_a_line = {6, 1, GB_F32, line};
static const double halves[] = {-1, -1, -1, 1, 1, 1};

static void require_refusal(gb_svm_parameters parameters, gb_samples samples, const double *labels,
                            const char *words) {
    gb_svm_model model;
    gb_svm_solution solution;
    double output[6];
    assert_refused(gb_svm_train(test_cpu(), &parameters, &samples, labels, &model), GB_INVALID,
                   words);
    assert_null(model.rho);
    assert_refused(gb_svm_cross_validate(test_cpu(), &parameters, &samples, labels, 2, 1, output),
                   GB_INVALID, words);
    assert_refused(
        gb_svm_solve(test_cpu(), GB_HOST, &parameters, &samples, labels, output, &solution),
        GB_INVALID, words);
}

#define REFUSE_PARAMETER(field, value, words)                                                      \
    do {                                                                                           \
        gb_svm_parameters changed = usual;                                                         \
        changed.field = (value);                                                                   \
        require_refusal(changed, on_a_line, halves, words);                                        \
    } while (0)

static void bad_parameters_are_refused(void **state) {
    (void)state;
    gb_svm_parameters usual = gb_svm_defaults(1);
    const double not_positive[] = {-1, NAN, INFINITY, 0};
    for (size_t i = 0; i < GB_COUNT_OF(not_positive); i++) {
        REFUSE_PARAMETER(c, not_positive[i], "C must be");
        REFUSE_PARAMETER(tolerance, not_positive[i], "tolerance must be");
        if (not_positive[i] != 0)
            REFUSE_PARAMETER(gamma, not_positive[i], "gamma must be");
    }
    REFUSE_PARAMETER(task, (gb_svm_task)7, "task");
    REFUSE_PARAMETER(solver, (gb_svm_solver)7, "solver");
    usual.weights = (gb_svm_weight[]){{1, 1e300}, {-1, 0}};
    REFUSE_PARAMETER(weight_count, 2, "weight must be");
    usual.weight_count = 1;
    REFUSE_PARAMETER(c, 1e300, "C times");
    REFUSE_PARAMETER(task, GB_SVM_REGRESS, "regression");
    usual.weight_count = 0;
    usual.task = GB_SVM_REGRESS;
    REFUSE_PARAMETER(epsilon, -0.1, "epsilon must be");
}

static void bad_data_is_refused(void **state) {
    (void)state;
    gb_svm_parameters usual = gb_svm_defaults(1);
    require_refusal(usual, on_a_line, (double[]){1, 1, 1, 1, 1, 1}, "one class");
    require_refusal(usual, on_a_line, (double[]){1, -1, NAN, 1, 1, 1}, "row 3 is NaN");
    require_refusal(usual, on_a_line, NULL, "NULL");
    require_refusal(usual, (gb_samples){3, 2, GB_F64, (double[]){0, 1, 2, NAN, 4, 5}}, halves + 1,
                    "NaN");
    require_refusal(usual, (gb_samples){0, 1, GB_F32, line}, halves, "no samples");
    require_refusal(usual, (gb_samples){6, 0, GB_F32, line}, halves, "no features");
    require_refusal(usual, (gb_samples){6, 1, GB_TF32, line}, halves, "f32 or f64");
    require_refusal(usual, (gb_samples){6, SIZE_MAX / 4, GB_F32, line}, halves, "more than");
    require_refusal(usual, (gb_samples){1UL << 31, 1, GB_F32, line}, halves, "limit");

    gb_svm_solution solution;
    double output[6];
    assert_refused(gb_svm_solve(test_cpu(), GB_HOST, &usual, &on_a_line,
                                (double[]){1, 1, 1, 0, 0, 0}, output, &solution),
                   GB_INVALID, "+1 or -1");
    assert_refused(gb_svm_cross_validate(test_cpu(), &usual, &on_a_line, halves, 1, 1, output),
                   GB_INVALID, "2 folds");
}

static void require_classes(const double *labels, const double *order, size_t count) {
    gb_svm_parameters parameters = gb_svm_defaults(1);
    parameters.c = 1000;
    gb_svm_model model;
    assert_ok(gb_svm_train(test_cpu(), &parameters, &on_a_line, labels, &model));
    assert_int_equal(model.class_count, count);
    assert_memory_equal(model.labels, order, count * sizeof *order);
    double predictions[6];
    assert_ok(gb_svm_predict(test_cpu(), &model, &on_a_line, predictions));
    assert_memory_equal(predictions, labels, sizeof predictions);
    gb_svm_model_free(&model);
}

static void classes_keep_libsvms_order_and_never_merge(void **state) {
    (void)state;
    require_classes(halves, (double[]){1, -1}, 2);
    require_classes((double[]){-2, -2, 1, 1, 1, 1}, (double[]){-2, 1}, 2);
    require_classes((double[]){-1, 5, 1, 5, -1, 1}, (double[]){-1, 5, 1}, 3);
    require_classes((double[]){0.7, 0.7, 0.2, 0.2, 3e9, 3e9}, (double[]){0.7, 0.2, 3e9}, 3);
}

static void remember(void *last, const gb_svm_report *report) {
    *(gb_svm_report *)last = *report;
}

static void weights_bound_their_class(void **state) {
    (void)state;
    gb_svm_report report = {0};
    gb_svm_parameters parameters = gb_svm_defaults(1);
    parameters.c = 0.01;
    parameters.weights = (gb_svm_weight[]){{7, 2}, {99, 5}, {7, 2.5}};
    parameters.weight_count = 3;
    parameters.observer = remember;
    parameters.observer_data = &report;
    gb_svm_model model;
    assert_ok(
        gb_svm_train(test_cpu(), &parameters, &on_a_line, (double[]){3, 3, 3, 3, 3, 7}, &model));
    assert_true(fabs(model.coefficients[model.vectors.rows - 1] + 0.05) < 1e-9);
    assert_true(report.converged && isnan(report.nu));
    assert_int_equal(report.support_vectors, 6);
    gb_svm_model_free(&model);
}

static void a_model_without_vectors_predicts_its_offset(void **state) {
    (void)state;
    gb_svm_parameters parameters = gb_svm_defaults(1);
    parameters.task = GB_SVM_REGRESS;
    gb_svm_model model;
    assert_ok(
        gb_svm_train(test_cpu(), &parameters, &on_a_line, (double[]){4, 4, 4, 4, 4, 4}, &model));
    assert_int_equal(model.vectors.rows, 0);
    double values[2];
    gb_samples rows = {2, 1, GB_F32, line};
    assert_ok(gb_svm_predict(test_cpu(), &model, &rows, values));
    assert_true(fabs(values[0] - 4) < 1e-12 && values[1] == values[0]);
    values[1] = NAN;
    assert_ok(gb_svm_decide(test_cpu(), GB_DEVICE, &model, &rows, values));
    assert_true(values[1] == values[0]);
    gb_svm_model_free(&model);
}

/* The two terms cancel to 2e-7 of their size, which leaves float one digit. */
static void large_coefficients_are_summed_in_double(void **state) {
    (void)state;
    const float vectors[] = {1, 1 + 0x1p-23F}, origin = 0;
    gb_svm_model model = {.task = GB_SVM_REGRESS,
                          .gamma = 1,
                          .class_count = 2,
                          .rho = (double[]){0},
                          .vectors = {2, 1, GB_F32, vectors},
                          .coefficients = (double[]){1e8, -1e8}};
    double expected = 1e8 * (exp(-1) - exp(-(double)vectors[1] * vectors[1])), value = 0;
    assert_ok(gb_svm_predict(test_cpu(), &model, &(gb_samples){1, 1, GB_F32, &origin}, &value));
    assert_true(fabs(value / expected - 1) < 1e-6);
}

static void prediction_checks_its_arguments(void **state) {
    (void)state;
    gb_svm_parameters parameters = gb_svm_defaults(1);
    gb_svm_model model;
    assert_ok(gb_svm_train(test_cpu(), &parameters, &on_a_line, halves, &model));
    double output[6];
    gb_samples wide = {3, 2, GB_F32, line}, doubles = {2, 1, GB_F64, (double[]){11, 1}};
    assert_refused(gb_svm_predict(test_cpu(), &model, &wide, output), GB_INVALID, "2 features");
    assert_refused(gb_svm_decide(test_cpu(), GB_HOST, &model, &doubles, output), GB_INVALID,
                   "precision");
    assert_ok(gb_svm_predict(test_cpu(), &model, &doubles, output));
    assert_true(output[0] == 1 && output[1] == -1);
    doubles.values = (double[]){0, -INFINITY};
    assert_refused(gb_svm_predict(test_cpu(), &model, &doubles, output), GB_INVALID, "row 2");
    doubles.rows = 0;
    assert_ok(gb_svm_predict(test_cpu(), &model, &doubles, NULL));
    gb_svm_model broken = model;
    broken.class_sizes = (size_t[]){SIZE_MAX, model.vectors.rows + 1};
    assert_refused(gb_svm_predict(test_cpu(), &broken, &on_a_line, output), GB_INVALID, "add up");
    gb_svm_model_free(&model);
}

static void prediction_crosses_batches(void **state) {
    (void)state;
    svm_input input = svm_make_input((svm_recipe){.rows = 64, .features = 2, .classes = 64});
    gb_svm_parameters parameters = gb_svm_defaults(2);
    gb_svm_model model;
    assert_ok(gb_svm_train(test_cpu(), &parameters, &input.samples, input.labels, &model));
    /* With 2016 pairs, a batch holds 4157 rows. */
    enum { ROWS = 4300 };
    float *rows = test_allocate(2 * ROWS, sizeof *rows);
    for (size_t i = 0; i < 2 * ROWS; i++)
        rows[i] = ((const float *)input.samples.values)[i % 128];
    double *predictions = test_allocate(ROWS, sizeof *predictions);
    assert_ok(
        gb_svm_predict(test_cpu(), &model, &(gb_samples){ROWS, 2, GB_F32, rows}, predictions));
    for (size_t i = 0; i < ROWS; i++)
        assert_true(predictions[i] == input.labels[i % 64]);
    free(rows);
    free(predictions);
    gb_svm_model_free(&model);
    svm_input_free(&input);
}

static void a_fold_never_sees_its_own_rows(void **state) {
    (void)state;
    gb_svm_parameters parameters = gb_svm_defaults(1);
    parameters.c = 1000;
    parameters.gamma = 0.05;
    double predictions[6];
    assert_ok(
        gb_svm_cross_validate(test_cpu(), &parameters, &on_a_line, halves, 3, 1, predictions));
    assert_memory_equal(predictions, halves, sizeof halves);

    /* A class of one row is never in training when that row is predicted. */
    const double lone[] = {5, 5, 5, 5, 5, 8};
    const size_t folds[] = {2, 6, 100};
    for (size_t i = 0; i < GB_COUNT_OF(folds); i++) {
        assert_ok(gb_svm_cross_validate(test_cpu(), &parameters, &on_a_line, lone, folds[i], 7,
                                        predictions));
        assert_true(predictions[5] == 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_parameters_are_refused),
        cmocka_unit_test(bad_data_is_refused),
        cmocka_unit_test(classes_keep_libsvms_order_and_never_merge),
        cmocka_unit_test(weights_bound_their_class),
        cmocka_unit_test(a_model_without_vectors_predicts_its_offset),
        cmocka_unit_test(large_coefficients_are_summed_in_double),
        cmocka_unit_test(prediction_checks_its_arguments),
        cmocka_unit_test(prediction_crosses_batches),
        cmocka_unit_test(a_fold_never_sees_its_own_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
