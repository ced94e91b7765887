/* Tests of the solves and sparse operations that both sides must pass. */
#ifndef TESTS_ALGEBRA_TESTS_H
#define TESTS_ALGEBRA_TESTS_H

#include "gpubench_algebra.h"
#include "tests/support/arrays.h"

void expect_solution(gb_device *device, test_place place, gb_solve_shape shape);
void expect_small_systems(gb_device *device);
void expect_bad_systems_refused(gb_device *device);

/* A product and a solve with a seeded positive definite matrix: a band of `half_width` with random
 * gaps, whose middle row and column are full if `bordered`. */
void expect_sparse_system(gb_device *device, test_place place, gb_precision precision, size_t rows,
                          size_t half_width, bool bordered);
void expect_small_sparse_systems(gb_device *device);
void expect_odd_sparse_matrices(gb_device *device);
void expect_cg_failures_explained(gb_device *device);

#endif
