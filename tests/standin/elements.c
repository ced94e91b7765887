/* The stand-in's mapping and reducing: loops over the code that the card's threads run. */
#include "compute/elements/map_element.h"
#include "compute/elements/reduce_element.h"

gb_status gb_cuda_map(void *context, const gb_mapping *job, size_t count, bool *flagged) {
    (void)context;
    for (size_t index = 0; index < count; index++)
        *flagged |= map_element(job, maps_complex(job), index);
    return GB_OK;
}

/* Even and odd terms apart, so that they combine out of order, as on a card. */
gb_status gb_cuda_reduce(void *context, const gb_reduction *job) {
    (void)context;
    for (size_t result = 0; result < job->inner * job->outer; result++) {
        size_t first = result % job->inner + result / job->inner * job->inner * job->length;
        partial parts[2] = {0};
        for (size_t k = 0; k < job->length; k++)
            parts[k % 2] =
                combine(job, parts[k % 2], load_term(job, first + k * job->inner, k + 1));
        store_total(job, result, combine(job, parts[1], parts[0]));
    }
    return GB_OK;
}
