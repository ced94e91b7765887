#include "bench/support/systems.h"

#include <math.h>

enum { SYMMETRY_ROUNDINGS = 16 };

gb_status read_vectors(gb_case *problem, size_t length, size_t count, gb_matrix *vectors) {
    gb_precision precision = problem->precision;
    gb_matrix read = {length, count, NULL};
    if (problem->path_count > 1)
        GB_TRY(gb_read_matrix(problem, 1, &read));
    if (read.rows == 1 && read.columns == length)
        read = (gb_matrix){length, 1, read.values};
    if (read.rows != length)
        return gb_fail(GB_INVALID, "%s has %zu rows, and %s needs vectors of %zu",
                       problem->paths[1], read.rows, problem->paths[0], length);
    *vectors = (gb_matrix){
        read.columns, length,
        gb_case_allocate(problem, gb_product(read.columns, length), gb_element_size(precision))};
    if (!vectors->values)
        return GB_NO_MEMORY;
    uint64_t key = gb_random_bits(problem->seed, 0);
    for (size_t i = 0; i < length * read.columns; i++)
        gb_store(vectors->values, precision, i % read.columns * length + i / read.columns,
                 read.values ? gb_element(read.values, precision, i) : gb_random(key, i));
    return GB_OK;
}

bool are_symmetric(gb_precision precision, double entry, double across, double scale) {
    return fabs(entry - across) <= SYMMETRY_ROUNDINGS * gb_unit_roundoff(precision) * scale;
}

gb_status refuse_asymmetry(const gb_case *problem, const char *method, size_t row, size_t column,
                           double entry, double across) {
    return gb_fail(
        GB_INVALID,
        "%s is not symmetric, as %s must have it: A(%zu, %zu) is %.17g and A(%zu, %zu) is "
        "%.17g. If that is rounding, save (A + A') / 2",
        problem->paths[0], method, row + 1, column + 1, entry, column + 1, row + 1, across);
}

double largest_row_sum(const gb_matrix *a, gb_precision precision) {
    double largest = 0;
#pragma omp parallel for num_threads(gb_team(gb_usable_cores())) reduction(worst : largest)
    for (size_t row = 0; row < a->rows; row++) {
        double sum = 0;
        for (size_t column = 0; column < a->columns; column++)
            sum += fabs(gb_element(a->values, precision, row * a->columns + column));
        largest = gb_worse_error(largest, sum);
    }
    return largest;
}
