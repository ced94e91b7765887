/* Refusing input that would not fit, before it is read. Sizes are doubles, which never wrap. */
#ifndef IO_CAPACITY_H
#define IO_CAPACITY_H

#include "io/matrix.h"

/* "1.5 GiB" */
typedef struct {
    char text[32];
} io_amount;
io_amount io_show_bytes(double bytes);

/* GB_INVALID unless `bytes` are available: "`what` needs 3 GiB of memory, and 2 GiB is ...". */
gb_status io_check_memory(const char *what, double bytes);

/* The same for a dense matrix read from the file `name`. */
gb_status io_check_matrix(const char *name, size_t rows, size_t columns, size_t element_size);

/* Checks, then allocates. The values are not initialised. */
gb_status io_allocate_matrix(const char *name, size_t rows, size_t columns, gb_precision precision,
                             io_matrix *matrix);

#endif
