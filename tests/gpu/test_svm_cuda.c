/* The paths of the GPU's SVM that the small problems of the shared properties do not reach. */
#include "base/host.h"
#include "harness/outcome.h"
#include "tests/support/svm_properties.h"
#include "tests/support/testing.h"

#include <math.h>

static const char DESCENT[] = "projected-gradient", SMO[] = "block-smo-f64";
static const char BOTH[] = "projected-gradient+block-smo-f64";

static gb_svm_parameters settings(svm_recipe recipe, double c, double gamma) {
    return (gb_svm_parameters){.task = recipe.regression ? GB_SVM_REGRESS : GB_SVM_CLASSIFY,
                               .c = c,
                               .gamma = gamma,
                               .epsilon = 0.1,
                               .tolerance = 0.001};
}

/* SMO would repair whatever a broken descent left, so the method is checked too. */
static double require_method(const char *method, svm_recipe recipe, gb_svm_parameters parameters) {
    gb_svm_solution solution = svm_require_optimum(test_gpu(), recipe, parameters);
    require(strcmp(solution.solver, method) == 0, "%zu x %zu, C %g, gamma %g was solved by %s",
            recipe.rows, recipe.features, parameters.c, parameters.gamma, solution.solver);
    return solution.objective;
}

static void the_descent_alone_solves_every_width(void **state) {
    (void)state;
    const size_t widths[] = {15, 17, 48, 63, 65, 96, 100, 128, 129, 160, 1027};
    for (size_t i = 0; i < GB_COUNT_OF(widths); i++) {
        svm_recipe recipe = {.rows = 703 + 65 * i, .features = widths[i], .seed = i};
        recipe.precision = i % 3 == 2 ? GB_F64 : GB_F32;
        recipe.regression = i % 4 == 3;
        recipe.offset = i % 2 ? 1e4 : 0;
        require_method(DESCENT, recipe, settings(recipe, 10, 1 / (double)widths[i]));
    }
}

/* The second set is too large for the members' shared memory. */
static void working_sets_grow(void **state) {
    (void)state;
    svm_recipe recipe = {.rows = 9001, .features = 20, .regression = true};
    require_method(DESCENT, recipe, settings(recipe, 1, 0.1));
    recipe = (svm_recipe){.rows = 17001, .features = 12};
    require_method(DESCENT, recipe, settings(recipe, 5, 1));
}

/* Sums of these bounds are not exact, yet full rows must end exactly on their own. */
static void duplicates_are_merged_and_parted(void **state) {
    (void)state;
    const size_t distinct[] = {1, 40, 700, 1400};
    for (size_t i = 0; i < GB_COUNT_OF(distinct); i++) {
        svm_recipe recipe = {.rows = 1500, .features = 24, .distinct = distinct[i]};
        gb_svm_parameters parameters = settings(recipe, 1e4 / 3, 0.1);
        parameters.weights = (gb_svm_weight[]){{1, 0.7}};
        parameters.weight_count = i % 2;
        assert_in_range(svm_require_optimum(test_gpu(), recipe, parameters).iterations, 0, 400);
    }
}

static void hard_inputs_survive_the_descent(void **state) {
    (void)state;
    const struct {
        svm_recipe recipe;
        double c, gamma;
    } cases[] = {
        {{.features = 5}, 1e-3, 0.2},
        {{.features = 30}, 1e5, 0.03},
        {{.features = 5}, 100, 0},
        {{.features = 5}, 1e5, 1e-9},
        {{.features = 5}, 10, 20},
        {{.features = 1}, 10, 1},
        {{.features = 7, .growth = 10}, 10, 1e-11},
        {{.features = 3, .spread = 1e25}, 10, 1e-51},
        {{.features = 6, .rare_period = 700}, 10, 0.2},
        {{.features = 4, .distinct = 9}, 100, 0.5},
    };
    for (size_t i = 0; i < 2 * GB_COUNT_OF(cases); i++) {
        svm_recipe recipe = cases[i / 2].recipe;
        recipe.rows = 700;
        recipe.regression = i % 2;
        svm_require_optimum(test_gpu(), recipe,
                            settings(recipe, cases[i / 2].c, cases[i / 2].gamma));
    }
}

static void smo_takes_what_does_not_suit_the_descent(void **state) {
    (void)state;
    svm_recipe nearly_singular = {.rows = 1300, .features = 2};
    require_method(BOTH, nearly_singular, settings(nearly_singular, 1000, 0.5));
    svm_recipe far_flung = {.rows = 1300, .features = 3, .growth = 30};
    require_method(SMO, far_flung, settings(far_flung, 10, 1e-4));
}

/* Nearly all of these rows are free, and too far apart for halves. */
static void the_descent_takes_what_outgrows_smo(void **state) {
    (void)state;
    svm_recipe recipe = {.rows = 1700, .features = 4, .growth = 6};
    require_method(BOTH, recipe, settings(recipe, 10, 0.1));
}

/* SMO alone takes over 100000 steps here. */
static void newton_steps_settle_a_large_c(void **state) {
    (void)state;
    svm_recipe recipe = {.rows = 500, .features = 2};
    assert_in_range(svm_require_optimum(test_gpu(), recipe, settings(recipe, 1e4, 1)).iterations, 1,
                    20000);
}

/* A small gamma gives a few eigenvalues that are thousands of times the rest. The budget has room
 * for the packed rows but not for a basis. */
static void deflation_saves_steps(void **state) {
    (void)state;
    for (int regression = 0; regression < 2; regression++) {
        svm_recipe recipe = {.rows = 2000, .features = 30, .regression = regression};
        gb_svm_parameters parameters = settings(recipe, 1e4, 0.005);
        gb_svm_solution deflated = svm_require_optimum(test_gpu(), recipe, parameters);
        parameters.memory_budget = 1 << 20;
        gb_svm_solution plain = svm_require_optimum(test_gpu(), recipe, parameters);
        assert_string_equal(deflated.solver, DESCENT);
        assert_in_range(deflated.iterations, 1, plain.iterations * 2 / 3);
    }
}

static void half_precision_steps_reach_a_tolerance_beyond_float(void **state) {
    (void)state;
    svm_recipe recipe = {.rows = 1200, .features = 40};
    gb_svm_parameters parameters = settings(recipe, 10, 0.03);
    parameters.tolerance = 1e-10;
    require_method(DESCENT, recipe, parameters);
}

/* With coefficients this large, the float gradient's noise alone keeps the gap above the tolerance.
 * Rounds that steered by it would go on for thousands of steps. */
static void noisy_gradients_are_refined_in_time(void **state) {
    (void)state;
    for (int power = 0; power < 6; power++) {
        svm_recipe recipe = {.rows = 1500, .features = 600, .seed = (uint64_t)power};
        gb_svm_parameters parameters = settings(recipe, 1000, ldexp(2e-4, -power));
        gb_svm_solution solution = svm_require_optimum(test_gpu(), recipe, parameters);
        assert_in_range(solution.iterations, 1, 200);
    }
}

static void a_budget_changes_the_method_and_not_the_optimum(void **state) {
    (void)state;
    const size_t budgets[] = {1, 300 << 10};
    for (size_t i = 0; i < GB_COUNT_OF(budgets); i++) {
        svm_recipe recipe = {.rows = 1500, .features = 40, .regression = i};
        gb_svm_parameters parameters = settings(recipe, 3, 0.03);
        double ample = require_method(DESCENT, recipe, parameters);
        parameters.memory_budget = budgets[i];
        assert_true(fabs(require_method(SMO, recipe, parameters) / ample - 1) < 1e-5);
    }
}

static void stopping_short_and_bad_rows_are_reported(void **state) {
    (void)state;
    enum { ROWS = 1100 };
    gb_device *gpu = test_gpu();
    svm_recipe recipe = {.rows = ROWS, .features = 20};
    svm_input input = svm_make_input(recipe);
    gb_svm_parameters parameters = settings(recipe, 10, 0.05);
    parameters.tolerance = 1e-300;
    double coefficients[ROWS];
    gb_svm_solution solution;
    assert_refused(gb_svm_solve(gpu, GB_HOST, &parameters, &input.samples, input.labels,
                                coefficients, &solution),
                   GB_NOT_CONVERGED, "KKT gap");
    assert_true(solution.kkt_gap > 0 && solution.kkt_gap < 1e-9);
    float *values = (float *)input.samples.values;
    values[1034 * recipe.features + 19] = values[1035 * recipe.features] = NAN;
    assert_refused(gb_svm_solve(gpu, GB_HOST, &parameters, &input.samples, input.labels,
                                coefficients, &solution),
                   GB_INVALID, "row 1035 ");
    svm_input_free(&input);
}

/* Three pairs descend in turn, and 45 take SMO side by side. */
static void pairs_of_classes_agree_with_the_cpu(void **state) {
    (void)state;
    gb_device *gpu = test_gpu();
    for (size_t classes = 3; classes <= 10; classes += 7) {
        svm_recipe recipe = {.rows = 330 * classes, .features = 10, .classes = classes};
        gb_svm_parameters parameters = settings(recipe, 1, 0.1);
        parameters.tolerance = 1e-5;
        svm_input input = svm_make_input(recipe);
        gb_svm_model found, expected;
        assert_ok(gb_svm_train(gpu, &parameters, &input.samples, input.labels, &found));
        assert_ok(gb_svm_train(test_cpu(), &parameters, &input.samples, input.labels, &expected));
        for (size_t pair = 0; pair < classes * (classes - 1) / 2; pair++)
            assert_true(fabs(found.rho[pair] - expected.rho[pair]) < 1e-4);
        gb_svm_model_free(&found);
        gb_svm_model_free(&expected);
        svm_input_free(&input);
    }
}

/* Little work is done by differences whatever the rows, so the vectors are repeated as many rows.
 */
static void require_own_decisions(const gb_svm_model *model) {
    const gb_samples *vectors = &model->vectors;
    size_t bytes = vectors->rows * vectors->features * gb_element_size(vectors->precision);
    size_t copies = 60000000 / (vectors->rows * vectors->rows * vectors->features) + 1;
    char *repeated = test_allocate(copies, bytes);
    for (size_t i = 0; i < copies; i++)
        memcpy(repeated + i * bytes, vectors->values, bytes);
    gb_samples rows = {copies * vectors->rows, vectors->features, vectors->precision, repeated};
    double *values = test_allocate(rows.rows, sizeof *values);
    svm_decisions expected;
    gb_outcome outcome = {0};
    assert_ok(svm_reference_decisions(model, vectors, &expected));
    assert_ok(gb_svm_decide(test_gpu(), GB_HOST, model, &rows, values));
    svm_check_decisions(&expected, values + rows.rows - vectors->rows, &outcome);
    require(!outcome.failed, "%zu features, gamma %g: %s", rows.features, model->gamma,
            outcome.reason);
    svm_decisions_free(&expected);
    free(values);
    free(repeated);
}

/* Each row is its own vector and far from the others, so its value is one kernel value, at the
 * point where dot products cancel most. The gammas cross every change of arithmetic. */
static void decisions_are_accurate_at_every_radius(void **state) {
    (void)state;
    (void)test_gpu();
    enum { VECTORS = 200 };
    double coefficients[VECTORS], rho = 0;
    for (size_t i = 0; i < VECTORS; i++)
        coefficients[i] = 1000;
    const size_t widths[] = {2, 16, 100, 1000};
    for (size_t i = 0; i < 2 * GB_COUNT_OF(widths); i++) {
        svm_recipe recipe = {.rows = VECTORS, .features = widths[i / 2], .offset = 50};
        recipe.precision = i % 2 ? GB_F64 : GB_F32;
        svm_input input = svm_make_input(recipe);
        gb_svm_model model = {GB_SVM_REGRESS, 0, 2, NULL, NULL, &rho, input.samples, coefficients};
        for (int power = -6; power < 80; power += power < 16 ? 1 : 8) {
            model.gamma = pow(2, power / 2.0) / (double)recipe.features;
            require_own_decisions(&model);
        }
        svm_input_free(&input);
    }
}

/* Enough rows to be sent in two parts; one class has no vectors. */
static void many_rows_meet_uneven_classes(void **state) {
    (void)state;
    gb_device *gpu = test_gpu();
    const size_t sizes[] = {65, 0, 1, 130}, two_sizes[] = {66, 130};
    const double labels[] = {1, 2, 3, 4}, rho[] = {1, -2, 3, -4, 5, -6};
    for (int variant = 0; variant < 6; variant++) {
        gb_precision precision = variant / 2 == 2 ? GB_F64 : GB_F32;
        svm_input vectors =
            svm_make_input((svm_recipe){.rows = 196, .features = 60, .precision = precision});
        svm_input rows =
            svm_make_input((svm_recipe){.rows = 18001, .features = 60, .precision = precision});
        double *coefficients = test_random_array(&(uint64_t){1}, GB_F64, 3 * vectors.samples.rows);
        gb_svm_model model = {
            GB_SVM_CLASSIFY, variant / 2 == 1 ? 0.08 : 0.01, 4, labels, sizes, rho, vectors.samples,
            coefficients};
        if (variant % 2) {
            model.class_count = 2;
            model.class_sizes = two_sizes;
        }
        svm_require_decisions(gpu, &model, &rows.samples);
        free(coefficients);
        svm_input_free(&rows);
        svm_input_free(&vectors);
    }
}

/* An argument such as '*width' picks tests, for tools that are too slow to run them all. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_descent_alone_solves_every_width),
        cmocka_unit_test(working_sets_grow),
        cmocka_unit_test(duplicates_are_merged_and_parted),
        cmocka_unit_test(hard_inputs_survive_the_descent),
        cmocka_unit_test(smo_takes_what_does_not_suit_the_descent),
        cmocka_unit_test(the_descent_takes_what_outgrows_smo),
        cmocka_unit_test(newton_steps_settle_a_large_c),
        cmocka_unit_test(deflation_saves_steps),
        cmocka_unit_test(half_precision_steps_reach_a_tolerance_beyond_float),
        cmocka_unit_test(noisy_gradients_are_refined_in_time),
        cmocka_unit_test(a_budget_changes_the_method_and_not_the_optimum),
        cmocka_unit_test(stopping_short_and_bad_rows_are_reported),
        cmocka_unit_test(pairs_of_classes_agree_with_the_cpu),
        cmocka_unit_test(decisions_are_accurate_at_every_radius),
        cmocka_unit_test(many_rows_meet_uneven_classes),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests_name("the GPU's own SVM paths", tests, NULL, NULL);
}
