/* What the CPU's solvers promise beyond the properties that both sides share. */
#include "bench/support/svm_reference.h"
#include "compute/device/device.h"
#include "compute/svm/cpu/machine.h"
#include "compute/svm/rows.h"
#include "harness/outcome.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

static const gb_svm_solver SOLVERS[] = {GB_SVM_FASTEST, GB_SVM_SMO};

typedef struct {
    gb_vector_level level;
    int threads;
} hardware;

typedef struct {
    gb_samples samples;
    const uint32_t *subset;
    size_t count, memory_budget;
    const double *targets;
    gb_svm_task task;
    gb_svm_solver solver;
    double c_positive, c_negative, gamma, epsilon, tolerance;
} svm_job;

static hardware widest(int threads) {
    return (hardware){gb_host_vector_level(), threads};
}

static void do_nothing(void *job, size_t begin, size_t end, gb_worker *worker) {
    (void)job, (void)begin, (void)end, (void)worker;
}

/* With its threads already started. */
static gb_device *cpu_with(hardware wanted) {
    svm_machine *machine;
    assert_ok(gb_set_threads(test_cpu(), wanted.threads));
    assert_ok(gb_svm_machine_of(test_cpu()->context, &machine));
    machine->level = wanted.level;
    gb_share(machine->worker, 2, SIZE_MAX, do_nothing, NULL);
    return test_cpu();
}

static gb_status solve_on(hardware machine, const svm_job *posed, double *coefficients,
                          gb_svm_solution *solution) {
    gb_svm_problem one = {.task = posed->task,
                          .kernel = {.gamma = posed->gamma},
                          .subset = posed->subset,
                          .count = posed->count,
                          .targets = posed->targets,
                          .c_positive = posed->c_positive,
                          .c_negative = posed->c_negative,
                          .epsilon = posed->task == GB_SVM_REGRESS ? posed->epsilon : 0,
                          .tolerance = posed->tolerance,
                          .coefficients = coefficients};
    gb_rows rows = gb_rows_of(&posed->samples);
    gb_svm_data *data;
    gb_svm_report report = {0};
    assert_ok(gb_svm_data_open(cpu_with(machine), GB_HOST, &rows, &data));
    gb_status status = gb_svm_solve_batch(
        data, &(gb_svm_batch){&one, 1, posed->solver, posed->memory_budget}, &report);
    gb_svm_data_close(data);
    *solution = report.solution;
    return status;
}

static svm_job pose(const svm_input *input, gb_svm_task task, double c, double gamma) {
    return (svm_job){.samples = input->samples,
                     .count = input->samples.rows,
                     .targets = input->labels,
                     .task = task,
                     .c_positive = c,
                     .c_negative = c,
                     .gamma = gamma,
                     .epsilon = 0.1,
                     .tolerance = 1e-3};
}

static gb_svm_solution solve_and_check(hardware machine, const svm_job *posed) {
    double *coefficients = test_allocate(posed->count, sizeof(double));
    double *sums = test_allocate(posed->count, sizeof(double));
    gb_svm_solution solution;
    assert_ok(solve_on(machine, posed, coefficients, &solution));
    assert_ok(svm_reference_sums(&posed->samples, coefficients, posed->gamma, &posed->samples, sums,
                                 NULL));
    gb_svm_parameters parameters = {.task = posed->task,
                                    .c = posed->c_positive,
                                    .gamma = posed->gamma,
                                    .epsilon = posed->epsilon,
                                    .tolerance = posed->tolerance};
    svm_answer answer = {&parameters, posed->count, posed->targets, coefficients, sums, &solution};
    gb_outcome outcome = {0};
    double objective;
    svm_check_answer(&answer, &outcome, &(double){0}, &objective);
    require(!outcome.failed, "%s at level %d: %s", solution.solver, machine.level, outcome.reason);
    free(coefficients);
    free(sums);
    return solution;
}

static void every_vector_level_reaches_the_optimum(void **state) {
    (void)state;
    for (int regress = 0; regress < 2; regress++) {
        svm_input input =
            svm_make_input((svm_recipe){.rows = 701, .features = 7, .regression = regress});
        svm_job posed = pose(&input, regress ? GB_SVM_REGRESS : GB_SVM_CLASSIFY, 5, 0.1);
        for (gb_vector_level level = GB_VECTOR_BASE; level <= gb_host_vector_level(); level++) {
            for (size_t i = 0; i < 4; i++) {
                bool tight = i >= 2;
                posed.solver = SOLVERS[i % 2];
                posed.tolerance = tight ? 1e-10 : 1e-3;
                gb_svm_solution solution = solve_and_check((hardware){level, 1}, &posed);
                assert_int_equal(strstr(solution.solver, "double") != NULL, tight);
            }
        }
        svm_input_free(&input);
    }
}

static void check_same_bits(svm_job posed) {
    static const struct {
        int threads;
        size_t budget;
    } settings[] = {{1, 0}, {3, 0}, {1, 1}, {2, 12 << 20}};
    double *first = test_allocate(posed.count, sizeof(double));
    double *later = test_allocate(posed.count, sizeof(double));
    gb_svm_solution solutions[2];
    for (size_t i = 0; i < GB_COUNT_OF(settings); i++) {
        posed.memory_budget = settings[i].budget;
        assert_ok(
            solve_on(widest(settings[i].threads), &posed, i ? later : first, &solutions[i > 0]));
        if (i == 0)
            continue;
        assert_memory_equal(first, later, posed.count * sizeof(double));
        assert_true(solutions[0].rho == solutions[1].rho);
    }
    free(first);
    free(later);
}

/* The default budget follows free memory, so a repeatable model must not depend on it. */
static void neither_threads_nor_memory_change_a_bit(void **state) {
    (void)state;
    static const struct {
        svm_recipe recipe;
        double c, gamma;
    } cases[] = {
        {{.rows = 1500, .features = 6}, 30, 0.2},
        {{.rows = 800, .features = 2}, 1e3, 0.5},    /* Newton steps */
        {{.rows = 450, .features = 400}, 10, 0.002}, /* tiles copied from the cache */
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        svm_input input = svm_make_input(cases[i].recipe);
        svm_job posed = pose(&input, GB_SVM_CLASSIFY, cases[i].c, cases[i].gamma);
        check_same_bits(posed);
        posed.solver = GB_SVM_SMO;
        posed.c_positive = posed.c_negative = 3;
        check_same_bits(posed);
        svm_input_free(&input);
    }
}

static void smo_scans_many_rows_in_pieces(void **state) {
    (void)state;
    svm_input input =
        svm_make_input((svm_recipe){.rows = 13001, .features = 2, .rare_period = 150});
    svm_job posed = pose(&input, GB_SVM_CLASSIFY, 0.5, 0.5);
    posed.solver = GB_SVM_SMO;
    gb_svm_solution alone = solve_and_check(widest(1), &posed);
    assert_true(solve_and_check(widest(2), &posed).objective == alone.objective);
    svm_input_free(&input);
}

static void newton_steps_spare_most_steps_on_a_hard_problem(void **state) {
    (void)state;
    svm_input input = svm_make_input((svm_recipe){.rows = 400, .features = 2});
    svm_job posed = pose(&input, GB_SVM_CLASSIFY, 1e4, 0.3);
    uint64_t accelerated = solve_and_check(widest(1), &posed).iterations;
    posed.solver = GB_SVM_SMO;
    assert_in_range(accelerated, 1, solve_and_check(widest(1), &posed).iterations / 3);
    svm_input_free(&input);
}

static void a_tube_far_wider_than_the_tolerance(void **state) {
    (void)state;
    svm_input input = svm_make_input((svm_recipe){.rows = 500, .features = 4, .regression = true});
    for (size_t i = 0; i < input.samples.rows; i++)
        input.labels[i] = 3e7 + 1e6 * input.labels[i];
    svm_job posed = pose(&input, GB_SVM_REGRESS, 1e5, 0.5);
    posed.epsilon = 2e5;
    for (size_t i = 0; i < GB_COUNT_OF(SOLVERS); i++) {
        posed.solver = SOLVERS[i];
        assert_in_range(solve_and_check(widest(1), &posed).iterations, 1, 50000);
    }
    svm_input_free(&input);
}

static void a_subset_is_solved_as_its_rows_alone(void **state) {
    (void)state;
    enum { ROWS = 600, FEATURES = 5 };
    svm_input input = svm_make_input((svm_recipe){.rows = ROWS, .features = FEATURES});
    float *spread_out = test_allocate(2 * ROWS * FEATURES, sizeof(float));
    uint32_t subset[ROWS];
    for (size_t i = 0; i < (size_t)2 * ROWS * FEATURES; i++)
        spread_out[i] = NAN;
    for (size_t i = 0; i < ROWS; i++) {
        subset[i] = (uint32_t)(2 * (ROWS - i) - 1);
        memcpy(spread_out + (size_t)subset[i] * FEATURES,
               (const float *)input.samples.values + i * FEATURES, FEATURES * sizeof(float));
    }
    double alone[ROWS], among_others[ROWS];
    gb_svm_solution solution;
    svm_job posed = pose(&input, GB_SVM_CLASSIFY, 10, 0.2);
    assert_ok(solve_on(widest(1), &posed, alone, &solution));
    posed.samples = (gb_samples){2 * ROWS, FEATURES, GB_F32, spread_out};
    posed.subset = subset;
    assert_ok(solve_on(widest(1), &posed, among_others, &solution));
    assert_memory_equal(alone, among_others, sizeof alone);
    subset[7] = 40;
    assert_refused(solve_on(widest(1), &posed, alone, &solution), GB_INVALID, "is NaN");
    free(spread_out);
    svm_input_free(&input);
}

static void every_vector_level_decides_alike(void **state) {
    (void)state;
    enum { CLASSES = 4, PAIRS = 6, VECTORS = 163, ROWS = 211 };
    const size_t sizes[CLASSES] = {49, 0, 1, 113};
    const double labels[CLASSES] = {1, 2, 3, 4}, rho[PAIRS] = {0.5, -1, 2, 0, 0.25, -3};
    uint64_t seed = 3;
    double *coefficients = test_random_array(&seed, GB_F64, (size_t)(CLASSES - 1) * VECTORS);
    for (size_t i = 0; i < 6; i++) {
        bool few_rows = i >= 4; /* which are decided without packing */
        svm_recipe recipe = {
            .rows = ROWS, .features = few_rows ? 37 : 9, .precision = i % 2 ? GB_F64 : GB_F32};
        recipe.growth = i / 2 == 1 ? 2 : 1;
        svm_input input = svm_make_input(recipe);
        input.samples.rows = few_rows ? 3 : ROWS;
        gb_svm_model model = {
            .gamma = 0.05,
            .class_count = CLASSES,
            .labels = labels,
            .class_sizes = sizes,
            .rho = rho,
            .vectors = {VECTORS, recipe.features, recipe.precision, input.samples.values},
            .coefficients = coefficients};
        svm_decisions expected = {0};
        assert_ok(svm_reference_decisions(&model, &input.samples, &expected));
        for (gb_vector_level level = GB_VECTOR_BASE; level <= gb_host_vector_level(); level++) {
            double values[ROWS * PAIRS];
            gb_outcome outcome = {0};
            assert_ok(gb_svm_decide(cpu_with((hardware){level, 2}), GB_HOST, &model, &input.samples,
                                    values));
            svm_check_decisions(&expected, values, &outcome);
            require(!outcome.failed, "level %d: %s", level, outcome.reason);
        }
        svm_decisions_free(&expected);
        svm_input_free(&input);
    }
    free(coefficients);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vector_level_reaches_the_optimum),
        cmocka_unit_test(neither_threads_nor_memory_change_a_bit),
        cmocka_unit_test(smo_scans_many_rows_in_pieces),
        cmocka_unit_test(newton_steps_spare_most_steps_on_a_hard_problem),
        cmocka_unit_test(a_tube_far_wider_than_the_tolerance),
        cmocka_unit_test(a_subset_is_solved_as_its_rows_alone),
        cmocka_unit_test(every_vector_level_decides_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
