/* The other end of gpu-first: a new process that makes one call. */
#ifndef HARNESS_FIRST_CALL_H
#define HARNESS_FIRST_CALL_H

#include "gpubench.h"

#define FIRST_CALL_WORD "--internal-first-call"

/* Takes the problem from the shared file on standard input, and leaves the outcome there. */
gb_status first_call_serve(void);

#endif
