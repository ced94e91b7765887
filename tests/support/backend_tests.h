/* Tests of the back-end table that both sides must pass. */
#ifndef TESTS_BACKEND_TESTS_H
#define TESTS_BACKEND_TESTS_H

#include "tests/support/testing.h"

/* Data survive a copy within the device, an eviction and every kind of burst. */
void expect_measuring_leaves_data_alone(gb_device *device);

#endif
