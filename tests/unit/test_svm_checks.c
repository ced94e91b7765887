/* The SVM workloads' checks pass right answers and catch planted errors. */
#include "base/host.h"
#include "bench/support/svm_case.h"
#include "gpubench_tune.h"
#include "tests/support/loaded_case.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static void write_input(svm_recipe recipe, char *path) {
    FILE *file = fdopen(mkstemp(path), "w");
    require(file, "cannot create %s", path);
    svm_input input = svm_make_input(recipe);
    for (size_t i = 0; i < recipe.rows; i++) {
        fprintf(file, "%.17g", input.labels[i]);
        for (size_t k = 0; k < recipe.features; k++)
            fprintf(file, " %zu:%.9g", k + 1,
                    gb_element(input.samples.values, recipe.precision, i * recipe.features + k));
        fputc('\n', file);
    }
    assert_int_equal(fclose(file), 0);
    svm_input_free(&input);
}

static loaded_case *solved(const char *kind, svm_recipe recipe) {
    char training[] = "/tmp/gpubench-svm-XXXXXX", held_out[] = "/tmp/gpubench-svm-XXXXXX";
    recipe.rows = 203;
    recipe.features = 5;
    write_input(recipe, training);
    recipe.rows = 77;
    write_input(recipe, held_out);
    const char *options[] = {"cost", "2", "task", recipe.regression ? "regress" : "classify", NULL};
    loaded_case *loaded = case_load_files(kind, recipe.precision, training, held_out, options);
    unlink(training);
    unlink(held_out);
    return loaded;
}

/* `words` are those of the reason for failing, or NULL for passing. */
static void require_verdict(loaded_case *loaded, const char *words) {
    gb_outcome outcome = case_judge(loaded);
    require(words ? outcome.failed && strstr(outcome.reason, words) : outcome_passed(outcome),
            "expected \"%s\"; the reason is \"%s\"", words ? words : "a pass", outcome.reason);
}

static void plant(loaded_case *loaded, double *place, double value, const char *words) {
    double right = *place;
    *place = value;
    require_verdict(loaded, words);
    *place = right;
    require_verdict(loaded, NULL);
}

/* The last coefficient before `end` that is positive and well inside its bounds. */
static double *free_coefficient(const double *first, double *end) {
    while (end > first)
        if (*--end > 0.2 && *end < 1.8)
            return end;
    fail_msg("there is no free coefficient");
    abort();
}

static const svm_recipe recipes[] = {
    {.classes = 2}, {.classes = 4}, {.regression = true}, {.precision = GB_F64}};

static void training_errors_are_caught(void **state) {
    (void)state;
    const char *kind = "svm-train";
    for (size_t i = 0; i < GB_COUNT_OF(recipes); i++) {
        loaded_case *loaded = solved(kind, recipes[i]);
        size_t bytes = 0, report_bytes = 0;
        double *all = case_array(loaded, 0, &bytes), *end = all + bytes / sizeof *all;
        gb_svm_report *reports = case_array(loaded, 1, &report_bytes);
        gb_svm_solution *last = &reports[report_bytes / sizeof *reports - 1].solution;
        double *one = free_coefficient(all, end), *other = free_coefficient(all, one);
        require_verdict(loaded, NULL);

        plant(loaded, one, nextafter(2, 3), "bounds");
        plant(loaded, one, recipes[i].regression ? -2.1 : -1e-12, "bounds");
        plant(loaded, one, *one + 1e-5, "relative sum");
        plant(loaded, &last->rho, last->rho + 0.003, "rho");
        plant(loaded, &last->rho, last->rho - 0.003, "rho");
        plant(loaded, &last->objective, last->objective * 1.0002, "objective");
        plant(loaded, all, NAN, "not finite");
        plant(loaded, end - 1, INFINITY, "not finite");
        plant(loaded, &last->rho, NAN, "not finite");
        plant(loaded, &last->objective, NAN, "not finite");

        /* Feasible, but not the optimum. */
        *one += 0.02;
        *other -= 0.02;
        require_verdict(loaded, "KKT gap");
        memset(all, 0, bytes);
        require_verdict(loaded, "KKT gap");
        case_run(loaded);
        memset(reports, 0xff, report_bytes);
        require_verdict(loaded, "not finite");
        case_free(loaded);
    }
}

static void prediction_errors_are_caught(void **state) {
    (void)state;
    const char *kind = "svm-predict";
    for (size_t i = 0; i < GB_COUNT_OF(recipes); i++) {
        loaded_case *loaded = solved(kind, recipes[i]);
        size_t bytes = 0;
        double *label = case_array(loaded, 0, NULL);
        double slip = recipes[i].precision == GB_F64 ? 1e-7 : 1e-3;
        require_verdict(loaded, NULL);
        double other = recipes[i].regression ? *label + slip
                       : fabs(*label) == 1   ? -*label
                                             : 10 + 10 * (*label == 10);
        plant(loaded, label, other, "wrong predictions");
        plant(loaded, label + 76, NAN, "wrong predictions");
        if (recipes[i].classes > 2) { /* whose timed call gives labels alone */
            case_free(loaded);
            continue;
        }
        double *first = case_array(loaded, -1, &bytes), *last = first + bytes / sizeof *first - 1;
        plant(loaded, first, *first + slip, "decision value");
        plant(loaded, last, *last - slip, "decision value");
        plant(loaded, first + 40, NAN, "not finite");
        plant(loaded, last, -INFINITY, "not finite");
        case_free(loaded);
    }
}

static void reference_sums_follow_the_definition(void **state) {
    (void)state;
    svm_input vectors = svm_make_input((svm_recipe){.rows = 29, .features = 7, .offset = 1e6});
    svm_input rows = svm_make_input((svm_recipe){.rows = 71, .features = 7, .offset = 1e6});
    const float *a = vectors.samples.values, *b = rows.samples.values;
    double coefficients[29], sums[71], magnitudes[71];
    for (int j = 0; j < 29; j++)
        coefficients[j] = j % 5 - 2;
    assert_ok(
        svm_reference_sums(&vectors.samples, coefficients, 0.1, &rows.samples, sums, magnitudes));
    for (size_t i = 0; i < 71; i++) {
        double sum = 0, magnitude = 0;
        for (size_t j = 0; j < 29; j++) {
            double term = coefficients[j];
            for (size_t k = 0; k < 7; k++)
                term *= exp(-0.1 * pow((double)a[j * 7 + k] - b[i * 7 + k], 2));
            sum += term;
            magnitude += fabs(term);
        }
        assert_true(fabs(sums[i] - sum) < 1e-13);
        assert_true(magnitudes[i] > magnitude / 50 && magnitudes[i] < magnitude + 1e-13);
    }
    svm_input_free(&vectors);
    svm_input_free(&rows);
}

static void keep_ten_bits(const gb_samples *samples) {
    float *values = (float *)samples->values;
    for (size_t i = 0; i < samples->rows * samples->features; i++) {
        int exponent;
        float fraction = frexpf(values[i], &exponent);
        values[i] = ldexpf(rintf(ldexpf(fraction, 11)), exponent - 11);
    }
}

/* Thousands of terms of either sign hide it, if the limit grows with their absolute sum. */
static void tf32_arithmetic_is_caught(void **state) {
    (void)state;
    enum { VECTORS = 5000, ROWS = 100 };
    svm_input vectors =
        svm_make_input((svm_recipe){.rows = VECTORS, .features = 100, .spread = 0.1});
    svm_input rows = svm_make_input((svm_recipe){.rows = ROWS, .features = 100, .spread = 0.1});
    uint64_t seed = 1;
    for (size_t i = 0; i < VECTORS; i++)
        vectors.labels[i] *= -5 * log(1 - test_uniform(&seed));
    gb_svm_model model = {.task = GB_SVM_REGRESS,
                          .gamma = 0.5,
                          .class_count = 2,
                          .rho = (double[]){0},
                          .vectors = vectors.samples,
                          .coefficients = vectors.labels};
    svm_decisions expected;
    assert_ok(svm_reference_decisions(&model, &rows.samples, &expected));
    for (int rounded = 0; rounded < 2; rounded++) {
        double values[ROWS];
        gb_outcome outcome = {0};
        assert_ok(gb_svm_decide(test_cpu(), GB_HOST, &model, &rows.samples, values));
        svm_check_decisions(&expected, values, &outcome);
        require(outcome_passed(outcome) == !rounded, "the error is %g", outcome.error);
        keep_ten_bits(&vectors.samples);
        keep_ten_bits(&rows.samples);
    }
    svm_decisions_free(&expected);
    svm_input_free(&vectors);
    svm_input_free(&rows);
}

static void search_errors_are_caught(void **state) {
    (void)state;
    for (size_t kind = 0; kind < 3; kind++) {
        char path[] = "/tmp/gpubench-svm-XXXXXX";
        write_input(
            (svm_recipe){
                .rows = 120, .features = 3, .classes = kind == 1 ? 4 : 2, .regression = kind == 2},
            path);
        const char *options[] = {
            "log2c", "0,4,2", "log2g", "-2,0,2", "task", kind == 2 ? "regress" : "classify", NULL};
        loaded_case *loaded = case_load_files("svm-tune", GB_F32, path, NULL, options);
        unlink(path);
        gb_svm_point *points = case_array(loaded, 0, NULL);
        require_verdict(loaded, NULL);
        plant(loaded, &points[5].score, 0.8 * points[5].score, "score at C = 16 and gamma = 1");
        plant(loaded, &points[1].score, kind == 2 ? 0 : 1, "score at C = 4 and gamma = 0.25");
        plant(loaded, &points[0].score, NAN, "without a score");
        points[2].state = GB_SVM_WANTED;
        require_verdict(loaded, "without a score");
        case_free(loaded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_errors_are_caught),
        cmocka_unit_test(prediction_errors_are_caught),
        cmocka_unit_test(search_errors_are_caught),
        cmocka_unit_test(tf32_arithmetic_is_caught),
        cmocka_unit_test(reference_sums_follow_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
