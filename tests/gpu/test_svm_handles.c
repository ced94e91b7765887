/* The GPU's data sets and models: batches of unlike problems, and sparse rows. */
#include "base/host.h"
#include "compute/svm/rows.h"
#include "harness/outcome.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

static const double TOLERANCE = 0.001;

static gb_svm_problem pose(const svm_input *input, bool regression, double c, double gamma) {
    return (gb_svm_problem){.task = regression ? GB_SVM_REGRESS : GB_SVM_CLASSIFY,
                            .kernel = {.gamma = gamma},
                            .count = input->samples.rows,
                            .targets = input->labels,
                            .c_positive = c,
                            .c_negative = c,
                            .epsilon = regression ? 0.1 : 0,
                            .tolerance = TOLERANCE,
                            .coefficients = test_allocate(input->samples.rows, sizeof(double))};
}

/* For each row, the sum of coefficient * kernel. */
static double *expected_sums(const gb_samples *samples, const gb_svm_problem *problem) {
    double *sums = test_allocate(samples->rows, sizeof *sums);
    gb_rows rows = gb_rows_of(samples);
    assert_ok(svm_expected_sums(&rows, problem->coefficients, problem->kernel, &rows, sums, NULL));
    return sums;
}

/* For a problem on the first rows of the samples. */
static void require_optimum(gb_samples samples, const gb_svm_problem *problem,
                            const gb_svm_report *report) {
    gb_svm_parameters parameters = {.task = problem->task,
                                    .c = problem->c_positive,
                                    .gamma = problem->kernel.gamma,
                                    .epsilon = problem->epsilon,
                                    .tolerance = TOLERANCE};
    samples.rows = problem->count;
    double *sums = expected_sums(&samples, problem), objective;
    svm_answer answer = {&parameters,           samples.rows, problem->targets,
                         problem->coefficients, sums,         &report->solution};
    gb_outcome outcome = {0};
    svm_check_answer(&answer, &outcome, &(double){0}, &objective);
    require(!outcome.failed && report->converged, "%zu rows, kernel %d, C %g, gamma %g: %s",
            samples.rows, problem->kernel.type, parameters.c, parameters.gamma, outcome.reason);
    free(sums);
}

/* Sizes, C and gamma all differ, some rows are equal, and some problems outgrow SMO. The budget
 * holds a few of them at a time. The second pass starts from the first's solutions. */
static void unlike_problems_share_a_batch(void **state) {
    (void)state;
    enum { PROBLEMS = 20, ROWS = 1400 };
    gb_device *gpu = test_gpu();
    uint32_t subset[ROWS];
    for (uint32_t i = 0; i < ROWS; i++)
        subset[i] = i;
    for (int variant = 0; variant < 2; variant++) {
        svm_input input = svm_make_input(
            (svm_recipe){.rows = ROWS, .features = 10, .distinct = 1300, .regression = variant});
        gb_rows rows = {ROWS, 10, GB_F32, input.samples.values, NULL, NULL};
        gb_svm_problem problems[PROBLEMS];
        gb_svm_report cold[PROBLEMS], warm[PROBLEMS];
        for (int i = 0; i < PROBLEMS; i++) {
            problems[i] = pose(&input, variant, pow(10, i % 5 - 1), ldexp(1, 2 * (i % 4) - 6));
            problems[i].subset = subset;
            problems[i].count = ROWS - 67 * (size_t)i;
        }
        gb_svm_data *data = NULL;
        gb_svm_batch batch = {problems, PROBLEMS, GB_SVM_FASTEST, variant ? 40 << 20 : 0};
        assert_ok(gb_svm_data_open(gpu, GB_HOST, &rows, &data));
        assert_ok(gb_svm_solve_batch(data, &batch, cold));
        for (int i = 0; i < PROBLEMS; i++) {
            require_optimum(input.samples, &problems[i], &cold[i]);
            problems[i].start = problems[i].coefficients;
            problems[i].coefficients = test_allocate(ROWS, sizeof(double));
            problems[i].c_positive = problems[i].c_negative *= i % 2 ? 4 : 1;
        }
        assert_ok(gb_svm_solve_batch(data, &batch, warm));
        for (int i = 0; i < PROBLEMS; i++) {
            require_optimum(input.samples, &problems[i], &warm[i]);
            if (i % 2 == 0)
                assert_in_range(warm[i].solution.iterations, 0, cold[i].solution.iterations / 2);
            free((void *)problems[i].start);
            free(problems[i].coefficients);
        }
        gb_svm_data_close(data);
        svm_input_free(&input);
    }
}

/* Thins the samples as in text, where early features are common. One row is empty, one is full, and
 * `offset` is added to the first feature. Gives the rest as sparse rows on the host. */
static gb_rows thin_out(const gb_samples *samples, double offset) {
    size_t *starts = test_allocate(samples->rows + 1, sizeof *starts), stored = 0;
    uint32_t *columns = test_allocate(samples->rows * samples->features, sizeof *columns);
    void *values = test_allocate(samples->rows * samples->features, sizeof(double));
    uint64_t seed = 1;
    starts[0] = 0;
    for (size_t row = 0; row < samples->rows; starts[++row] = stored)
        for (uint32_t column = 0; column < samples->features; column++) {
            size_t at = row * samples->features + column;
            bool kept = row == 70 || (row != 3 && test_uniform(&seed) * (column + 1) < 4);
            double value = gb_element(samples->values, samples->precision, at);
            value = !kept ? 0 : column == 0 ? value + offset : value;
            gb_store((void *)samples->values, samples->precision, at, value);
            columns[stored] = column;
            gb_store(values, samples->precision, stored, value);
            stored += kept;
        }
    return (gb_rows){samples->rows, samples->features, samples->precision, values, starts, columns};
}

static void *on_card(const void *host, size_t bytes) {
    void *copy = NULL;
    assert_ok(gb_allocate(test_gpu(), GB_DEVICE, bytes, &copy));
    assert_ok(gb_upload(test_gpu(), copy, host, bytes));
    return copy;
}

/* The solution as a model on the card predicts its own rows, twice. */
static void require_decisions(const gb_samples *samples, const gb_rows *rows,
                              const gb_svm_problem *problem, const double *rho) {
    gb_device *gpu = test_gpu();
    size_t bytes = rows->rows * sizeof(double);
    double *values = test_allocate(rows->rows, sizeof *values);
    void *coefficients = on_card(problem->coefficients, bytes);
    gb_svm_model model = {GB_SVM_REGRESS, problem->kernel.gamma, 2, NULL, NULL, rho,
                          *samples,       problem->coefficients};
    gb_svm_contents contents = {.task = GB_SVM_REGRESS,
                                .kernel = problem->kernel,
                                .class_count = 2,
                                .rho = rho,
                                .vectors = *rows,
                                .coefficients = coefficients};
    svm_decisions expected;
    gb_svm_predictor *predictor = NULL;
    assert_ok(svm_reference_decisions(&model, samples, &expected));
    assert_ok(gb_svm_predictor_open(gpu, GB_DEVICE, &contents, &predictor));
    for (int call = 0; call < 2; call++) {
        void *outputs = on_card(memset(values, 0xff, bytes), bytes);
        assert_ok(gb_svm_predictor_run(predictor, GB_DEVICE, rows, call ? outputs : NULL,
                                       call ? NULL : outputs));
        assert_ok(gb_download(gpu, values, outputs, bytes));
        gb_outcome outcome = {0};
        svm_check_decisions(&expected, values, &outcome);
        require(!outcome.failed, "%s", outcome.reason);
        assert_ok(gb_free(gpu, GB_DEVICE, outputs));
    }
    gb_svm_predictor_close(predictor);
    svm_decisions_free(&expected);
    assert_ok(gb_free(gpu, GB_DEVICE, coefficients));
    free(values);
}

/* Rows on the card keep the storage that they are given in. The offset makes dot products cancel.
 */
static void sparse_rows_reach_the_optimum(void **state) {
    (void)state;
    gb_device *gpu = test_gpu();
    const struct {
        svm_recipe recipe;
        double offset;
        const char *solver;
    } cases[] = {
        {{.rows = 131, .features = 700}, 0, "block-smo-f64"},
        {{.rows = 900, .features = 300, .precision = GB_F64}, 0, "projected-gradient"},
        {{.rows = 700, .features = 200, .regression = true}, 0, "projected-gradient"},
        {{.rows = 200, .features = 40}, 1e7, "block-smo-f64"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        svm_input input = svm_make_input(cases[i].recipe);
        gb_rows host = thin_out(&input.samples, cases[i].offset), rows = host;
        size_t stored = host.starts[host.rows];
        rows.values = on_card(host.values, stored * gb_element_size(host.precision));
        rows.columns = on_card(host.columns, stored * sizeof *host.columns);
        gb_svm_problem problem = pose(&input, cases[i].recipe.regression, 10, 0.05);
        gb_svm_data *data = NULL;
        gb_svm_report report;
        assert_ok(gb_svm_data_open(gpu, GB_DEVICE, &rows, &data));
        assert_ok(
            gb_svm_solve_batch(data, &(gb_svm_batch){.problems = &problem, .count = 1}, &report));
        gb_svm_data_close(data);
        assert_string_equal(report.solution.solver, cases[i].solver);
        require_optimum(input.samples, &problem, &report);
        require_decisions(&input.samples, &rows, &problem, &report.solution.rho);
        assert_ok(gb_free(gpu, GB_DEVICE, (void *)rows.values));
        assert_ok(gb_free(gpu, GB_DEVICE, (void *)rows.columns));
        gb_rows_free(&host);
        free(problem.coefficients);
        svm_input_free(&input);
    }
}

static void require_sums(const gb_samples *samples, const gb_rows *rows,
                         const gb_svm_problem *problem) {
    gb_svm_contents contents = {.task = GB_SVM_REGRESS,
                                .kernel = problem->kernel,
                                .class_count = 2,
                                .rho = &(double){0},
                                .vectors = *rows,
                                .coefficients = problem->coefficients};
    double *sums = expected_sums(samples, problem),
           *values = test_allocate(rows->rows, sizeof *values);
    gb_svm_predictor *predictor = NULL;
    assert_ok(gb_svm_predictor_open(test_gpu(), GB_HOST, &contents, &predictor));
    assert_ok(gb_svm_predictor_run(predictor, GB_HOST, rows, NULL, values));
    gb_svm_predictor_close(predictor);
    for (size_t i = 0; i < rows->rows; i++)
        require(fabs(values[i] - sums[i]) <= 1e-8 * (1 + fabs(sums[i])),
                "kernel %d: %.17g for %.17g", problem->kernel.type, values[i], sums[i]);
    free(sums);
    free(values);
}

/* The dense rows lie off the origin, so centring them would show. Few features make the matrices
 * singular. The sparse rows take the descent, and one is far longer than the rest. The second pass
 * starts from the first's solution. */
static void every_kernel_reaches_the_optimum(void **state) {
    (void)state;
    gb_device *gpu = test_gpu();
    const gb_svm_kernel kernels[] = {
        {.type = GB_SVM_LINEAR},         {GB_SVM_POLYNOMIAL, 3, 0.1, 1},
        {GB_SVM_POLYNOMIAL, 2, 0.3, -1}, {GB_SVM_POLYNOMIAL, 6, 0.01, 0},
        {GB_SVM_POLYNOMIAL, 0, 0.1, 1},  {GB_SVM_SIGMOID, 0, 0.02, -0.5}};
    enum { KERNELS = GB_COUNT_OF(kernels) };
    const svm_recipe recipes[] = {{.rows = 1100, .features = 5, .offset = 2, .distinct = 1000},
                                  {.rows = 300, .features = 37, .offset = -0.5, .regression = true},
                                  {.rows = 530, .features = 1400, .precision = GB_F64}};
    for (size_t r = 0; r < GB_COUNT_OF(recipes); r++) {
        svm_input input = svm_make_input(recipes[r]);
        gb_rows rows = r == 2 ? thin_out(&input.samples, 0) : gb_rows_of(&input.samples);
        gb_svm_problem problems[KERNELS];
        gb_svm_report reports[KERNELS];
        gb_svm_data *data = NULL;
        assert_ok(gb_svm_data_open(gpu, GB_HOST, &rows, &data));
        for (size_t i = 0; i < KERNELS; i++) {
            problems[i] = pose(&input, recipes[r].regression, 3, 0);
            problems[i].kernel = kernels[i];
            gb_svm_batch alone = {.problems = &problems[i], .count = 1};
            require(gb_svm_solve_batch(data, &alone, &reports[i]) == GB_OK,
                    "rows %zu, kernel %zu: %s", r, i, gb_last_error());
            require_optimum(input.samples, &problems[i], &reports[i]);
            require_sums(&input.samples, &rows, &problems[i]);
            problems[i].start = problems[i].coefficients;
            problems[i].coefficients = test_allocate(rows.rows, sizeof(double));
            problems[i].c_positive = problems[i].c_negative = 5;
        }
        assert_ok(gb_svm_solve_batch(data, &(gb_svm_batch){.problems = problems, .count = KERNELS},
                                     reports));
        for (size_t i = 0; i < KERNELS; i++)
            require_optimum(input.samples, &problems[i], &reports[i]);
        problems[0].kernel = (gb_svm_kernel){GB_SVM_POLYNOMIAL, 400, 10, 0};
        assert_refused(
            gb_svm_solve_batch(data, &(gb_svm_batch){.problems = problems, .count = 1}, reports),
            GB_INVALID, "out of range");
        for (size_t i = 0; i < KERNELS; i++) {
            free((void *)problems[i].start);
            free(problems[i].coefficients);
        }
        gb_svm_data_close(data);
        if (rows.starts)
            gb_rows_free(&rows);
        svm_input_free(&input);
    }
}

/* Two models are open at once, and other work and a trim come between their calls. */
static void models_stay_on_the_card(void **state) {
    (void)state;
    enum { ROWS = 3000, FEATURES = 60, MODELS = 2 };
    gb_device *gpu = test_gpu();
    svm_input input =
        svm_make_input((svm_recipe){.rows = ROWS, .features = FEATURES, .classes = 5});
    gb_rows rows = {ROWS, FEATURES, GB_F32, input.samples.values, NULL, NULL};
    gb_svm_data *data = NULL;
    gb_svm_predictor *models[MODELS], *on_cpu = NULL;
    static double first[MODELS][ROWS], again[ROWS];
    assert_ok(gb_svm_data_open(gpu, GB_HOST, &rows, &data));
    for (int i = 0; i < MODELS; i++) {
        gb_svm_parameters parameters = gb_svm_defaults(FEATURES);
        parameters.gamma = i ? 0.05 : 0.005;
        assert_ok(gb_svm_data_train(data, &parameters, input.labels, &models[i]));
        gb_rows one_row = {1, FEATURES, GB_F32, rows.values, NULL, NULL}; /* needs no centre */
        assert_ok(gb_svm_predictor_run(models[i], GB_HOST, &one_row, again, NULL));
        assert_ok(gb_svm_predictor_run(models[i], GB_HOST, &rows, first[i], NULL));
        assert_ok(gb_trim(gpu));
    }
    gb_svm_data_close(data);
    for (int i = 0; i < MODELS; i++) {
        assert_ok(gb_svm_predictor_run(models[i], GB_HOST, &rows, again, NULL));
        assert_memory_equal(first[i], again, sizeof again);
        assert_ok(gb_svm_predictor_open(test_cpu(), GB_HOST, gb_svm_predictor_contents(models[i]),
                                        &on_cpu));
        assert_ok(gb_svm_predictor_run(on_cpu, GB_HOST, &rows, again, NULL));
        size_t differences = 0;
        for (size_t row = 0; row < ROWS; row++)
            differences += again[row] != first[i][row];
        assert_in_range(differences, 0, 1); /* a value may be zero but for rounding */
        gb_svm_predictor_close(on_cpu);
    }
    ((float *)input.samples.values)[2999 * FEATURES + 7] = INFINITY;
    assert_refused(gb_svm_predictor_run(models[0], GB_HOST, &rows, again, NULL), GB_INVALID,
                   "3000");
    for (int i = 0; i < MODELS; i++)
        gb_svm_predictor_close(models[i]);
    svm_input_free(&input);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unlike_problems_share_a_batch),
        cmocka_unit_test(sparse_rows_reach_the_optimum),
        cmocka_unit_test(every_kernel_reaches_the_optimum),
        cmocka_unit_test(models_stay_on_the_card),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests_name("the GPU's data sets and models", tests, NULL, NULL);
}
