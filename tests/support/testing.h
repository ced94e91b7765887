/* cmocka, and what the test programs share. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include "gpubench.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka does not tell the compiler that a failure never returns; the abort() does. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) require((call) == GB_OK, "%s: %s", #call, gb_last_error())

#define assert_refused(call, status, words)                                                        \
    require((call) == (status) && strstr(gb_last_error(), words),                                  \
            "%s should give %s and say \"%s\"; the last message is \"%s\"", #call, #status, words, \
            gb_last_error())

/* Aborts rather than returning NULL. */
void *test_allocate(size_t count, size_t element_size);

/* A seeded stream: uniform on [0, 1), and standard normal. */
double test_uniform(uint64_t *state);
double test_normal(uint64_t *state);

/* `count` values uniform on [-1, 1), to be released with free(). */
void *test_random_array(uint64_t *state, gb_precision precision, size_t count);

/* Devices that live as long as the program. Without a card test_gpu() skips the calling test, or
 * fails it when GPUBENCH_REQUIRE_GPU is set. */
gb_device *test_cpu(void);
gb_device *test_gpu(void);

#endif
