/* Parts of a test that need a process of their own: for a limit, or for a library's first use. */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include "tests/support/testing.h"

enum { CHILD_PASSED = 42 }; /* an exit code that no library uses */

/* Fails the test unless `body`, run in a forked child, returns true within a minute. */
void expect_in_child(bool (*body)(void));

/* These skip the test. qemu-user ignores `ulimit -v`, starts no program of its own kind, and aborts
 * when the child of a threaded process starts a thread. A sanitizer maps terabytes. */
void need_no_emulator(void);
void need_no_sanitizer(void);
void need_address_limits(void);
/* Lets the process map only so much more. */
bool leave_address_room(size_t mib);

#endif
