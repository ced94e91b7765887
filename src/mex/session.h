/* The one device that all functions share, from first use until the MEX file is cleared. */
#ifndef MEX_SESSION_H
#define MEX_SESSION_H

#include "mex/call.h"

/* Opens GPU 0, or else the CPU with a warning, unless a device is open. */
gb_status session_open(void);
/* NULL while none is open. */
gb_device *session_device(void);

/* Bracket any use of the device. Leaving frees the call's temporaries. */
void session_enter(void);
void session_leave(void);

/* Memory that lasts until session_leave(), unless session_keep() takes it over. */
gb_status session_temporary(gb_location where, size_t bytes, void **memory);
void session_keep(const void *memory);

/* A file that keeps things on the device between calls. */
typedef struct session_user {
    void (*release)(void); /* frees them all, just before the device closes */
    size_t arrays;         /* how many it holds, for gbdevice() to show */
    struct session_user *next;
} session_user;

/* Registers a static `user` with the open device, unless it is already. */
void session_at_close(session_user *user);

#endif
