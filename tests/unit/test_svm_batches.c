/* Data sets, batches and predictors on the CPU. */
#include "compute/svm/rows.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

enum { WIDE = 3000000, NON_ZEROS = 5 };

/* The recipe's NON_ZEROS features, at columns that vary with the row. */
static gb_rows widened(const svm_input *input) {
    gb_rows dense = gb_rows_of(&input->samples), rows;
    gb_rows_choice all = {.count = dense.rows, .precision = dense.precision, .sparse = true};
    assert_ok(gb_rows_copy(&dense, all, 1, &rows));
    for (size_t i = 0; i < gb_rows_size(&rows); i++)
        ((uint32_t *)rows.columns)[i] =
            rows.columns[i] * (WIDE / NON_ZEROS) + (i % 11 == 0 ? i : 0);
    rows.features = WIDE;
    return rows;
}

static gb_svm_predictor *trained(const gb_rows *rows, const double *labels, int threads) {
    gb_svm_parameters parameters = gb_svm_defaults(NON_ZEROS);
    gb_svm_data *data;
    gb_svm_predictor *predictor;
    assert_ok(gb_set_threads(test_cpu(), threads));
    assert_ok(gb_svm_data_open(test_cpu(), GB_HOST, rows, &data));
    assert_ok(gb_svm_data_train(data, &parameters, labels, &predictor));
    gb_svm_data_close(data);
    return predictor;
}

static double *require_decisions(gb_svm_predictor *predictor, const gb_rows *rows) {
    svm_decisions expected;
    assert_ok(svm_expected_decisions(gb_svm_predictor_contents(predictor), rows, &expected));
    double *values = test_allocate(expected.count, sizeof *values);
    assert_ok(gb_svm_predictor_run(predictor, GB_HOST, rows, NULL, values));
    for (size_t i = 0; i < expected.count; i++)
        assert_true(fabs(values[i] - expected.values[i]) <= svm_decision_tolerance(&expected, i));
    svm_decisions_free(&expected);
    return values;
}

/* Two classes share one problem among the threads, four take one each, and forty are tiny. */
static void threads_change_no_bit_in_either_storage(void **state) {
    (void)state;
    enum { ROWS = 1100, PREDICTED = 70 };
    static const size_t classes[] = {2, 4, 40};
    for (size_t i = 0; i < 2 * GB_COUNT_OF(classes); i++) {
        svm_input input = svm_make_input((svm_recipe){.rows = ROWS,
                                                      .features = NON_ZEROS,
                                                      .classes = classes[i / 2],
                                                      .precision = i / 2 == 1 ? GB_F64 : GB_F32});
        gb_rows sparse = widened(&input), rows = i % 2 ? sparse : gb_rows_of(&input.samples);
        gb_svm_predictor *alone = trained(&rows, input.labels, 1),
                         *shared = trained(&rows, input.labels, 3);
        const gb_svm_contents *a = gb_svm_predictor_contents(alone),
                              *b = gb_svm_predictor_contents(shared);
        assert_int_equal(a->vectors.rows, b->vectors.rows);
        assert_int_equal(a->vectors.starts != NULL, i % 2);
        assert_memory_equal(a->coefficients, b->coefficients,
                            (a->class_count - 1) * a->vectors.rows * sizeof(double));
        rows.rows = PREDICTED;
        double *by_three = require_decisions(shared, &rows);
        assert_ok(gb_set_threads(test_cpu(), 1));
        size_t count = PREDICTED * svm_pair_count(a->class_count);
        double *by_one = test_allocate(count, sizeof *by_one);
        assert_ok(gb_svm_predictor_run(shared, GB_HOST, &rows, NULL, by_one));
        assert_memory_equal(by_one, by_three, count * sizeof *by_one);
        free(by_one);
        free(by_three);
        gb_svm_predictor_close(alone);
        gb_svm_predictor_close(shared);
        gb_rows_free(&sparse);
        svm_input_free(&input);
    }
}

static void a_predictor_takes_rows_in_any_form(void **state) {
    (void)state;
    enum { ROWS = 90, FEATURES = 400 };
    static float values[ROWS][FEATURES];
    double labels[ROWS], predictions[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = (double)(i % 3);
        values[i][i % 3] = 9;
        values[i][FEATURES - 1 - i] = 1;
    }
    gb_rows dense = {ROWS, FEATURES, GB_F32, values, NULL, NULL}, rows;
    gb_svm_predictor *predictor = trained(&dense, labels, 1);
    assert_non_null(gb_svm_predictor_contents(predictor)->vectors.starts);
    for (int form = 0; form < 5; form++) {
        gb_rows_choice all = {
            .count = ROWS, .precision = form % 2 ? GB_F64 : GB_F32, .sparse = form / 2 == 1};
        assert_ok(gb_rows_copy(&dense, all, 1, &rows));
        memset(predictions, 0xff, sizeof predictions);
        assert_ok(gb_svm_predictor_run(predictor, GB_HOST, &rows, predictions, NULL));
        assert_memory_equal(predictions, labels, sizeof labels);
        gb_rows_free(&rows);
    }
    values[7][300] = NAN;
    assert_refused(gb_svm_predictor_run(predictor, GB_HOST, &dense, predictions, NULL), GB_INVALID,
                   "feature 301 in row 8 of the rows is NaN");
    gb_svm_predictor_close(predictor);
}

static void a_start_near_the_optimum_saves_steps(void **state) {
    (void)state;
    enum { ROWS = 700 };
    svm_input input = svm_make_input((svm_recipe){.rows = ROWS, .features = NON_ZEROS});
    gb_rows rows = gb_rows_of(&input.samples);
    double start[ROWS], cold[ROWS];
    gb_svm_problem both[2] = {{.kernel.gamma = 0.3,
                               .count = ROWS,
                               .targets = input.labels,
                               .c_positive = 10,
                               .c_negative = 10,
                               .tolerance = 5e-3,
                               .coefficients = start}};
    gb_svm_data *data;
    gb_svm_report reports[2];
    assert_ok(gb_svm_data_open(test_cpu(), GB_HOST, &rows, &data));
    assert_ok(gb_svm_solve_batch(data, &(gb_svm_batch){.problems = both, .count = 1}, reports));
    both[0].tolerance = 5e-4;
    both[1] = both[0];
    both[0].start = start;
    both[1].coefficients = cold;
    gb_svm_batch batch = {.problems = both, .count = 2};
    assert_ok(gb_svm_solve_batch(data, &batch, reports));
    assert_true(fabs(reports[0].solution.objective / reports[1].solution.objective - 1) < 1e-6);
    assert_in_range(reports[0].solution.iterations, 1, reports[1].solution.iterations / 3);

    start[0] = -input.labels[0];
    assert_refused(gb_svm_solve_batch(data, &batch, reports), GB_INVALID,
                   "problem 1: the start of row 1");
    memset(start, 0, sizeof start);
    start[0] = input.labels[0];
    assert_refused(gb_svm_solve_batch(data, &batch, reports), GB_INVALID, "not to 0");
    both[0] = both[1];
    both[1].subset = (const uint32_t[]){0, ROWS};
    both[1].count = 2;
    assert_refused(gb_svm_solve_batch(data, &batch, reports), GB_INVALID, "problem 2: the subset");
    gb_svm_data_close(data);
    svm_input_free(&input);
}

/* Rows of a class with one member are held out of folds that then lack it. */
static void calibration_gives_chances_that_add_up(void **state) {
    (void)state;
    enum { ROWS = 300, CLASSES = 5 };
    svm_input input =
        svm_make_input((svm_recipe){.rows = ROWS, .features = 40, .classes = CLASSES - 1});
    input.labels[ROWS - 1] = 99;
    gb_rows rows = gb_rows_of(&input.samples);
    gb_svm_parameters parameters = gb_svm_defaults(rows.features);
    gb_svm_predictor *predictor = trained(&rows, input.labels, 2), *borrowing;
    double predictions[ROWS], chances[ROWS][CLASSES];
    assert_refused(gb_svm_predictor_chances(predictor, &rows, predictions, NULL), GB_INVALID,
                   "no probabilities");

    gb_svm_data *data;
    const gb_svm_contents *model = gb_svm_predictor_contents(predictor);
    assert_ok(gb_svm_data_open(test_cpu(), GB_HOST, &rows, &data));
    assert_ok(gb_svm_calibrate(data, &parameters, input.labels, 7, predictor));
    assert_ok(gb_svm_predictor_chances(predictor, &rows, predictions, *chances));
    for (size_t i = 0; i < ROWS; i++) {
        double sum = 0, most = 0, chosen = -1;
        for (size_t k = 0; k < CLASSES; k++) {
            assert_true(chances[i][k] > 0);
            sum += chances[i][k];
            most = fmax(most, chances[i][k]);
            chosen = model->labels[k] == predictions[i] ? chances[i][k] : chosen;
        }
        assert_true(fabs(sum - 1) < 1e-12 && chosen == most);
    }

    assert_ok(gb_svm_predictor_open(test_cpu(), GB_HOST, model, &borrowing));
    assert_refused(gb_svm_calibrate(data, &parameters, input.labels, 7, borrowing), GB_INVALID,
                   "from training");
    input.labels[ROWS - 1] = 98;
    assert_refused(gb_svm_calibrate(data, &parameters, input.labels, 7, predictor), GB_INVALID,
                   "these labels");
    gb_svm_predictor_close(borrowing);
    gb_svm_predictor_close(predictor);
    gb_svm_data_close(data);
    svm_input_free(&input);
}

static void malformed_sparse_rows_are_refused(void **state) {
    (void)state;
    static const struct {
        size_t starts[3];
        uint32_t columns[3];
        const char *cause;
    } cases[] = {{{1, 2, 3}, {0, 1, 2}, "begin at 0"},
                 {{0, 3, 2}, {0, 1, 2}, "never fall"},
                 {{0, 1, 3}, {5, 2, 2}, "columns in row 2"},
                 {{0, 1, 3}, {WIDE, 1, 2}, "columns in row 1"}};
    const float values[] = {1, 2, 3};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        gb_rows rows = {2, WIDE, GB_F32, values, cases[i].starts, cases[i].columns};
        gb_svm_data *data;
        assert_refused(gb_svm_data_open(test_cpu(), GB_HOST, &rows, &data), GB_INVALID,
                       cases[i].cause);
        assert_null(data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_no_bit_in_either_storage),
        cmocka_unit_test(a_predictor_takes_rows_in_any_form),
        cmocka_unit_test(a_start_near_the_optimum_saves_steps),
        cmocka_unit_test(calibration_gives_chances_that_add_up),
        cmocka_unit_test(malformed_sparse_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
