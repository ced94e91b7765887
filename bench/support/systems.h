/* What the dense and the sparse systems share: vectors, a norm, and the test of symmetry. */
#ifndef BENCH_SYSTEMS_H
#define BENCH_SYSTEMS_H

#include "bench/support/operands.h"

/* Reads the case's second file, whose columns are vectors of `length` values, and gives them as
 * rows. Without that file, `count` vectors are drawn from the seed. */
gb_status read_vectors(gb_case *problem, size_t length, size_t count, gb_matrix *vectors);

/* The infinity norm. */
double largest_row_sum(const gb_matrix *a, gb_precision precision);

/* Whether two entries across the diagonal agree as closely as sums in another order do. `scale` is
 * the geometric mean of their two diagonal entries. */
bool are_symmetric(gb_precision precision, double entry, double across, double scale);

/* GB_INVALID, naming the two entries. `row` and `column` count from 0. */
gb_status refuse_asymmetry(const gb_case *problem, const char *method, size_t row, size_t column,
                           double entry, double across);

#endif
