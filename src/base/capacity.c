#include "base/capacity.h"

#include "base/host.h"
#include "base/status.h"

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
