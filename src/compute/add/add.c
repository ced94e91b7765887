#include "compute/add/add.h"

#include "base/host.h"
#include "compute/device/operation.h"

static gb_status add(gb_device *device, gb_location where, gb_precision precision, size_t count,
                     double factor, const void *a, const void *b, void *c) {
    GB_TRY(gb_check_array(precision, count, 1));
    size_t bytes = count * gb_element_size(precision);
    if (bytes == 0)
        return GB_OK;
    if ((a != c && gb_overlap(a, bytes, c, bytes)) || (b != c && gb_overlap(b, bytes, c, bytes)))
        return gb_fail(GB_INVALID,
                       "the result may be an operand, but must not overlap one in part");
    return GB_RUN(device, gb_cpu_add, gb_cuda_add, where, precision, count, factor, a, b, c);
}

gb_status gb_add(gb_device *device, gb_location where, gb_precision precision, size_t count,
                 const void *a, const void *b, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && b && c)));
    return add(device, where, precision, count, 1, a, b, c);
}

gb_status gb_scale(gb_device *device, gb_location where, gb_precision precision, size_t count,
                   double factor, const void *a, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && c)));
    return add(device, where, precision, count, factor, a, NULL, c);
}
