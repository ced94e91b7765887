#include "compute/complex/reorder.h"

#include "base/host.h"
#include "compute/device/operation.h"

static gb_status reorder(gb_device *device, gb_location where, const gb_reordering *job) {
    GB_REQUIRE(device && (job->count == 0 || (job->real && job->pairs)));
    GB_TRY(gb_check_array(job->precision, job->count, 2));
    if (job->count == 0)
        return GB_OK;
    size_t plane = job->count * gb_element_size(job->precision);
    if (gb_overlap(job->pairs, 2 * plane, job->real, plane) ||
        gb_overlap(job->pairs, 2 * plane, job->imaginary, plane) ||
        (!job->to_pairs && gb_overlap(job->real, plane, job->imaginary, plane)))
        return gb_fail(GB_INVALID, "an output must not overlap another of the arrays");
    return GB_RUN(device, gb_cpu_reorder, gb_cuda_reorder, where, job);
}

gb_status gb_interleave(gb_device *device, gb_location where, gb_precision precision, size_t count,
                        const void *real, const void *imaginary, void *pairs) {
    gb_reordering job = {true, precision, count, 1, (void *)real, (void *)imaginary, pairs};
    return reorder(device, where, &job);
}

gb_status gb_deinterleave(gb_device *device, gb_location where, gb_precision precision,
                          size_t count, double factor, const void *pairs, void *real,
                          void *imaginary) {
    gb_reordering job = {false, precision, count, factor, real, imaginary, (void *)pairs};
    return reorder(device, where, &job);
}
