/* Parts of a test that need a process of their own: for a limit, or for a library's first use. */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include "tests/support/testing.h"

enum { CHILD_PASSED = 42 }; /* an exit code that no library uses */

/* Fails the test unless `body`, run in a forked child, returns true within a minute. */
void expect_in_child(bool (*body)(void));

/* Skips the test where `ulimit -v` cannot work: under a sanitizer or an emulator. */
void need_address_limits(void);
/* Lets the process map only so much more. */
bool leave_address_room(size_t mib);

#endif
