/* The bound call, which the kinds of timing share. */
#include "harness/measure/timing.h"

#include "base/clock.h"
#include "base/threads.h"
#include "compute/device/device.h"
#include "harness/isolate.h"

#include <omp.h>

static const gb_implementation *code_of(const bound_call *self) {
    return self->job->entrant->code;
}

static const array_set *given_set(const bound_call *self) {
    return self->given.arrays ? &self->given : &self->job->host;
}

/* Also sees to it that a failure without a message does not get an earlier one's. */
static void expect_return(const bound_call *self, double extra_seconds) {
    double limit = self->job->planned->measure.time_limit;
    isolate_limit_time(limit > 0 ? limit + extra_seconds : 0);
    gb_set_error("it returned a failing status");
}

static gb_status launch_status(const bound_call *self) {
    const char *error = self->job->planned->spec.workload->launch_error();
    return error ? gb_fail(GB_FAILED, "a launch or a CUDA call failed: %s", error) : GB_OK;
}

/* For all streams, so that work cannot hide on one that nobody waits for. */
static gb_status wait_for_card(const bound_call *self) {
    GB_TRY(GB_CALL(self->job->device, finish_foreign));
    return launch_status(self);
}

static gb_status begin_on_card(bound_call *self) {
    void *stream = NULL;
    GB_TRY(GB_CALL(self->job->device, begin_foreign, &stream));
    self->call.stream = stream;
    return GB_OK;
}

gb_status call_run(bound_call *self) {
    const gb_implementation *code = code_of(self);
    if (code->side == GB_ON_CPU || code->takes_host_arrays)
        return code->run(&self->call);
    GB_TRY(begin_on_card(self));
    GB_TRY(code->run(&self->call));
    return wait_for_card(self);
}

static gb_status run_with_transfers(bound_call *self) {
    const array_set *given = given_set(self);
    GB_TRY(array_set_copy(&self->staged, given, READ_ARRAYS, false));
    GB_TRY(call_run(self));
    return array_set_copy(given, &self->staged, RESULT_ARRAYS, false);
}

bound_call call_unplaced(const timing_job *job) {
    const gb_case *problem = job->host.problem;
    array_set on_card = {problem, ON_CARD, job->device, &job->host, false, NULL};
    return (bound_call){.job = job,
                        .call = {.problem = problem,
                                 .size = problem->size,
                                 .arrays = job->host.arrays,
                                 .threads = gb_usable_cores(),
                                 .device = job->device},
                        .given = on_card,
                        .staged = on_card,
                        .perform = call_run};
}

static gb_status place_arrays(bound_call *self, array_set *set) {
    GB_TRY(array_set_allocate(set));
    self->call.arrays = set->arrays;
    self->call.where = set->place == ON_CARD ? GB_DEVICE : GB_HOST;
    return array_set_copy(set, &self->job->host, READ_ARRAYS, false);
}

gb_status call_open(bound_call *self, const timing_job *job, array_place place) {
    const gb_implementation *code = job->entrant->code;
    *self = call_unplaced(job);
    self->given.place = place;
    if (place != IN_ORDINARY_MEMORY)
        GB_TRY(place_arrays(self, &self->given));
    if (code->side == GB_ON_CPU || place == ON_CARD || code->takes_host_arrays)
        return GB_OK;
    self->perform = run_with_transfers;
    return place_arrays(self, &self->staged);
}

gb_status call_close(bound_call *self, gb_status status) {
    char message[GB_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", gb_last_error());
    call_tear_down(self);
    gb_set_error("%s", message);
    return array_set_free(&self->given, array_set_free(&self->staged, status));
}

void call_tear_down(bound_call *self) {
    if (self->is_set_up && code_of(self)->tear_down)
        code_of(self)->tear_down(&self->call);
    self->is_set_up = false;
    self->call.state = NULL;
}

gb_status call_set_up(bound_call *self, int threads, double plan_seconds) {
    const gb_implementation *code = code_of(self);
    call_tear_down(self);
    if (threads > 0) {
        GB_TRY(gb_set_threads(self->job->device, threads));
        self->call.threads = code->routines ? threads : gb_team(threads);
        omp_set_num_threads(self->call.threads);
    }
    self->call.plan_seconds = plan_seconds;
    if (!code->set_up) {
        self->is_set_up = true;
        return GB_OK;
    }
    bool launches = code->side == GB_ON_GPU && !code->takes_host_arrays;
    expect_return(self, plan_seconds);
    GB_TRY(launches ? begin_on_card(self) : GB_OK);
    gb_status status = code->set_up(&self->call);
    self->is_set_up = status == GB_OK || status == GB_NOT_CONVERGED;
    GB_TRY(launches && self->is_set_up ? wait_for_card(self) : GB_OK);
    return status;
}

static bool needs_preparing(const bound_call *self) {
    const gb_case *problem = self->call.problem;
    bool needs = self->job->planned->measure.cache == CACHE_COLD;
    for (size_t i = 0; i < problem->array_count; i++)
        needs |= problem->arrays[i]->role == GB_IN_PLACE;
    return needs;
}

gb_status call_prepare(bound_call *self) {
    const timing_job *job = self->job;
    GB_TRY(array_set_restore(given_set(self)));
    if (job->planned->measure.cache != CACHE_COLD)
        return GB_OK;
    if (given_set(self)->place != ON_CARD)
        GB_TRY(GB_CALL(job->cpu, evict_caches));
    return gb_is_gpu(job->device) ? GB_CALL(job->device, evict_caches) : GB_OK;
}

/* Where each call needs preparing, one stands for the batch that was asked for. */
static gb_status time_calls(void *context, size_t calls, sample *taken) {
    bound_call *self = context;
    const gb_implementation *code = code_of(self);
    size_t made = needs_preparing(self) ? 1 : calls;
    double asked = clock_seconds();
    GB_TRY(call_prepare(self));
    expect_return(self, 0);
    double start = clock_seconds();
    for (size_t i = 0; i < made; i++)
        GB_TRY(self->perform(self));
    /* It claims to have waited. Making sure once a batch costs nothing, and still counts all work.
     */
    if (code->side == GB_ON_GPU && code->takes_host_arrays)
        GB_TRY(wait_for_card(self));
    double end = clock_seconds();
    *taken = (sample){(end - start) * ((double)calls / (double)made), end - asked};
    return GB_OK;
}

sample_source call_source(bound_call *self) {
    return (sample_source){time_calls, self};
}

gb_status call_finish_first(bound_call *self) {
    const gb_implementation *code = code_of(self);
    expect_return(self, 0);
    GB_TRY(call_run(self));
    if (code->side == GB_ON_GPU && code->takes_host_arrays)
        return wait_for_card(self);
    return self->staged.arrays
               ? array_set_copy(&self->job->host, &self->staged, RESULT_ARRAYS, false)
               : GB_OK;
}

gb_status call_once_poisoned(bound_call *self) {
    GB_TRY(call_poison(self));
    GB_TRY(time_calls(self, 1, &(sample){0}));
    return call_collect(self);
}

gb_status call_poison(bound_call *self) {
    const array_set *host = &self->job->host;
    array_set_poison(host, self->is_for_reference);
    GB_TRY(array_set_arm_guards(host));
    const array_set *others[] = {&self->given, &self->staged};
    for (size_t i = 0; i < GB_COUNT_OF(others); i++)
        if (others[i]->arrays) {
            GB_TRY(array_set_copy(others[i], host, POISONED_ARRAYS, false));
            GB_TRY(array_set_arm_guards(others[i]));
        }
    return GB_OK;
}

gb_status call_collect(bound_call *self) {
    const array_set *host = &self->job->host;
    GB_TRY(array_set_check_guards(&self->staged));
    GB_TRY(array_set_check_guards(&self->given));
    GB_TRY(array_set_check_guards(host));
    return array_set_copy(host, given_set(self), RESULT_ARRAYS, false);
}

gb_status call_sample(bound_call *self, size_t calls_per_sample) {
    const timing_job *job = self->job;
    const measure_settings *settings = &job->planned->measure;
    return sampler_run(call_source(self), needs_preparing(self) ? 1 : calls_per_sample,
                       settings->max_time, settings->repeats, job->run, job->timing);
}

gb_status call_time(bound_call *self) {
    warm_state warm;
    GB_TRY(sampler_warm_up(call_source(self), self->job->planned->measure.max_time, &warm));
    GB_TRY(call_poison(self));
    GB_TRY(call_sample(self, warm.calls_per_sample));
    return call_collect(self);
}
