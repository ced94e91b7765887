#include "compute/device/operation.h"

#include "base/host.h"

#include <stdlib.h>
#include <string.h>

gb_status gb_check_array(gb_precision precision, size_t rows, size_t columns) {
    if ((unsigned)precision > GB_SPLIT32)
        return gb_fail(GB_INVALID, "%d is not a precision", (int)precision);
    if (gb_product(gb_product(rows, columns), gb_element_size(precision)) > PTRDIFF_MAX)
        return gb_fail(GB_INVALID, "an array of %zu x %zu values is too large to address", rows,
                       columns);
    return GB_OK;
}

gb_status gb_fill_with_zeros(gb_device *device, gb_location where, void *array, size_t bytes) {
    if (where == GB_HOST) {
        memset(array, 0, bytes);
        return GB_OK;
    }
    void *zeros = calloc(1, bytes);
    if (!zeros)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gb_status status = gb_upload(device, array, zeros, bytes);
    free(zeros);
    return status;
}

bool gb_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return a && b && a_bytes && b_bytes && (uintptr_t)a < (uintptr_t)b + b_bytes &&
           (uintptr_t)b < (uintptr_t)a + a_bytes;
}
