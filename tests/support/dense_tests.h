/* Tests of the product, the sum and the FFT that both sides must pass. */
#ifndef TESTS_DENSE_TESTS_H
#define TESTS_DENSE_TESTS_H

#include "gpubench_algebra.h"
#include "tests/support/arrays.h"

/* Each runs the operation on seeded data, into a poisoned output between guard bytes, and compares
 * it with a direct computation in double. */
void expect_product(gb_device *device, test_place place, gb_matmul_shape shape);
void expect_sum(gb_device *device, test_place place, gb_precision precision, size_t count,
                size_t misalignment);
void expect_transform(gb_device *device, test_place place, gb_fft_shape shape);
void expect_fftn(gb_device *device, test_place place, gb_fftn_shape shape);

/* A product into its own factors, whole or shifted, and the overlaps that are refused. */
void expect_overlaps_handled(gb_device *device);

/* Small, odd and rectangular shapes of all three, in every place and precision. */
void expect_small_shapes(gb_device *device);

#endif
