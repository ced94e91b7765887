/* Every answer is judged by the benchmark's own check: a feasible point whose recomputed KKT gap is
 * within the tolerance is the optimum, whichever solver found it. */
#include "tests/support/svm_properties.h"

#include "base/host.h"
#include "bench/support/svm_reference.h"
#include "compute/svm/rows.h"
#include "harness/outcome.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

static gb_device *(*device)(void);
static gb_svm_solver solver;

#define DESCRIBED "%zu x %zu, %s, C %g, gamma %g, seed %d: %s"
#define DESCRIPTION(recipe, parameters)                                                            \
    (recipe).rows, (recipe).features, (recipe).precision == GB_F64 ? "f64" : "f32",                \
        (parameters).c, (parameters).gamma, (int)(recipe).seed

static gb_svm_parameters with(svm_recipe recipe, double c, double gamma) {
    gb_svm_parameters parameters = gb_svm_defaults(recipe.features);
    parameters.task = recipe.regression ? GB_SVM_REGRESS : GB_SVM_CLASSIFY;
    parameters.solver = solver;
    parameters.c = c;
    parameters.gamma = gamma;
    return parameters;
}

static void *on_device(const void *host, size_t bytes) {
    void *copy = NULL;
    assert_ok(gb_allocate(device(), GB_DEVICE, bytes, &copy));
    assert_ok(gb_upload(device(), copy, host, bytes));
    return copy;
}

static size_t bytes_of(const gb_samples *samples) {
    return samples->rows * samples->features * gb_element_size(samples->precision);
}

static double *poisoned(size_t count) {
    return memset(test_allocate(count, sizeof(double)), 0xff, count * sizeof(double));
}

static void require_expected(gb_device *side, const gb_svm_model *model, const gb_samples *rows,
                             const svm_decisions *expected) {
    double *values = poisoned(expected->count);
    assert_ok(gb_svm_decide(side, GB_HOST, model, rows, values));
    gb_outcome outcome = {0};
    svm_check_decisions(expected, values, &outcome);
    require(!outcome.failed, "%zu rows against %zu vectors of %zu features, gamma %g: %s",
            rows->rows, model->vectors.rows, rows->features, model->gamma, outcome.reason);
    free(values);
}

void svm_require_decisions(gb_device *side, const gb_svm_model *model, const gb_samples *rows) {
    svm_decisions expected;
    assert_ok(svm_reference_decisions(model, rows, &expected));
    require_expected(side, model, rows, &expected);
    svm_decisions_free(&expected);
}

gb_svm_solution svm_require_optimum(gb_device *side, svm_recipe recipe,
                                    gb_svm_parameters parameters) {
    svm_input input = svm_make_input(recipe);
    double *coefficients = poisoned(recipe.rows), *sums = poisoned(recipe.rows);
    double *magnitudes = poisoned(recipe.rows);
    gb_svm_solution solution;
    require(gb_svm_solve(side, GB_HOST, &parameters, &input.samples, input.labels, coefficients,
                         &solution) == GB_OK,
            DESCRIBED, DESCRIPTION(recipe, parameters), gb_last_error());
    assert_ok(svm_reference_sums(&input.samples, coefficients, parameters.gamma, &input.samples,
                                 sums, magnitudes));
    svm_answer answer = {&parameters, recipe.rows, input.labels, coefficients, sums, &solution};
    gb_outcome outcome = {0};
    double objective;
    svm_check_answer(&answer, &outcome, &(double){0}, &objective);
    require(!outcome.failed, DESCRIBED, DESCRIPTION(recipe, parameters), outcome.reason);
    require(solution.kkt_gap <= parameters.tolerance && solution.solver[0], DESCRIBED,
            DESCRIPTION(recipe, parameters), "the solution lacks its gap or its solver's name");

    gb_svm_model model = {.task = GB_SVM_REGRESS,
                          .gamma = parameters.gamma,
                          .class_count = 2,
                          .rho = &solution.rho,
                          .vectors = input.samples,
                          .coefficients = coefficients};
    svm_decisions expected = {recipe.rows, sums, magnitudes, recipe.precision};
    for (size_t i = 0; i < recipe.rows; i++)
        expected.values[i] -= solution.rho;
    require_expected(side, &model, &input.samples, &expected);
    free(coefficients);
    svm_decisions_free(&expected);
    svm_input_free(&input);
    solution.objective = objective;
    return solution;
}

static double require_optimum(svm_recipe recipe, gb_svm_parameters parameters) {
    return svm_require_optimum(device(), recipe, parameters).objective;
}

/* The same problem in both precisions, as classification and as regression. */
static void require_optima(svm_recipe recipe, double c, double gamma) {
    for (int variant = 0; variant < 4; variant++) {
        recipe.precision = variant & 1 ? GB_F64 : GB_F32;
        recipe.regression = variant & 2;
        recipe.seed = (uint64_t)variant;
        require_optimum(recipe, with(recipe, c, gamma));
    }
}

static void unscaled_features(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 300, .features = 7, .growth = 10}, 10, 1.0 / 7);
    require_optima((svm_recipe){.rows = 300, .features = 7, .growth = 10}, 10, 1e-11);
    require_optima((svm_recipe){.rows = 300, .features = 4, .spread = 1e-6}, 10, 1e11);
    require_optima((svm_recipe){.rows = 300, .features = 2, .spread = 300}, 10, 0.01);
    require_optima((svm_recipe){.rows = 100, .features = 3, .spread = 1e25}, 10, 1e-51);
}

static void large_offsets(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 400, .features = 6, .offset = 1e3}, 10, 0.2);
    require_optima((svm_recipe){.rows = 400, .features = 6, .offset = -1e6}, 10, 0.2);
    svm_recipe beyond_float = {.rows = 400, .features = 6, .offset = 1e10, .precision = GB_F64};
    require_optimum(beyond_float, with(beyond_float, 10, 0.2));
}

static void duplicate_rows_with_opposite_labels(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 400, .features = 5, .distinct = 200}, 100, 0.5);
    require_optima((svm_recipe){.rows = 400, .features = 5, .distinct = 7}, 100, 0.5);
    require_optima((svm_recipe){.rows = 65, .features = 3, .distinct = 1}, 100, 0.5);
    require_optima((svm_recipe){.rows = 2, .features = 3, .distinct = 1}, 1e5, 0.5);
}

static void c_from_tiny_to_huge(void **state) {
    (void)state;
    for (int exponent = -3; exponent <= 5; exponent++)
        require_optima((svm_recipe){.rows = 150, .features = 4}, pow(10, exponent), 0.25);
}

static void gamma_from_zero_to_huge(void **state) {
    (void)state;
    const double gammas[] = {0, 1e-12, 1e-6, 1e-3, 30, 1e4, 1e12, 1e60};
    for (size_t i = 0; i < GB_COUNT_OF(gammas); i++)
        require_optima((svm_recipe){.rows = 250, .features = 5}, 100, gammas[i]);
    require_optima((svm_recipe){.rows = 150, .features = 5}, 1e5, 1e-5);
}

static void one_row_in_a_hundred(void **state) {
    (void)state;
    svm_recipe recipe = {.rows = 1010, .features = 6, .rare_period = 101};
    require_optima(recipe, 10, 0.2);
    gb_svm_parameters parameters = with(recipe, 0.3, 0.2);
    parameters.weights = (gb_svm_weight[]){{1, 100}, {-1, 0.7}};
    parameters.weight_count = 2;
    require_optimum(recipe, parameters);
    require_optima((svm_recipe){.rows = 500, .features = 6, .rare_period = 500}, 1, 0.2);
}

static void two_rows(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 2, .features = 1}, 1e-3, 1);
    require_optima((svm_recipe){.rows = 2, .features = 9}, 1e5, 0.1);
    svm_recipe single = {.rows = 1, .features = 2, .regression = true};
    require_optimum(single, with(single, 1, 1));
}

static void one_feature(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 500, .features = 1}, 10, 1);
}

static void thousands_of_features(void **state) {
    (void)state;
    require_optima((svm_recipe){.rows = 90, .features = 4099}, 100, 1.0 / 4099);
}

static void sizes_off_every_tile_boundary(void **state) {
    (void)state;
    uint64_t seed = 0;
    for (size_t tile = 4; tile <= 2048; tile *= 2)
        for (size_t size = tile - 1; size <= tile + 1; size++, seed++) {
            svm_recipe tall = {.rows = size, .features = 3 + seed % 5, .seed = seed};
            tall.precision = seed % 4 == 3 ? GB_F64 : GB_F32;
            tall.regression = seed % 5 == 4;
            require_optimum(tall, with(tall, 1, 0.3));
            svm_recipe wide = tall;
            wide.rows = 37;
            wide.features = size;
            require_optimum(wide, with(wide, 10, 1 / (double)size));
        }
}

static void tolerances_and_tubes(void **state) {
    (void)state;
    for (int variant = 0; variant < 6; variant++) {
        svm_recipe recipe = {.rows = 300, .features = 8, .regression = variant % 2};
        gb_svm_parameters parameters = with(recipe, 10, 0.2);
        parameters.tolerance = (double[]){0.3, 1e-5, 1e-8}[variant / 2];
        require_optimum(recipe, parameters);
    }
    svm_recipe recipe = {.rows = 200, .features = 3, .regression = true};
    gb_svm_parameters parameters = with(recipe, 10, 0.5);
    parameters.epsilon = 0;
    require_optimum(recipe, parameters);
    parameters.epsilon = 50;
    assert_true(require_optimum(recipe, parameters) == 0);
}

static void the_optimum_does_not_depend_on_memory(void **state) {
    (void)state;
    for (int regression = 0; regression < 2; regression++) {
        svm_recipe recipe = {.rows = 2500, .features = 12, .regression = regression};
        gb_svm_parameters parameters = with(recipe, 2, 0.1);
        double ample = require_optimum(recipe, parameters);
        /* The whole kernel matrix would take 25 MB. */
        for (size_t megabytes = 4; megabytes <= 16; megabytes *= 4) {
            parameters.memory_budget = megabytes << 20;
            double tight = require_optimum(recipe, parameters);
            require(fabs(tight / ample - 1) < 1e-5, "%.9g in %zu MB, but %.9g", tight, megabytes,
                    ample);
        }
    }
}

static void answers_repeat_bit_for_bit(void **state) {
    (void)state;
    gb_device *side = device();
    for (int variant = 0; variant < 3; variant++) {
        svm_recipe recipe = {.rows = 1500, .features = 20, .regression = variant == 1};
        gb_svm_parameters parameters = with(recipe, 10, 0.05);
        parameters.memory_budget = variant == 2 ? 4 << 20 : 0;
        svm_input input = svm_make_input(recipe);
        double *first = poisoned(recipe.rows), *again = poisoned(recipe.rows);
        gb_svm_solution one, other;
        assert_ok(
            gb_svm_solve(side, GB_HOST, &parameters, &input.samples, input.labels, first, &one));

        /* Neither another problem in between nor the samples' place may leave a trace. */
        svm_recipe between = {.rows = 333, .features = 31};
        require_optimum(between, with(between, 1, 0.02));
        void *copy = on_device(input.samples.values, bytes_of(&input.samples));
        for (gb_location where = GB_HOST; where <= GB_DEVICE; where++) {
            gb_samples samples = input.samples;
            samples.values = where == GB_DEVICE ? copy : samples.values;
            assert_ok(
                gb_svm_solve(side, where, &parameters, &samples, input.labels, again, &other));
            assert_memory_equal(first, again, recipe.rows * sizeof *first);
            assert_true(one.rho == other.rho && one.objective == other.objective);
        }
        assert_ok(gb_free(side, GB_DEVICE, copy));
        free(first);
        free(again);
        svm_input_free(&input);
    }
}

static void an_unreachable_tolerance_is_reported(void **state) {
    (void)state;
    gb_device *side = device();
    svm_recipe recipe = {.rows = 120, .features = 4};
    gb_svm_parameters parameters = with(recipe, 100, 0.3);
    parameters.tolerance = 1e-300;
    svm_input input = svm_make_input(recipe);
    gb_svm_model model;
    assert_refused(gb_svm_train(side, &parameters, &input.samples, input.labels, &model),
                   GB_NOT_CONVERGED, "KKT gap is");
    assert_true(model.vectors.rows > 0 && isfinite(model.rho[0]));
    gb_svm_model_free(&model);
    svm_input_free(&input);
}

static void values_that_are_not_finite_are_refused(void **state) {
    (void)state;
    gb_device *side = device();
    svm_recipe recipe = {.rows = 131, .features = 9};
    gb_svm_parameters parameters = with(recipe, 1, 0.1);
    double coefficients[131];
    gb_svm_solution solution;
    for (int variant = 0; variant < 6; variant++) {
        recipe.precision = variant % 2 ? GB_F64 : GB_F32;
        svm_input input = svm_make_input(recipe);
        double bad = (double[]){NAN, INFINITY, -INFINITY}[variant / 2];
        size_t place = (size_t[]){131 * 9 - 1, 0, 500}[variant % 3];
        if (recipe.precision == GB_F64)
            ((double *)input.samples.values)[place] = bad;
        else
            ((float *)input.samples.values)[place] = (float)bad;
        assert_refused(gb_svm_solve(side, GB_HOST, &parameters, &input.samples, input.labels,
                                    coefficients, &solution),
                       GB_INVALID, isnan(bad) ? "NaN" : "infinit");
        svm_input_free(&input);
    }
    require_optimum(recipe, parameters);
}

static void require_resident_decisions(gb_svm_model model, gb_samples rows) {
    size_t count = rows.rows * model.class_count * (model.class_count - 1) / 2;
    double *from_host = poisoned(count), *from_device = poisoned(count);
    assert_ok(gb_svm_decide(device(), GB_HOST, &model, &rows, from_host));
    void *copies[] = {
        on_device(from_device, count * sizeof(double)),
        on_device(rows.values, bytes_of(&rows)),
        on_device(model.vectors.values, bytes_of(&model.vectors)),
        on_device(model.coefficients,
                  (model.class_count - 1) * model.vectors.rows * sizeof(double)),
    };
    rows.values = copies[1];
    model.vectors.values = copies[2];
    model.coefficients = copies[3];
    assert_ok(gb_svm_decide(device(), GB_DEVICE, &model, &rows, copies[0]));
    assert_ok(gb_download(device(), from_device, copies[0], count * sizeof(double)));
    for (size_t i = 0; i < count; i++)
        assert_true(fabs(from_host[i] - from_device[i]) < 1e-3);
    for (size_t i = 0; i < GB_COUNT_OF(copies); i++)
        assert_ok(gb_free(device(), GB_DEVICE, copies[i]));
    free(from_host);
    free(from_device);
}

/* A row that is no support vector lies outside the margin in every pair that its class is in. */
static void require_margins(const gb_svm_model *model, const svm_input *input) {
    svm_decisions decisions;
    assert_ok(svm_reference_decisions(model, &input->samples, &decisions));
    const double *value = decisions.values;
    size_t inside = 0;
    for (size_t i = 0; i < input->samples.rows; i++) {
        double margin = INFINITY;
        for (size_t first = 0; first < model->class_count; first++)
            for (size_t second = first + 1; second < model->class_count; second++, value++) {
                if (input->labels[i] == model->labels[first])
                    margin = fmin(margin, *value);
                if (input->labels[i] == model->labels[second])
                    margin = fmin(margin, -*value);
            }
        size_t bytes = bytes_of(&input->samples) / input->samples.rows;
        bool is_vector = memmem(model->vectors.values, bytes_of(&model->vectors),
                                (const char *)input->samples.values + i * bytes, bytes);
        require(is_vector ? margin <= 1.001 : margin >= 0.999, "row %zu has margin %g", i, margin);
        inside += is_vector;
    }
    assert_int_equal(inside, model->vectors.rows);
    svm_decisions_free(&decisions);
}

static void many_classes(void **state) {
    (void)state;
    gb_device *side = device();
    const size_t class_counts[] = {2, 3, 5, 19};
    for (size_t i = 0; i < GB_COUNT_OF(class_counts); i++) {
        svm_recipe recipe = {.rows = 401, .features = 6, .classes = class_counts[i]};
        recipe.precision = i == 1 ? GB_F64 : GB_F32;
        gb_svm_parameters parameters = with(recipe, 3, 0.3);
        svm_input input = svm_make_input(recipe);
        gb_svm_model model;
        assert_ok(gb_svm_train(side, &parameters, &input.samples, input.labels, &model));
        assert_int_equal(model.class_count, recipe.classes);
        require_margins(&model, &input);
        recipe.rows = 257;
        svm_input others = svm_make_input(recipe);
        svm_require_decisions(side, &model, &others.samples);
        require_resident_decisions(model, others.samples);
        others.samples.rows = 1;
        svm_require_decisions(side, &model, &others.samples);
        gb_svm_model_free(&model);
        svm_input_free(&others);
        svm_input_free(&input);
    }
}

static gb_outcome judge_model(gb_svm_predictor *predictor, const gb_rows *rows, svm_answer answer) {
    const gb_svm_contents *model = gb_svm_predictor_contents(predictor);
    double *coefficients = test_allocate(rows->rows, sizeof(double)),
           *values = poisoned(rows->rows);
    memset(coefficients, 0, rows->rows * sizeof(double));
    for (size_t i = 0; i < model->vectors.rows; i++)
        coefficients[model->support[i]] = model->coefficients[i];
    gb_outcome outcome = {0};
    assert_ok(svm_expected_sums(rows, coefficients, model->kernel, rows, values, NULL));
    answer.coefficients = coefficients;
    answer.sums = values;
    svm_check_answer(&answer, &outcome, &(double){0}, &(double){0});

    gb_rows own = model->vectors;
    svm_decisions expected;
    assert_ok(svm_expected_decisions(model, &own, &expected));
    assert_ok(gb_svm_predictor_run(predictor, GB_HOST, &own, NULL, values));
    svm_check_decisions(&expected, values, &outcome);
    svm_decisions_free(&expected);
    free(coefficients);
    free(values);
    return outcome;
}

static void keep_solution(void *solution, const gb_svm_report *report) {
    *(gb_svm_solution *)solution = report->solution;
}

/* Rows lie off the origin, where centring them would show, and at any scale. Every third set is
 * sparse. A kernel that is not definite has many points that meet the KKT conditions. */
static void kernels_of_products(void **state) {
    (void)state;
    gb_device *side = device();
    for (uint64_t seed = 0, dice = 1; seed < 48; seed++) {
        double scale = pow(10, 6 * test_uniform(&dice) - 3);
        svm_recipe recipe = {.rows = 2 + (size_t)(400 * pow(test_uniform(&dice), 2)),
                             .features = 1 + (size_t)(12 * test_uniform(&dice)),
                             .spread = scale,
                             .offset = scale * 2 * test_uniform(&dice),
                             .regression = seed % 5 == 4,
                             .precision = seed % 2 ? GB_F64 : GB_F32,
                             .seed = seed};
        gb_svm_kernel_type type = GB_SVM_LINEAR + seed / 3 % 3;
        double c =
            pow(10, 3 * test_uniform(&dice) - 2) / (type == GB_SVM_LINEAR ? scale * scale : 1);
        gb_svm_parameters parameters =
            with(recipe, c, 0.2 / (scale * scale * (double)recipe.features));
        gb_svm_solution solution;
        parameters.observer = keep_solution;
        parameters.observer_data = &solution;
        svm_input input = svm_make_input(recipe);
        gb_rows dense = gb_rows_of(&input.samples), rows;
        gb_rows_choice all = {NULL, 0, dense.rows, dense.precision, seed % 3 == 2};
        assert_ok(gb_rows_copy(&dense, all, 1, &rows));
        rows.features += all.sparse ? 100000 : 0;

        gb_svm_data *data;
        gb_svm_predictor *predictor;
        assert_ok(gb_svm_data_open(side, GB_HOST, &rows, &data));
        assert_ok(
            gb_svm_data_use_kernel(data, type, (unsigned)(seed % 7), 2 * test_uniform(&dice) - 1));
        require(gb_svm_data_train(data, &parameters, input.labels, &predictor) == GB_OK, DESCRIBED,
                DESCRIPTION(recipe, parameters), gb_last_error());
        gb_outcome outcome =
            judge_model(predictor, &rows,
                        (svm_answer){&parameters, rows.rows, input.labels, .solution = &solution});
        require(!outcome.failed, DESCRIBED, DESCRIPTION(recipe, parameters), outcome.reason);
        gb_svm_predictor_close(predictor);
        gb_svm_data_close(data);
        gb_rows_free(&rows);
        svm_input_free(&input);
    }
}

int svm_test_properties(const char *group, gb_device *(*open)(void), gb_svm_solver chosen) {
    device = open;
    solver = chosen;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unscaled_features),
        cmocka_unit_test(large_offsets),
        cmocka_unit_test(duplicate_rows_with_opposite_labels),
        cmocka_unit_test(c_from_tiny_to_huge),
        cmocka_unit_test(gamma_from_zero_to_huge),
        cmocka_unit_test(one_row_in_a_hundred),
        cmocka_unit_test(two_rows),
        cmocka_unit_test(one_feature),
        cmocka_unit_test(thousands_of_features),
        cmocka_unit_test(sizes_off_every_tile_boundary),
        cmocka_unit_test(tolerances_and_tubes),
        cmocka_unit_test(the_optimum_does_not_depend_on_memory),
        cmocka_unit_test(answers_repeat_bit_for_bit),
        cmocka_unit_test(an_unreachable_tolerance_is_reported),
        cmocka_unit_test(values_that_are_not_finite_are_refused),
        cmocka_unit_test(many_classes),
        cmocka_unit_test(kernels_of_products),
    };
    return cmocka_run_group_tests_name(group, tests, NULL, NULL);
}
