/* How code in this project reports a failure: a status, with a message kept for the thread. */
#ifndef GB_STATUS_H
#define GB_STATUS_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GB_MESSAGE_SIZE = 1024 };

/* The arguments may include gb_last_error(), to add context to it. */
void gb_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return gb_fail(GB_INVALID, "...")`. A macro, so that static analysis sees the status. */
#define gb_fail(status, ...) (gb_set_error(__VA_ARGS__), (status))

#define GB_TRY(call)                                                                               \
    do {                                                                                           \
        gb_status tried_ = (call);                                                                 \
        if (tried_ != GB_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
