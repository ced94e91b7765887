#include "compute/add/add.h"

#include "compute/device/operation.h"

gb_status gb_add(gb_device *device, gb_location where, gb_precision precision, size_t count,
                 const void *a, const void *b, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && b && c)));
    GB_TRY(gb_check_array(precision, count, 1));
    if (count == 0)
        return GB_OK;
    return GB_RUN(device, gb_cpu_add, gb_cuda_add, where, precision, count, 1, a, b, c);
}

gb_status gb_scale(gb_device *device, gb_location where, gb_precision precision, size_t count,
                   double factor, const void *a, void *c) {
    GB_REQUIRE(device && (count == 0 || (a && c)));
    GB_TRY(gb_check_array(precision, count, 1));
    if (count == 0)
        return GB_OK;
    return GB_RUN(device, gb_cpu_add, gb_cuda_add, where, precision, count, factor, a, NULL, c);
}
