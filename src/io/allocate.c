#include "io/allocate.h"

#include "base/capacity.h"
#include "base/host.h"
#include "base/status.h"

#include <stdio.h>

gb_status io_check_matrix(const char *name, size_t rows, size_t columns, size_t element_size) {
    char what[GB_MESSAGE_SIZE];
    snprintf(what, sizeof what, "%s: a matrix of %zu x %zu", name, rows, columns);
    return io_check_memory(what, (double)rows * (double)columns * (double)element_size);
}

gb_status io_allocate_matrix(const char *name, size_t rows, size_t columns, gb_precision precision,
                             io_matrix *matrix) {
    GB_TRY(io_check_matrix(name, rows, columns, gb_element_size(precision)));
    void *values = gb_host_allocate(gb_product(rows, columns), gb_element_size(precision));
    if (!values)
        return gb_fail(GB_NO_MEMORY, "%s: %s", name, gb_last_error());
    *matrix = (io_matrix){rows, columns, values};
    return GB_OK;
}
