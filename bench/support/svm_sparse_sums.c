/* Kernel sums over sparse rows. The vectors' non-zeros are sorted by column, so that a row meets
 * only those that it shares a column with. Such products cancel far from the origin, and there the
 * distance is taken from differences. */
#include "bench/support/svm_terms.h"

#include <omp.h>
#include <stdlib.h>

/* Of gamma (|a|^2 + |b|^2): up to here, products in double leave twelve digits. */
static const double FARTHEST_FOR_PRODUCTS = 1000;

typedef struct {
    uint32_t column, vector;
    double value;
} entry;

/* The vectors whose coefficient is not 0. */
typedef struct {
    const gb_rows *all;
    const double *coefficients;
    size_t count, entry_count;
    size_t *rows;
    double *squares;
    entry *entries;
} column_index;

static int by_column(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static void build(column_index *index) {
    const gb_rows *all = index->all;
    for (size_t row = 0; row < all->rows; row++) {
        if (index->coefficients[row] == 0)
            continue;
        double square = 0;
        for (size_t i = all->starts[row]; i < all->starts[row + 1]; i++) {
            double value = gb_element(all->values, all->precision, i);
            index->entries[index->entry_count++] =
                (entry){all->columns[i], (uint32_t)index->count, value};
            square += value * value;
        }
        index->squares[index->count] = square;
        index->rows[index->count++] = row;
    }
    qsort(index->entries, index->entry_count, sizeof *index->entries, by_column);
}

static size_t first_entry(const column_index *index, uint32_t column) {
    size_t low = 0, high = index->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->entries[middle].column < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double distance_between(const gb_rows *a, size_t a_row, const gb_rows *b, size_t b_row) {
    double sum = 0;
    size_t j = b->starts[b_row], end = b->starts[b_row + 1];
    for (size_t i = a->starts[a_row]; i < a->starts[a_row + 1]; i++) {
        for (; j < end && b->columns[j] < a->columns[i]; j++)
            sum += pow(gb_element(b->values, b->precision, j), 2);
        bool shared = j < end && b->columns[j] == a->columns[i];
        double other = shared ? gb_element(b->values, b->precision, j++) : 0;
        sum += pow(gb_element(a->values, a->precision, i) - other, 2);
    }
    for (; j < end; j++)
        sum += pow(gb_element(b->values, b->precision, j), 2);
    return sum;
}

static svm_totals sum_row(const column_index *index, gb_svm_kernel kernel, const gb_rows *rows,
                          size_t row, double *products) {
    double square = 0;
    for (size_t v = 0; v < index->count; v++)
        products[v] = 0;
    for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++) {
        double value = gb_element(rows->values, rows->precision, i);
        square += value * value;
        for (size_t k = first_entry(index, rows->columns[i]);
             k < index->entry_count && index->entries[k].column == rows->columns[i]; k++)
            products[index->entries[k].vector] += value * index->entries[k].value;
    }
    svm_totals terms = {0};
    for (size_t v = 0; v < index->count; v++) {
        double squares = square + index->squares[v];
        double inner = kernel.type != GB_SVM_RBF ? products[v]
                       : kernel.gamma * squares <= FARTHEST_FOR_PRODUCTS
                           ? squares - 2 * products[v]
                           : distance_between(index->all, index->rows[v], rows, row);
        terms = svm_add_term(terms,
                             index->coefficients[index->rows[v]] * svm_plain_kernel(kernel, inner));
    }
    return terms;
}

gb_status svm_sparse_sums(const gb_rows *vectors, const double *coefficients, gb_svm_kernel kernel,
                          const gb_rows *rows, double *sums, double *magnitudes) {
    column_index index = {.all = vectors,
                          .coefficients = coefficients,
                          .rows = gb_host_allocate(vectors->rows, sizeof(size_t)),
                          .squares = gb_host_allocate(vectors->rows, sizeof(double)),
                          .entries =
                              gb_host_allocate(vectors->starts[vectors->rows], sizeof(entry))};
    int threads = gb_team(gb_usable_cores());
    double *products = gb_host_allocate((size_t)threads * vectors->rows, sizeof *products);
    bool allocated = index.rows && index.squares && index.entries && products;
    if (allocated) {
        build(&index);
#pragma omp parallel for num_threads(threads) schedule(guided)
        for (size_t row = 0; row < rows->rows; row++) {
            svm_totals terms = sum_row(&index, kernel, rows, row,
                                       products + (size_t)omp_get_thread_num() * vectors->rows);
            sums[row] = terms.sum;
            if (magnitudes)
                magnitudes[row] = svm_error_scale(terms);
        }
    }
    free(index.rows);
    free(index.squares);
    free(index.entries);
    free(products);
    return allocated ? GB_OK : GB_NO_MEMORY;
}
