/* Refusing input that would not fit, before it is read. Sizes are doubles, which never wrap. */
#ifndef BASE_CAPACITY_H
#define BASE_CAPACITY_H

#include "gpubench.h"

/* "1.5 GiB" */
typedef struct {
    char text[32];
} io_amount;
io_amount io_show_bytes(double bytes);

/* GB_INVALID unless `bytes` are available: "`what` needs 3 GiB of memory, and 2 GiB is ...". */
gb_status io_check_memory(const char *what, double bytes);

#endif
