#include "io/capacity.h"

#include "compute/host.h"
#include "compute/status.h"

#include <stdio.h>

/* Asking the system costs more than reading a small file does. */
enum { ALWAYS_FITS = 4 << 20 };

io_amount io_show_bytes(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < GB_COUNT_OF(units); unit++)
        bytes /= 1024;
    io_amount amount;
    snprintf(amount.text, sizeof amount.text, "%.*g %s", bytes < 999 ? 3 : 4, bytes, units[unit]);
    return amount;
}

gb_status io_check_memory(const char *what, double bytes) {
    if (bytes <= ALWAYS_FITS)
        return GB_OK;
    double available = (double)gb_host_available_memory();
    if (bytes <= available)
        return GB_OK;
    return gb_fail(GB_INVALID, "%s needs %s of memory, and %s is available", what,
                   io_show_bytes(bytes).text, io_show_bytes(available).text);
}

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
