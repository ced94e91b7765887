/* gpu, gpu-pinned, gpu-resident and gpu-plain, which differ in where the arrays are. */
#include "base/clock.h"
#include "base/host.h"
#include "compute/device/device.h"
#include "harness/measure/timing.h"

#include <string.h>

enum { DEVICE_CLOCK_SAMPLES = 25 };

/* The problem's arrays, copied to pinned memory (GB_HOST) or to the card. */
typedef struct {
    bound_call call;
    problem *loaded;
} placement;

static placement unplaced(const timing_job *job, gb_location where) {
    placement place = {bind_call(job->planned, job->gpu), &job->planned->loaded};
    place.call.where = where;
    for (size_t i = 0; i < place.loaded->array_count; i++)
        if (!place.loaded->arrays[i].stays_on_host)
            place.call.arrays[i] = NULL;
    return place;
}

static gb_status allocate_arrays(placement *place) {
    for (size_t i = 0; i < place->loaded->array_count; i++) {
        const problem_array *array = &place->loaded->arrays[i];
        if (array->stays_on_host)
            continue;
        /* Pinned pages cannot be swapped out, so too many of them would end the process. */
        if (place->call.where == GB_HOST && array->bytes > gb_host_available_memory())
            return gb_fail(GB_NO_MEMORY, "a pinned copy of the arrays does not fit in memory");
        GB_TRY(gb_allocate(place->call.device, place->call.where, array->bytes,
                           &place->call.arrays[i]));
    }
    return GB_OK;
}

/* Gives `status` back unless that is GB_OK, and keeps its message. */
static gb_status free_arrays(placement *place, gb_status status) {
    char message[GB_MESSAGE_SIZE];
    if (status != GB_OK)
        snprintf(message, sizeof message, "%s", gb_last_error());
    gb_status freed = GB_OK;
    for (size_t i = 0; i < place->loaded->array_count; i++) {
        if (place->loaded->arrays[i].stays_on_host)
            continue;
        gb_status each = gb_free(place->call.device, place->call.where, place->call.arrays[i]);
        freed = freed == GB_OK ? each : freed;
        place->call.arrays[i] = NULL;
    }
    return status == GB_OK ? freed : gb_fail(status, "%s", message);
}

/* The inputs or the outputs, with the driver's own copy. */
static gb_status copy_arrays(const placement *place, gb_direction direction, bool outputs) {
    for (size_t i = 0; i < place->loaded->array_count; i++) {
        const problem_array *array = &place->loaded->arrays[i];
        if (array->stays_on_host || array->is_output != outputs || array->bytes == 0)
            continue;
        void *to = direction == GB_UPLOAD ? place->call.arrays[i] : array->data;
        const void *from = direction == GB_UPLOAD ? array->data : place->call.arrays[i];
        if (place->call.where == GB_HOST)
            memcpy(to, from, array->bytes);
        else
            GB_TRY(GB_CALL(place->call.device, copy, direction, true, to, from, array->bytes));
    }
    return GB_OK;
}

gb_status time_gpu(const timing_job *job) {
    return time_in_place(job, job->gpu);
}

/* In calls of their own, since recording events would lengthen the timed ones. */
static gb_status read_device_clock(const timing_job *job, const bound_call *call) {
    double seconds[DEVICE_CLOCK_SAMPLES], spent = 0;
    size_t count = 0;
    do {
        GB_TRY(gb_relay(job->gpu->backend, job->gpu->backend->start_timer(job->gpu->context)));
        GB_TRY(call->kind->run(call->device, call->where, call->shape, call->arrays));
        GB_TRY(GB_CALL(job->gpu, read_timer, &seconds[count]));
        spent += job->timing->seconds.value;
    } while (++count < DEVICE_CLOCK_SAMPLES && spent < job->planned->measure.max_time / 20);
    sort_doubles(seconds, count);
    job->timing->device_seconds = median_of_sorted(seconds, count).value;
    return GB_OK;
}

static gb_status time_placed(const timing_job *job, placement *place) {
    warm_state warm;
    GB_TRY(allocate_arrays(place));
    GB_TRY(copy_arrays(place, GB_UPLOAD, false));
    GB_TRY(sampler_warm_up(call_source(&place->call), job->planned->measure.max_time, &warm));
    poison_outputs(place->loaded);
    GB_TRY(copy_arrays(place, GB_UPLOAD, true));
    GB_TRY(sample_timing(job, call_source(&place->call), warm.calls_per_sample));
    if (place->call.where == GB_DEVICE)
        GB_TRY(read_device_clock(job, &place->call));
    return copy_arrays(place, GB_DOWNLOAD, true);
}

gb_status time_gpu_pinned(const timing_job *job) {
    placement place = unplaced(job, GB_HOST);
    return free_arrays(&place, time_placed(job, &place));
}

gb_status time_gpu_resident(const timing_job *job) {
    placement place = unplaced(job, GB_DEVICE);
    return free_arrays(&place, time_placed(job, &place));
}

typedef struct {
    placement place;
    results *owner;
    series phases[PHASE_COUNT];
} plain_recipe;

static gb_status run_phase(placement *place, phase_kind phase) {
    const bound_call *call = &place->call;
    switch (phase) {
    case PHASE_ALLOCATE:
        return allocate_arrays(place);
    case PHASE_PLAN:
        return call->kind->plan ? call->kind->plan(call->device, call->shape, 0) : GB_OK;
    case PHASE_UPLOAD:
        return copy_arrays(place, GB_UPLOAD, false);
    case PHASE_COMPUTE:
        return call->kind->run(call->device, GB_DEVICE, call->shape, call->arrays);
    case PHASE_DOWNLOAD:
        return copy_arrays(place, GB_DOWNLOAD, true);
    default:
        GB_TRY(free_arrays(place, GB_OK));
        return gb_trim(call->device);
    }
}

static gb_status follow_recipe(void *context, size_t calls, sample *taken) {
    plain_recipe *recipe = context;
    double phases[PHASE_COUNT] = {0}, start = clock_seconds(), last = start;
    for (size_t i = 0; i < calls; i++)
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            GB_TRY(run_phase(&recipe->place, (phase_kind)phase));
            double now = clock_seconds();
            phases[phase] += (now - last) / (double)calls;
            last = now;
        }
    taken->seconds = last - start;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        GB_TRY(series_append(recipe->owner, &recipe->phases[phase], &phases[phase], 1));
    return GB_OK;
}

/* New card memory may still hold an earlier, correct result, which a call that writes nothing
 * would pass off as its own. So the checked call is an untimed one, with the card poisoned too. */
static gb_status follow_recipe_poisoned(placement *place) {
    poison_outputs(place->loaded);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        if (phase == PHASE_COMPUTE)
            GB_TRY(copy_arrays(place, GB_UPLOAD, true));
        GB_TRY(run_phase(place, (phase_kind)phase));
    }
    return GB_OK;
}

static gb_status time_recipe(const timing_job *job, plain_recipe *recipe) {
    sample_source source = {follow_recipe, recipe};
    warm_state warm;
    GB_TRY(gb_trim(job->gpu));
    GB_TRY(sampler_warm_up(source, job->planned->measure.max_time, &warm));
    memset(recipe->phases, 0, sizeof recipe->phases);
    GB_TRY(sample_timing(job, source, warm.calls_per_sample));
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        estimate median;
        GB_TRY(median_of(recipe->phases[phase].values, recipe->phases[phase].count, &median));
        GB_TRY(figures_add(job->run, &job->timing->phases, phase_names[phase], median.value));
    }
    return follow_recipe_poisoned(&recipe->place);
}

gb_status time_gpu_plain(const timing_job *job) {
    plain_recipe recipe = {.place = unplaced(job, GB_DEVICE), .owner = job->run};
    return free_arrays(&recipe.place, time_recipe(job, &recipe));
}
