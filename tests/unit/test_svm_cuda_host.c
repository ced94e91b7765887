/* The parts of the GPU's solver that need no card: its decisions, its cuts and its duplicates. */
#include "compute/svm/cuda/duplicates.h"
#include "compute/svm/cuda/policy.h"
#include "tests/support/testing.h"

static const gb_svm_card LARGE_CARD = {132, 90, true}, SMALL_CARD = {14, 75, false};
static const gb_svm_shape NEAR = {.longest_row = 100, .mean_row = 100, .squared_radius = 1.5};

/* Like the paper's problem, in the descent with that gap. */
static gb_svm_policy descending(double gap) {
    gb_svm_policy p = {
        .card = LARGE_CARD,
        .shape = NEAR,
        .kernel = {.gamma = 0.5},
        .rows = 30000,
        .tolerance = 1e-3,
        .least_bound = 100,
        .largest_bound = 100,
        .largest_target = 1,
        .smo_capacity = GB_SVM_SMO_ROWS,
        .descent_capacity = 30000,
        .in_halves = true,
        .stage = GB_SVM_IN_DESCENT,
        .summary = {.top = gap, .free_rows = 5000, .support_vectors = 5000, .changed_rows = 5000}};
    gb_svm_note_update(&p, GB_SVM_ANCHORED, GB_SVM_DOUBLE);
    return p;
}

static gb_svm_action action_after(gb_svm_policy *p, gb_svm_accuracy accuracy, double sum,
                                  double norm) {
    p->summary.change_sum = sum;
    p->summary.change_norm = norm;
    gb_svm_note_update(p, accuracy,
                       accuracy == GB_SVM_ROUGH  ? GB_SVM_HALF
                       : accuracy == GB_SVM_FINE ? GB_SVM_SPLIT
                                                 : gb_svm_double_for(p, sum));
    return gb_svm_next_action(p);
}

static void the_first_method_follows_the_problem(void **state) {
    (void)state;
    gb_svm_policy p = descending(2);
    assert_int_equal(gb_svm_first_stage(&p, 1), GB_SVM_IN_DESCENT);
    assert_int_equal(gb_svm_first_stage(&p, 45), GB_SVM_IN_SMO);
    p.card = SMALL_CARD;
    assert_int_equal(gb_svm_first_stage(&p, 45), GB_SVM_IN_DESCENT);
    gb_svm_policy unsuited[] = {p, p, p, p, p};
    unsuited[4].kernel.type = GB_SVM_SIGMOID;
    unsuited[0].rows = 512;
    unsuited[1].descent_capacity = 0;
    unsuited[2].largest_bound = 1e30;
    unsuited[3].in_halves = false;
    for (size_t i = 0; i < GB_COUNT_OF(unsuited); i++)
        assert_int_equal(gb_svm_first_stage(&unsuited[i], 1), GB_SVM_IN_SMO);
}

static void smo_passes_on_what_outgrows_it_and_ends(void **state) {
    (void)state;
    gb_svm_policy p = descending(2);
    assert_int_equal(gb_svm_next_stage(&p, 500), GB_SVM_IN_DESCENT);
    p.summary.free_rows = 900;
    assert_int_equal(gb_svm_next_stage(&p, 500), GB_SVM_IN_DESCENT); /* its rounds fill the card */
    p.rows = 3000;
    assert_int_equal(gb_svm_next_stage(&p, 500), GB_SVM_IN_SMO);
    assert_int_equal(gb_svm_next_stage(&p, 2), GB_SVM_IN_DESCENT);
    p.descents = 1; /* and SMO has not had its turn */
    assert_int_equal(gb_svm_next_stage(&p, 2), GB_SVM_IN_SMO);
    p.smo_rounds = 1;
    assert_int_equal(gb_svm_next_stage(&p, 2), GB_SVM_IN_DESCENT);
    p.descents = 2;
    assert_int_equal(gb_svm_next_stage(&p, 2), GB_SVM_IN_SMO);
    gb_svm_policy ended[] = {p, p, p, p};
    ended[0].summary.top = 9e-4;
    ended[1].summary.top = NAN;
    ended[2].error_bound = 3;
    ended[3].smo_steps = 20000000;
    for (size_t i = 0; i < GB_COUNT_OF(ended); i++) {
        assert_int_equal(gb_svm_next_stage(&ended[i], 1), GB_SVM_ENDED);
        assert_int_equal(gb_svm_is_solved(&ended[i]), i == 0);
    }
}

static void a_small_gap_counts_only_once_it_is_proven(void **state) {
    (void)state;
    gb_svm_policy p = descending(5e-4);
    assert_int_equal(action_after(&p, GB_SVM_ROUGH, 2e4, 400), GB_SVM_REFINE);
    assert_int_equal(action_after(&p, GB_SVM_FINE, 2e7, 400), GB_SVM_ANCHOR);
    assert_int_equal(action_after(&p, GB_SVM_FINE, 2e4, 400), GB_SVM_SCREEN);
    assert_false(gb_svm_is_solved(&p));
    assert_int_equal(action_after(&p, GB_SVM_SCREENED, 2e4, 400), GB_SVM_HAND_OVER);
    assert_true(gb_svm_is_solved(&p));
    p.summary.top = 2e-3;
    assert_int_equal(gb_svm_next_action(&p), GB_SVM_ANCHOR);
    assert_int_equal(action_after(&p, GB_SVM_ANCHORED, 2e4, 400), GB_SVM_ROUND);

    p = descending(5e-4);
    assert_int_equal(action_after(&p, GB_SVM_FINE, 10, 1), GB_SVM_HAND_OVER);
    assert_true(gb_svm_is_solved(&p));
}

static void noise_calls_for_an_anchor(void **state) {
    (void)state;
    gb_svm_policy p = descending(0.01);
    assert_int_equal(action_after(&p, GB_SVM_FINE, 5e5, 4000), GB_SVM_ANCHOR);
    assert_int_equal(action_after(&p, GB_SVM_FINE, 5e4, 800), GB_SVM_ROUND);
    assert_int_equal(gb_svm_accuracy_after_round(&p, 1), GB_SVM_ROUGH);
    assert_int_equal(gb_svm_accuracy_after_round(&p, 0.01), GB_SVM_FINE);
    gb_svm_note_round(&p, 0.011, true);
    assert_int_equal(gb_svm_next_action(&p), GB_SVM_ANCHOR);
}

static void a_nearly_singular_matrix_goes_to_smo(void **state) {
    (void)state;
    gb_svm_policy p = descending(0.1);
    p.low_rank = true;
    assert_int_equal(gb_svm_next_action(&p), GB_SVM_RESTART);
    p.smo_rounds = 3; /* their work is kept */
    assert_int_equal(action_after(&p, GB_SVM_FINE, 10, 1), GB_SVM_ANCHOR);
    assert_int_equal(action_after(&p, GB_SVM_ANCHORED, 10, 1), GB_SVM_HAND_OVER);

    p = descending(5e-4); /* solved, but with more support vectors than it needs */
    p.summary.free_rows = p.summary.support_vectors = 78;
    p.descent_steps = 300;
    assert_int_equal(gb_svm_next_action(&p), GB_SVM_RESTART);
    p.descent_steps = 60;
    assert_int_equal(gb_svm_next_action(&p), GB_SVM_HAND_OVER);
}

static void predictions_take_the_quickest_accurate_arithmetic(void **state) {
    (void)state;
    const struct {
        gb_svm_card card;
        double gamma;
        bool in_double;
        gb_svm_arithmetic expected;
    } cases[] = {
        {LARGE_CARD, 0.5, false, GB_SVM_SPLIT},      {LARGE_CARD, 0.5, true, GB_SVM_DOUBLE_DOTS},
        {LARGE_CARD, 50, false, GB_SVM_DOUBLE_DOTS}, {SMALL_CARD, 50, false, GB_SVM_FLOAT},
        {LARGE_CARD, 1e12, false, GB_SVM_FLOAT},     {LARGE_CARD, 50, true, GB_SVM_DOUBLE},
        {LARGE_CARD, 1e-40, false, GB_SVM_DOUBLE},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        assert_int_equal(gb_svm_choose_for_prediction(cases[i].card,
                                                      (gb_svm_kernel){.gamma = cases[i].gamma},
                                                      NEAR, GB_F32, cases[i].in_double),
                         cases[i].expected);
}

static void a_normalised_kernel_is_the_same_within_one(void **state) {
    (void)state;
    const gb_svm_shape shape = {.squared_length = 700};
    const gb_svm_kernel kernels[] = {{.type = GB_SVM_LINEAR},
                                     {GB_SVM_POLYNOMIAL, 3, 0.25, 1},
                                     {GB_SVM_POLYNOMIAL, 7, 1e-9, 0},
                                     {GB_SVM_POLYNOMIAL, 0, 0.25, 1},
                                     {GB_SVM_SIGMOID, 0, 0.25, -1}};
    for (size_t i = 0; i < GB_COUNT_OF(kernels); i++) {
        gb_svm_kernel kernel = kernels[i];
        double scale = gb_svm_normalise(&kernel, shape);
        double largest = gb_svm_kernel_diagonal(kernel, shape.squared_length);
        double expected = gb_svm_kernel_value(kernels[i], -123, 0, 0) / scale;
        assert_true(largest > 0.5 && largest <= 1 && frexp(scale, &(int){0}) == 0.5);
        assert_true(fabs(gb_svm_kernel_value(kernel, -123, 0, 0) / expected - 1) < 1e-14);
    }
    assert_true(gb_svm_normalise(&(gb_svm_kernel){GB_SVM_POLYNOMIAL, 200, 1, 0}, shape) == 0);
}

static size_t up_to(uint64_t *seed, double most) {
    return (size_t)pow(most, test_uniform(seed));
}

static void cuts_keep_to_their_room_and_time(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        gb_svm_card card = i % 2 ? SMALL_CARD : LARGE_CARD;
        gb_svm_arithmetic arithmetic = (gb_svm_arithmetic)(i % 5);
        gb_svm_extent extent = {up_to(&seed, 3000), up_to(&seed, 1e7), up_to(&seed, 1e6),
                                up_to(&seed, 3e4)};
        gb_svm_cut cut = gb_svm_cut_sums(card, arithmetic, NEAR, extent);
        size_t rows = (size_t)cut.jobs * cut.groups * GB_SVM_GROUP;
        size_t column_groups = gb_svm_groups(extent.columns);
        assert_in_range(cut.jobs, 1, extent.jobs);
        assert_in_range(cut.groups, 1, gb_svm_groups(extent.rows));
        assert_in_range(rows * cut.slices * extent.lists, 1, gb_svm_partial_count(extent.lists));
        assert_true((cut.segments - 1) * gb_divide_up(column_groups, cut.segments) < column_groups);
        assert_true(rows == GB_SVM_GROUP || (double)(rows * extent.columns) <=
                                                gb_svm_launch_entries(card, arithmetic, NEAR));
    }
}

/* Rows 0, 2, 3, 5 and 6 of the data set are equal. Three times this C is rounded. */
static void duplicates_are_merged_and_parted(void **state) {
    (void)state;
    const double c = 0.1, targets[] = {1, 1, 1, -1, 1, -1};
    const uint32_t leaders[] = {2, 1, 2, 2, 4, 2, 2}, subset[] = {6, 1, 0, 3, 5, 4};
    uint32_t table[14] = {0}, rows[6], copies[6], places[6];
    double labels[6], start[6], coefficients[6];
    gb_svm_problem problem = {.subset = subset,
                              .count = 6,
                              .targets = targets,
                              .c_positive = c,
                              .c_negative = 0.25,
                              .coefficients = coefficients};
    const struct {
        double solved[4], parted[6];
    } cases[] = {{{3 * c, 0, -0.25, -0.05}, {c, 0, c, -0.25, c, -0.05}},
                 {{0.125, c, 0, -0.225}, {c, c, 0.125 - c, 0, 0, -0.225}}};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        gb_svm_distinct distinct = {0, rows, labels, copies, start, places, false};
        gb_svm_merge_duplicates(&problem, leaders, table, &distinct);
        assert_int_equal(distinct.count, 4);
        assert_memory_equal(rows, ((uint32_t[]){6, 1, 3, 4}), 4 * sizeof *rows);
        assert_memory_equal(copies, ((uint32_t[]){3, 1, 1, 1}), 4 * sizeof *copies);
        assert_memory_equal(start, ((double[]){0.25, 0, -0.25, 0}), 4 * sizeof *start);
        assert_memory_equal(table, ((uint32_t[14]){0}), sizeof table);
        memcpy(start, cases[i].solved, sizeof cases[i].solved);
        gb_svm_part_duplicates(&problem, &distinct, start);
        assert_memory_equal(coefficients, cases[i].parted, sizeof coefficients);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_method_follows_the_problem),
        cmocka_unit_test(smo_passes_on_what_outgrows_it_and_ends),
        cmocka_unit_test(a_small_gap_counts_only_once_it_is_proven),
        cmocka_unit_test(noise_calls_for_an_anchor),
        cmocka_unit_test(a_nearly_singular_matrix_goes_to_smo),
        cmocka_unit_test(predictions_take_the_quickest_accurate_arithmetic),
        cmocka_unit_test(a_normalised_kernel_is_the_same_within_one),
        cmocka_unit_test(cuts_keep_to_their_room_and_time),
        cmocka_unit_test(duplicates_are_merged_and_parted),
    };
    return cmocka_run_group_tests_name("the GPU solver's host side", tests, NULL, NULL);
}
