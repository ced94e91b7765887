#include "compute/elements/elements.h"

#include "compute/device/operation.h"

static gb_status refuse_cpu(void) {
    return gb_fail(GB_UNSUPPORTED, "only a GPU maps and reduces arrays");
}

static gb_status map_on_cpu(void *context, const gb_mapping *job, size_t count, bool *flagged) {
    (void)context, (void)job, (void)count;
    *flagged = false;
    return refuse_cpu();
}

static gb_status reduce_on_cpu(void *context, const gb_reduction *job) {
    (void)context, (void)job;
    return refuse_cpu();
}

static bool continues(const gb_map_dimension *last, const gb_map_dimension *next) {
    ptrdiff_t size = (ptrdiff_t)last->size;
    return !last->mirrors_b && !next->mirrors_b && next->stride.a == size * last->stride.a &&
           next->stride.b == size * last->stride.b && next->stride.out == size * last->stride.out;
}

/* Each dimension costs every element a division. */
gb_status gb_map_along(gb_mapping *job, gb_map_dimension next) {
    if (next.size == 1)
        return GB_OK;
    if (job->rank > 0 && continues(&job->dimensions[job->rank - 1], &next))
        job->dimensions[job->rank - 1].size *= next.size;
    else if (job->rank < GB_MAP_MAX_RANK)
        job->dimensions[job->rank++] = next;
    else
        return gb_fail(GB_UNSUPPORTED, "the card steps through at most %d dimensions",
                       GB_MAP_MAX_RANK);
    return GB_OK;
}

gb_status gb_map(gb_device *card, const gb_mapping *job, bool *flagged) {
    GB_REQUIRE(card && job && flagged);
    size_t count = 1;
    for (int i = 0; i < job->rank; i++)
        count *= job->dimensions[i].size;
    *flagged = false;
    return count ? GB_RUN(card, map_on_cpu, gb_cuda_map, job, count, flagged) : GB_OK;
}

gb_status gb_reduce(gb_device *card, const gb_reduction *job) {
    GB_REQUIRE(card && job);
    if (job->inner == 0 || job->length == 0 || job->outer == 0)
        return gb_fail(GB_INVALID, "an empty array cannot be reduced");
    return GB_RUN(card, reduce_on_cpu, gb_cuda_reduce, job);
}
