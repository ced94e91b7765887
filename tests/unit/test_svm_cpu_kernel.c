/* The CPU solver's parts: kernel values at each vector level, and the cache. */
#include "compute/svm/cpu/cache.h"
#include "tests/support/svm_inputs.h"
#include "tests/support/testing.h"

#include <math.h>

static double exact_kernel(const gb_samples *samples, size_t a, size_t b, double gamma) {
    long double sum = 0;
    for (size_t k = 0; k < samples->features; k++) {
        long double difference =
            (long double)gb_element(samples->values, samples->precision,
                                    a * samples->features + k) -
            gb_element(samples->values, samples->precision, b * samples->features + k);
        sum += difference * difference;
    }
    return (double)expl(-gamma * sum);
}

static void check_matrix(const svm_kernel *kernel, const svm_points *points,
                         const gb_samples *dense) {
    size_t count = points->count, row_bytes = svm_padded(count) * svm_real_size(kernel);
    char *matrix = test_allocate(count, row_bytes);
    void **out = test_allocate(count, sizeof *out);
    for (size_t i = 0; i < count; i++)
        out[i] = matrix + i * row_bytes;
    svm_packed rows, columns;
    assert_ok(gb_svm_packed_open(&rows, kernel, count, SVM_AS_ROWS));
    assert_ok(gb_svm_packed_open(&columns, kernel, count, SVM_AS_COLUMNS));
    gb_svm_pack_panels(kernel, points, NULL, 0, count, &rows);
    gb_svm_pack_panels(kernel, points, NULL, 0, count, &columns);
    gb_svm_fill(kernel, &rows, &columns, 0, out);

    gb_precision precision = kernel->routines->precision;
    for (size_t i = 0; i < count; i++) {
        assert_true(gb_element(out[i], precision, i) == 1);
        for (size_t j = 0; j < i; j++) {
            double value = gb_element(out[i], precision, j);
            double error = fabs(value - exact_kernel(dense, i, j, kernel->metric.gamma));
            require(error <= kernel->error, "%zu features: error %g, bound %g", dense->features,
                    error, kernel->error);
            assert_true(kernel->dictionary || value == gb_element(out[j], precision, i));
        }
    }
    gb_svm_packed_close(&rows);
    gb_svm_packed_close(&columns);
    free(out);
    free(matrix);
}

static void check_kernels(const gb_samples *samples, const svm_dictionary *sparse, double gamma,
                          svm_form form, gb_precision precision) {
    svm_points points = {.rows = sparse ? sparse->rows : gb_rows_of(samples),
                         .count = samples->rows};
    for (gb_vector_level level = GB_VECTOR_BASE; level <= gb_host_vector_level(); level++) {
        svm_kernels kernels;
        assert_ok(gb_svm_kernels_open(&kernels, (svm_machine){.level = level}, &points, sparse,
                                      (gb_svm_kernel){.gamma = gamma}, INFINITY));
        assert_int_equal(kernels.fast.metric.form, form);
        assert_int_equal(kernels.fast.routines->precision, precision);
        check_matrix(&kernels.fast, &points, samples);
        check_matrix(&kernels.exact, &points, samples);
        gb_svm_kernels_close(&kernels);
    }
}

static void dense_values_keep_their_error_bound(void **state) {
    (void)state;
    static const struct {
        svm_recipe recipe;
        double gamma;
        svm_form form;
        gb_precision arithmetic;
    } cases[] = {
        {{.rows = 101, .features = 1}, 0.3, SVM_PRODUCTS, GB_F32},
        {{.rows = 77, .features = 129, .offset = 1e5}, 0.02, SVM_PRODUCTS, GB_F32},
        {{.rows = 29, .features = 3001, .distinct = 20}, 0.002, SVM_PRODUCTS, GB_F32},
        {{.rows = 99, .features = 2, .spread = 30}, 0.05, SVM_DIFFERENCES, GB_F32},
        {{.rows = 200, .features = 1, .precision = GB_F64}, 500, SVM_DIFFERENCES, GB_F32},
        {{.rows = 200, .features = 1, .precision = GB_F64}, 1e5, SVM_DIFFERENCES, GB_F64},
        {{.rows = 50, .features = 3, .spread = 1e25}, 1e-51, SVM_PRODUCTS, GB_F64},
        {{.rows = 50, .features = 3, .distinct = 30}, 1e308, SVM_DIFFERENCES, GB_F64},
        {{.rows = 50, .features = 3, .spread = 1e200, .precision = GB_F64},
         0,
         SVM_PRODUCTS,
         GB_F32},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        svm_input input = svm_make_input(cases[i].recipe);
        check_kernels(&input.samples, NULL, cases[i].gamma, cases[i].form, cases[i].arithmetic);
        svm_input_free(&input);
    }
}

static void sparse_values_keep_their_error_bound(void **state) {
    (void)state;
    enum { ROWS = 75, FEATURES = 150 };
    uint64_t seed = 1;
    float *values = test_random_array(&seed, GB_F32, (size_t)ROWS * FEATURES);
    /* The first row stays full, and the second is empty. */
    for (size_t i = FEATURES; i < (size_t)ROWS * FEATURES; i++)
        if (i / FEATURES == 1 || test_uniform(&seed) > 0.1)
            values[i] = 0;
    gb_samples samples = {ROWS, FEATURES, GB_F32, values};
    check_kernels(&samples, NULL, 0.1, SVM_SPARSE_PRODUCTS, GB_F32);
    check_kernels(&samples, NULL, 1, SVM_SPARSE_PRODUCTS, GB_F64);
    /* Stored sparse. Close pairs of rows far from the origin need differences. */
    for (size_t i = (size_t)(ROWS - 1) * FEATURES; i < (size_t)ROWS * FEATURES; i++)
        values[i] = values[i - FEATURES] * 1.0001F;
    static const struct {
        double gamma;
        svm_form form;
        gb_precision arithmetic;
    } cases[] = {{0, SVM_PRODUCTS, GB_F32},
                 {0.1, SVM_SPARSE_PRODUCTS, GB_F32},
                 {1, SVM_SPARSE_PRODUCTS, GB_F64},
                 {1e7, SVM_DIFFERENCES, GB_F64},
                 {1e308, SVM_DIFFERENCES, GB_F64}};
    gb_rows dense = gb_rows_of(&samples), rows;
    svm_dictionary dictionary;
    assert_ok(gb_rows_copy(&dense, (gb_rows_choice){.count = ROWS, .sparse = true}, 1, &rows));
    assert_ok(gb_svm_dictionary_open(&dictionary, &rows));
    assert_ok(gb_svm_dictionary_reserve(&dictionary, 1, &rows));
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        check_kernels(&samples, &dictionary, cases[i].gamma, cases[i].form, cases[i].arithmetic);
    gb_svm_dictionary_close(&dictionary);
    gb_rows_free(&rows);
    free(values);
}

static float cell(size_t row, size_t column) {
    return (float)(row * 1000 + column);
}

static void regrouping_keeps_the_cached_values(void **state) {
    (void)state;
    enum { COLUMNS = 900 };
    svm_cache cache;
    svm_cache_memory memory = {0};
    uint32_t names[COLUMNS], kept[COLUMNS];
    assert_ok(
        gb_svm_cache_open(&cache, COLUMNS, sizeof(float), (svm_allowance){SIZE_MAX, &memory}));
    for (size_t i = 0; i < COLUMNS; i++) {
        size_t position = i * 7 % COLUMNS;
        bool held;
        float *row = gb_svm_cache_claim(&cache, position, &held);
        assert_false(held);
        for (size_t j = 0; j < COLUMNS; j++)
            row[j] = cell(position, j);
        names[i] = (uint32_t)i;
    }
    uint64_t seed = 2;
    for (size_t count = COLUMNS; count > 10;) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            kept[left] = (uint32_t)i;
            names[left] = names[i];
            left += test_uniform(&seed) < 0.7;
        }
        count = left;
        gb_svm_cache_regroup(&cache, kept, count, count, NULL);
        for (size_t i = 0; i < count; i++) {
            const float *row = gb_svm_cache_find(&cache, i);
            require(row, "row %zu was lost", i);
            for (size_t j = 0; j < count; j++)
                assert_true(row[j] == cell(names[i], names[j]));
        }
    }
    gb_svm_cache_close(&cache);
    free(memory.memory);
}

static void a_full_cache_spares_the_rows_in_use(void **state) {
    (void)state;
    svm_cache cache;
    svm_cache_memory memory = {0};
    assert_ok(gb_svm_cache_open(&cache, 500, sizeof(double), (svm_allowance){1, &memory}));
    assert_int_equal(cache.capacity, SVM_FEWEST_CACHED_ROWS);
    for (size_t first = 0; first < 400; first += 5) {
        bool held;
        cache.now++;
        for (size_t i = first; i < first + cache.capacity; i++) {
            gb_svm_cache_claim(&cache, i, &held);
            assert_int_equal(held, first > 0 && i < first + cache.capacity - 5);
        }
        for (size_t i = 0; i < 500; i++)
            assert_int_equal(gb_svm_cache_find(&cache, i) != NULL,
                             i >= first && i < first + cache.capacity);
    }
    gb_svm_cache_close(&cache);
    free(memory.memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_values_keep_their_error_bound),
        cmocka_unit_test(sparse_values_keep_their_error_bound),
        cmocka_unit_test(regrouping_keeps_the_cached_values),
        cmocka_unit_test(a_full_cache_spares_the_rows_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
