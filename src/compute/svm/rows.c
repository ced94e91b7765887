#include "compute/svm/rows.h"

#include "base/status.h"
#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A product of two non-zeros costs some fifty times as much as one in a dense tile. */
    FEATURES_PER_NON_ZERO = 50,
    /* Narrower rows cost less to multiply densely than the kernel's exponential does. */
    FEWEST_SPARSE_FEATURES = 256,
    /* Rows that would take a gigabyte as floats are kept sparse from a lower ratio on. */
    MANY_VALUES = 1 << 28,
    FEATURES_PER_NON_ZERO_OF_MANY = 8,
    MOST_BYTES_PER_NON_ZERO = 1 << 16,
    SAMPLED_ROWS = 64,
    /* A copy this long takes milliseconds, so a thread that has lost its core cannot double it. */
    THREADED_VALUES = 1 << 21,
    /* With this many threads, a much shorter copy is worth that risk. */
    MANY_THREADS = 8,
    THREADED_VALUES_OF_MANY = 1 << 17,
    ROWS_AT_ONCE = 16
};

bool gb_sparse_suits(size_t rows, size_t features, size_t non_zeros) {
    size_t values = gb_product(rows, features);
    return features >= FEWEST_SPARSE_FEATURES && features <= UINT32_MAX &&
           non_zeros <= values / (values < MANY_VALUES ? FEATURES_PER_NON_ZERO
                                                       : FEATURES_PER_NON_ZERO_OF_MANY);
}

bool gb_dense_is_absurd(double bytes, size_t non_zeros) {
    return bytes > (double)MANY_VALUES * sizeof(float) &&
           bytes > (double)non_zeros * MOST_BYTES_PER_NON_ZERO;
}

GB_VECTOR_CLONES static size_t count_non_zeros(const gb_rows *rows, size_t row) {
    size_t start = gb_rows_start(rows, row), end = gb_rows_start(rows, row + 1), count = 0;
    if (rows->starts)
        return end - start;
    for (size_t i = start; i < end; i++)
        count += gb_element(rows->values, rows->precision, i) != 0;
    return count;
}

bool gb_rows_suit_sparse(const gb_rows *rows) {
    if (rows->starts)
        return gb_sparse_suits(rows->rows, rows->features, gb_rows_size(rows));
    size_t sampled = gb_min(rows->rows, SAMPLED_ROWS), estimate = 0;
    for (size_t i = 0; i < sampled && gb_sparse_suits(rows->rows, rows->features, estimate); i++)
        estimate += count_non_zeros(rows, i * rows->rows / sampled) * rows->rows / sampled;
    return gb_sparse_suits(rows->rows, rows->features, estimate);
}

static size_t chosen_row(gb_rows_choice choice, size_t i) {
    return choice.listed ? choice.listed[i] : choice.first + i;
}

static void copy_dense_row(const gb_rows *rows, size_t row, gb_precision precision, void *to) {
    size_t start = gb_rows_start(rows, row), end = gb_rows_start(rows, row + 1);
    size_t size = gb_element_size(precision);
    if (!rows->starts && rows->precision == precision) {
        memcpy(to, (const char *)rows->values + start * size, rows->features * size);
        return;
    }
    memset(to, 0, rows->features * size);
    for (size_t i = start; i < end; i++)
        gb_store(to, precision, rows->starts ? rows->columns[i] : i - start,
                 gb_element(rows->values, rows->precision, i));
}

static int team_for(const gb_rows *rows, gb_rows_choice choice, int threads) {
    bool dense_somewhere = !rows->starts || !choice.sparse;
    size_t length = dense_somewhere ? rows->features : gb_rows_size(rows) / gb_max(rows->rows, 1);
    if (gb_product(choice.count, length) <
        (threads >= MANY_THREADS ? THREADED_VALUES_OF_MANY : THREADED_VALUES))
        return 1;
    return gb_team(threads > 0 ? threads : gb_usable_cores());
}

static gb_status copy_dense(const gb_rows *rows, gb_rows_choice choice, int threads,
                            gb_rows *copy) {
    size_t bytes = gb_product(rows->features, gb_element_size(choice.precision));
    char *values = gb_host_allocate(choice.count, bytes);
    copy->values = values;
    if (!values)
        return GB_NO_MEMORY;
#pragma omp parallel for num_threads(threads) schedule(dynamic, ROWS_AT_ONCE)
    for (size_t i = 0; i < choice.count; i++)
        copy_dense_row(rows, chosen_row(choice, i), choice.precision, values + i * bytes);
    return GB_OK;
}

static gb_status copy_sparse(const gb_rows *rows, gb_rows_choice choice, int threads,
                             gb_rows *copy) {
    size_t *starts = gb_host_allocate(choice.count + 1, sizeof *starts);
    copy->starts = starts;
    if (!starts)
        return GB_NO_MEMORY;
    starts[0] = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic, ROWS_AT_ONCE)
    for (size_t i = 0; i < choice.count; i++)
        starts[i + 1] = count_non_zeros(rows, chosen_row(choice, i));
    for (size_t i = 0; i < choice.count; i++)
        starts[i + 1] += starts[i];
    void *values = gb_host_allocate(starts[choice.count], gb_element_size(choice.precision));
    uint32_t *columns = gb_host_allocate(starts[choice.count], sizeof *columns);
    copy->values = values;
    copy->columns = columns;
    if (!values || !columns)
        return GB_NO_MEMORY;
#pragma omp parallel for num_threads(threads) schedule(dynamic, ROWS_AT_ONCE)
    for (size_t i = 0; i < choice.count; i++) {
        size_t start = gb_rows_start(rows, chosen_row(choice, i));
        for (size_t from = start, to = starts[i]; to < starts[i + 1]; from++) {
            double value = gb_element(rows->values, rows->precision, from);
            if (value == 0 && !rows->starts)
                continue;
            columns[to] = rows->starts ? rows->columns[from] : (uint32_t)(from - start);
            gb_store(values, choice.precision, to++, value);
        }
    }
    return GB_OK;
}

gb_status gb_rows_copy(const gb_rows *rows, gb_rows_choice choice, int threads, gb_rows *copy) {
    *copy =
        (gb_rows){.rows = choice.count, .features = rows->features, .precision = choice.precision};
    threads = team_for(rows, choice, threads);
    return choice.sparse ? copy_sparse(rows, choice, threads, copy)
                         : copy_dense(rows, choice, threads, copy);
}

void gb_rows_free(gb_rows *rows) {
    free((void *)rows->values);
    free((void *)rows->starts);
    free((void *)rows->columns);
    *rows = (gb_rows){0};
}
