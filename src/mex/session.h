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

#endif
