/* GB_SPLIT32 on the card: each element within f32's tolerance, whatever the factors' scales. */
#include "base/host.h"
#include "tests/support/arrays.h"

#include <math.h>

enum { SPOT_CHECKS = 500 };

/* Odd sides, just large enough for splitting to pay in each place. */
static const gb_matmul_shape resident = {2049, 2101, 1999, GB_SPLIT32},
                             sent = {4001, 3003, 4099, GB_SPLIT32};

/* An element of A (`factor` 0) or B. `line` is its row in A or its column in B, `term` its place in
 * the sum, and `random` uniform on [-1, 1). */
typedef double pattern(int factor, size_t line, size_t term, double random);

#define PATTERN(name, value)                                                                       \
    static double name(int factor, size_t line, size_t term, double random) {                      \
        (void)factor, (void)line, (void)term, (void)random;                                        \
        return value;                                                                              \
    }

static int wild_exponent(size_t index) {
    return (int)(index * 37 % 101) - 50;
}

PATTERN(signed_values, random)
PATTERN(one_sign, fabs(random))
PATTERN(constants, factor ? -0.7123 : 0.9371)
PATTERN(graded_lines, ldexp(random, wild_exponent(line + (size_t)factor)))
PATTERN(graded_terms, factor ? random : ldexp(random, wild_exponent(term)))
PATTERN(opposed_terms, ldexp(random, factor ? -wild_exponent(term) : wild_exponent(term)))
PATTERN(extremes, ldexp(random, factor ? 127 : -130))
PATTERN(zero_lines, line % 3 ? random : 0)
/* C is B, with a few elements far below the others of their column. */
PATTERN(identity_and_specks, !factor ? line == term : line == term ? 1e-20 * random : random)
PATTERN(not_finite, line == 7 && term == 9 ? (factor ? NAN : INFINITY) : random)

static void expect_element(const gb_matmul_shape *shape, const float *a, const float *b,
                           const float *c, size_t row, size_t column) {
    double sum = 0, squares = 0, found = c[row * shape->n + column];
    for (size_t i = 0; i < shape->k; i++) {
        double term = (double)a[row * shape->k + i] * b[i * shape->n + column];
        sum += term;
        squares += term * term;
    }
    double allowed = 8 * 0x1p-24 * (1 + sqrt((double)shape->k)) * fmax(fabs(sum), sqrt(squares));
    require(isfinite(sum) ? fabs(found - sum) <= allowed
            : isnan(sum)  ? isnan(found)
                          : found == sum,
            "C[%zu][%zu] is %.9g, not %.9g", row, column, found, sum);
}

/* `fallback` is a part of the reason that is expected, or NULL where the product must be split. */
static void expect_split(test_place place, gb_matmul_shape shape, pattern *entry,
                         const char *fallback) {
    uint64_t seed = 1;
    test_array a = make_array(test_gpu(), place, GB_F32, shape.m * shape.k, 1, NULL);
    test_array b = make_array(test_gpu(), place, GB_F32, shape.k * shape.n, 1, NULL);
    test_array c = make_array(test_gpu(), place, GB_F32, shape.m * shape.n, 1, NULL);
    float *left = (float *)a.host, *right = (float *)b.host;
    for (size_t i = 0; i < shape.m * shape.k; i++)
        left[i] = (float)entry(0, i / shape.k, i % shape.k, 2 * test_uniform(&seed) - 1);
    for (size_t i = 0; i < shape.k * shape.n; i++)
        right[i] = (float)entry(1, i % shape.n, i / shape.n, 2 * test_uniform(&seed) - 1);
    send_array(&a);
    send_array(&b);
    assert_ok(gb_matmul(test_gpu(), location_of(place), &shape, a.data, b.data, c.data));
    const char *reason = gb_matmul_fallback();
    require(reason ? strstr(reason, "this card") || (fallback && strstr(reason, fallback))
                   : !fallback,
            "the fallback is: %s", reason ? reason : "none");
    fetch(&c);
    for (size_t i = 0; i < SPOT_CHECKS; i++) {
        size_t row = (size_t)(test_uniform(&seed) * (double)shape.m),
               column = (size_t)(test_uniform(&seed) * (double)shape.n);
        const size_t spots[][2] = {{row, column},      {shape.m - 1, column},
                                   {row, shape.n - 1}, {7, column},
                                   {row, 7},           {row, row % shape.n}};
        expect_element(&shape, left, right, (float *)c.host, spots[i % GB_COUNT_OF(spots)][0],
                       spots[i % GB_COUNT_OF(spots)][1]);
    }
    release(&a);
    release(&b);
    release(&c);
}

static void any_sign_and_scale_is_split(void **state) {
    (void)state;
    pattern *patterns[] = {signed_values, one_sign, constants, graded_lines,
                           graded_terms,  extremes, zero_lines};
    for (size_t i = 0; i < GB_COUNT_OF(patterns); i++)
        expect_split(ON_CARD, resident, patterns[i], NULL);
}

static void a_few_hard_elements_are_repaired(void **state) {
    (void)state;
    expect_split(ON_CARD, resident, identity_and_specks, NULL);
    expect_split(ON_CARD, (gb_matmul_shape){2500, 2101, 2400, GB_SPLIT32}, not_finite, NULL);
}

static void host_arrays_are_split_in_panels(void **state) {
    (void)state;
    expect_split(IN_PAGEABLE, sent, graded_lines, NULL);
    expect_split(IN_PINNED, sent, identity_and_specks, NULL);
}

static void what_cannot_be_split_runs_as_f32(void **state) {
    (void)state;
    expect_split(ON_CARD, resident, opposed_terms, "range");
    expect_split(IN_PINNED, sent, opposed_terms, "range");
    expect_split(ON_CARD, (gb_matmul_shape){100, 90, 80, GB_SPLIT32}, signed_values, "faster");
}

static void a_full_card_runs_f32(void **state) {
    (void)state;
    size_t available = 0, left = (size_t)80 << 20; /* holds the floats, but not their halves too */
    void *ballast = NULL;
    expect_split(ON_CARD, resident, opposed_terms, "range"); /* loads the kernels of both ways */
    assert_ok(gb_trim(test_gpu()));
    assert_ok(gb_available_memory(test_gpu(), &available));
    assert_ok(gb_allocate(test_gpu(), GB_DEVICE, available - left, &ballast));
    expect_split(ON_CARD, resident, signed_values, "memory");
    assert_ok(gb_free(test_gpu(), GB_DEVICE, ballast));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sign_and_scale_is_split),
        cmocka_unit_test(a_few_hard_elements_are_repaired),
        cmocka_unit_test(host_arrays_are_split_in_panels),
        cmocka_unit_test(what_cannot_be_split_runs_as_f32),
        cmocka_unit_test(a_full_card_runs_f32),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
