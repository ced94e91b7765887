/* What the kinds of timing share. */
#include "harness/measure/timing.h"

#include "base/clock.h"
#include "base/status.h"

#include <string.h>

bound_call bind_call(const planned_case *planned, gb_device *device) {
    bound_call call = {planned->spec.workload, planned->loaded.shape, device, GB_HOST, {0}};
    for (size_t i = 0; i < planned->loaded.array_count; i++)
        call.arrays[i] = planned->loaded.arrays[i].data;
    return call;
}

static gb_status time_calls(void *context, size_t calls, sample *taken) {
    const bound_call *call = context;
    double start = clock_seconds();
    for (size_t i = 0; i < calls; i++)
        GB_TRY(call->kind->run(call->device, call->where, call->shape, call->arrays));
    taken->seconds = clock_seconds() - start;
    return GB_OK;
}

sample_source call_source(bound_call *call) {
    return (sample_source){time_calls, call};
}

void poison_outputs(problem *loaded) {
    for (size_t i = 0; i < loaded->array_count; i++)
        if (loaded->arrays[i].is_output)
            memset(loaded->arrays[i].data, 0xff, loaded->arrays[i].bytes);
}

gb_status sample_timing(const timing_job *job, sample_source source, size_t calls_per_sample) {
    const measure_settings *settings = &job->planned->measure;
    return sampler_run(source, calls_per_sample, settings->max_time, settings->repeats, job->run,
                       job->timing);
}

gb_status time_in_place(const timing_job *job, gb_device *device) {
    bound_call call = bind_call(job->planned, device);
    warm_state warm;
    GB_TRY(sampler_warm_up(call_source(&call), job->planned->measure.max_time, &warm));
    poison_outputs(&job->planned->loaded);
    return sample_timing(job, call_source(&call), warm.calls_per_sample);
}
