/* Ends the program at once on SIGINT, SIGTERM or SIGHUP, even inside a long library call. */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include "gpubench.h"

/* On a signal another thread waits for interrupt_release(), kills the running child process, calls
 * `last_words` (which may be NULL) and exits with 128 + the signal. A second Ctrl-C does not wait.
 * Calling this again only replaces `last_words`. */
gb_status interrupt_watch(void (*last_words)(void *context), void *context);

/* Around changes to what `last_words` reads, and writes that must not be cut short. */
void interrupt_hold(void);
void interrupt_release(void);

#endif
