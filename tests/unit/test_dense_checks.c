/* The checks of the product, the sum and the FFT: they catch planted errors, and they accept a
 * right answer on awkward data. */
#include "base/host.h"
#include "tests/support/loaded_case.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <math.h>

typedef enum {
    RANDOM,
    POSITIVE,
    CONSTANT,
    SORTED_SIGNS,
    GRADED,
    TINY,
    ZERO,
    TONE,
    PATTERNS
} pattern;

static double entry(pattern kind, size_t row, size_t column, size_t columns, uint64_t *seed) {
    double random = 2 * test_uniform(seed) - 1;
    double values[PATTERNS] = {[RANDOM] = random,
                               [POSITIVE] = 2 + random,
                               [CONSTANT] = 0.1,
                               [SORTED_SIGNS] = (2 * column < columns ? 1 : -1) * (2 + random),
                               [GRADED] = random * pow(10, (double)(row % 13) - 6),
                               [TINY] = 1e-30 * random,
                               [TONE] = cos(2 * M_PI * (double)row / 16 + (double)column)};
    return values[kind];
}

static const char *write_matrix(const char *name, pattern kind, size_t rows, size_t columns) {
    uint64_t seed = rows + (uint64_t)*name;
    FILE *file = fopen(scratch_path(name), "w");
    require(file, "cannot write %s", name);
    for (size_t i = 0; i < rows * columns; i++)
        fprintf(file, "%.17g%c", entry(kind, i / columns, i % columns, columns, &seed),
                (i + 1) % columns ? ' ' : '\n');
    assert_int_equal(fclose(file), 0);
    return scratch_path(name);
}

static loaded_case *solve(const char *kind, gb_precision precision, const char *a, const char *b) {
    return case_load_files(kind, precision, a, b, NULL);
}

static void expect_pass(loaded_case *loaded, const char *what, int number) {
    gb_outcome outcome = case_judge(loaded);
    require(outcome_passed(outcome), "%s %d: %s", what, number, outcome.reason);
    case_free(loaded);
}

static void expect_plants_caught(const char *kind, gb_precision precision, loaded_case *loaded) {
    size_t bytes = 0;
    void *output = case_array(loaded, -1, &bytes);
    size_t count = bytes / gb_element_size(precision);
    double slip = precision == GB_F64 ? 1e-9 : precision == GB_F32 ? 0.01 : 2;
    const double plants[] = {slip, -slip, 1e30, NAN, INFINITY};
    for (size_t at = 0; at < count; at += at == 0 ? count / 2 : count - count / 2 - 1)
        for (size_t i = 0; i < GB_COUNT_OF(plants); i++) {
            double right = gb_element(output, precision, at);
            gb_store(output, precision, at, right + plants[i]);
            require(case_judge(loaded).failed, "%s missed %g at %zu", kind, plants[i], at);
            gb_store(output, precision, at, right);
        }
    expect_pass(loaded, "unspoiled", precision);
}

static void one_wrong_element_is_caught(void **state) {
    (void)state;
    const char *matmul = "matmul", *add = "add", *fft = "fft";
    for (gb_precision precision = GB_F32; precision <= GB_TF32; precision++) {
        const char *a = write_matrix("a", RANDOM, 70, 90), *b = write_matrix("b", RANDOM, 90, 50);
        expect_plants_caught(matmul, precision, solve(matmul, precision, a, b));
        if (precision == GB_TF32)
            continue;
        expect_plants_caught(add, precision, solve(add, precision, a, NULL));
        for (size_t points = 256; points <= 257; points++)
            expect_plants_caught(fft, precision,
                                 solve(fft, precision, write_matrix("x", RANDOM, points, 2), NULL));
    }
}

static void round_to_tf32(const loaded_case *loaded, int index) {
    size_t bytes = 0;
    uint32_t *array = case_array(loaded, index, &bytes);
    for (uint32_t *bits = array; bits < array + bytes / sizeof *array; bits++)
        *bits = (*bits + 0x1000) & ~0x1fffU;
}

static void tf32_arithmetic_passes_only_as_tf32(void **state) {
    (void)state;
    const char *matmul = "matmul";
    const char *a = write_matrix("a", RANDOM, 20, 5000), *b = write_matrix("b", RANDOM, 5000, 20);
    for (gb_precision precision = GB_F32; precision <= GB_TF32; precision += GB_TF32) {
        loaded_case *loaded = solve(matmul, precision, a, b);
        round_to_tf32(loaded, 0);
        round_to_tf32(loaded, 1);
        case_run(loaded);
        assert_int_equal(outcome_passed(case_judge(loaded)), precision == GB_TF32);
        case_free(loaded);
    }
}

/* One running sum in single precision, as on a GPU: the order that rounds worst. */
static void multiply_in_sequence(const loaded_case *loaded) {
    const size_t *size = loaded->data.view.size;
    const gb_matmul_shape *shape = &(gb_matmul_shape){size[0], size[1], size[2], GB_F32};
    const float *a = case_array(loaded, 0, NULL), *b = case_array(loaded, 1, NULL);
    for (size_t at = 0; at < shape->m * shape->n; at++) {
        float sum = 0;
        for (size_t i = 0; i < shape->k; i++)
            sum += a[at / shape->n * shape->k + i] * b[i * shape->n + at % shape->n];
        ((float *)case_array(loaded, 2, NULL))[at] = sum;
    }
}

static void right_answers_pass_on_awkward_data(void **state) {
    (void)state;
    const char *matmul = "matmul", *fft = "fft";
    for (pattern kind = 0; kind < PATTERNS; kind++) {
        const char *a = write_matrix("a", kind, 14, 3000);
        const char *b = write_matrix("b", kind == SORTED_SIGNS ? POSITIVE : kind, 3000, 3);
        loaded_case *loaded = solve(matmul, GB_F32, a, b);
        multiply_in_sequence(loaded);
        expect_pass(loaded, "product of pattern", kind);
        expect_pass(solve(matmul, GB_F64, a, b), "double product of pattern", kind);
        expect_pass(solve(fft, GB_F32, write_matrix("x", kind, 4096, 2), NULL), "FFT of pattern",
                    kind);
        expect_pass(solve(fft, GB_F64, write_matrix("x", kind, 1009, 2), NULL),
                    "prime FFT of pattern", kind);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_element_is_caught),
        cmocka_unit_test(tf32_arithmetic_passes_only_as_tf32),
        cmocka_unit_test(right_answers_pass_on_awkward_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
