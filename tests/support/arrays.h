/* Arrays for testing an operation in each place that it takes them from. */
#ifndef TESTS_ARRAYS_H
#define TESTS_ARRAYS_H

#include "tests/support/testing.h"

enum { GUARD = 256, POISON = 0xff };

typedef enum { IN_PAGEABLE, IN_PINNED, ON_CARD } test_place;

/* A host array, and its twin in the place under test with guard bytes on both sides. */
typedef struct {
    gb_device *device;
    test_place place;
    size_t bytes, offset;
    char *host, *block, *data;
} test_array;

gb_location location_of(test_place place);

/* Random, or poisoned without a `seed`. */
test_array make_array(gb_device *device, test_place place, gb_precision precision, size_t count,
                      size_t misalignment, uint64_t *seed);
/* From `host` to the twin, and back. Fetching checks the guard bytes. */
void send_array(const test_array *array);
void fetch(test_array *array);
void release(test_array *array);

#endif
