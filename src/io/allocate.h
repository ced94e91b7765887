/* Room for a matrix that is being read. */
#ifndef IO_ALLOCATE_H
#define IO_ALLOCATE_H

#include "io/matrix.h"

/* GB_INVALID unless a dense matrix read from the file `name` fits in memory. */
gb_status io_check_matrix(const char *name, size_t rows, size_t columns, size_t element_size);

/* Checks, then allocates. The values are not initialised. */
gb_status io_allocate_matrix(const char *name, size_t rows, size_t columns, gb_precision precision,
                             io_matrix *matrix);

#endif
