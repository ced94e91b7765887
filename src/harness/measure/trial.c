#include "harness/measure/trial.h"

#include "base/checksum.h"
#include "base/clock.h"
#include "base/progress.h"
#include "harness/elements.h"
#include "harness/isolate.h"

#include <math.h>

typedef struct {
    timing_job job;
    auditor *audit;
    unsigned timings;
    bool checks; /* of first calls, only the first is checked */
    isolated_work *work;
} trial;

static const struct {
    const char *name;
    gb_status (*take)(const timing_job *job);
} timers[] = {{TIMING_CPU, time_cpu},
              {TIMING_CPU_SERIAL, time_cpu_serial},
              {TIMING_GPU, time_gpu},
              {TIMING_GPU_PLAIN, time_gpu_plain},
              {TIMING_GPU_PINNED, time_gpu_pinned},
              {TIMING_GPU_RESIDENT, time_gpu_resident}};

gb_status timing_give_up(results *run, timing_result *timing, timing_status status,
                         const char *reason) {
    *timing = timing_blank(timing->name, status);
    return results_text(run, &timing->reason, "%s", reason);
}

/* Only a library's operations promise to cope with any size; the rest need room for all of it. */
static gb_status record_failure(const timing_job *job, const char *kind, gb_status failure,
                                timing_result *timing) {
    bool copes = !timing_uses_gpu(kind) ||
                 (timing_is(kind, TIMING_GPU) && job->entrant->code->takes_host_arrays);
    bool is_skipped = failure == GB_UNSUPPORTED || (failure == GB_NO_MEMORY && !copes);
    return timing_give_up(job->run, timing, is_skipped ? STATUS_SKIPPED : STATUS_FAILED,
                          gb_last_error());
}

static gb_status run_checks(const timing_job *job, bool is_reference, gb_outcome *outcome) {
    const gb_workload *kind = &job->planned->spec.workload->view;
    isolate_limit_time(job->planned->measure.time_limit);
    if (job->expected->memory)
        reference_compare(job->expected, job->host.arrays, outcome);
    if (is_reference && !outcome->failed) /* agreeing with itself proves little */
        outcome->comparisons = 0;
    if (kind->check && !outcome->failed) {
        bound_call host = call_unplaced(job);
        gb_set_error("the workload's check returned a failing status");
        GB_TRY(kind->check(&host.call, outcome));
    }
    if (!kind->reference && outcome->comparisons == 0)
        outcome_fail(outcome, NAN, NAN, "the workload's check compared nothing");
    return outcome->status;
}

static void add_rates(double operations, double bytes, timing_result *timing) {
    double per_nanosecond = 1e-9 / timing->seconds.value;
    timing->gflops = operations > 0 ? operations * per_nanosecond : NAN;
    timing->gbytes_per_second = bytes > 0 ? bytes * per_nanosecond : NAN;
}

static gb_status check_results(const timing_job *job, timing_result *timing) {
    gb_outcome outcome = {.owner = job->run};
    bool is_reference = job->entrant->code == workload_reference(job->planned->spec.workload) &&
                        (!job->entrant->library || job->entrant->library->is_default);
    GB_TRY(run_checks(job, is_reference, &outcome));
    if (outcome.operations > 0 || outcome.bytes > 0)
        add_rates(outcome.operations, outcome.bytes, timing);
    if (outcome.failed) /* the time of a wrong answer must not be mistaken for a result */
        GB_TRY(timing_give_up(job->run, timing, STATUS_WRONG, outcome.reason));
    timing->reference = is_reference && outcome.comparisons == 0;
    timing->error = outcome.comparisons ? outcome.error : NAN;
    timing->tolerance = outcome.comparisons ? outcome.tolerance : NAN;
    timing->solver = outcome.method;
    timing->quality = outcome.metrics;
    return GB_OK;
}

/* Poisoning also maps the outputs' pages before any call is timed. */
static gb_status reset_arrays(const timing_job *job) {
    array_set_poison(&job->host, false);
    GB_TRY(array_set_arm_guards(&job->host));
    return array_set_restore(&job->host);
}

/* In the new process. */
static gb_status with_arrays(void *context, case_result *found) {
    trial *self = context;
    timing_job *job = &self->job;
    job->host = (array_set){.problem = &job->planned->data.view};
    isolate_limit_time(job->planned->measure.time_limit);
    gb_status status = array_set_allocate(&job->host);
    if (status == GB_OK)
        status = gb_open_cpu(&job->cpu);
    if (status == GB_OK)
        status = self->work(self, found);
    /* The devices are left to the process's end, which is quicker. */
    return array_set_free(&job->host, status);
}

static gb_status make_first_call(const timing_job *job, double *finished) {
    bound_call call;
    int threads = gb_is_gpu(job->device)          ? 0
                  : job->planned->measure.threads ? (int)job->planned->measure.threads
                                                  : gb_usable_cores();
    gb_status status = call_open(&call, job, IN_ORDINARY_MEMORY);
    if (status == GB_OK)
        status = call_set_up(&call, threads, 0);
    if (call.is_set_up)
        status = call_finish_first(&call);
    *finished = clock_seconds();
    if (status == GB_OK)
        status = array_set_check_guards(&job->host);
    return call_close(&call, status);
}

static gb_status work_as_reference(void *context, case_result *found) {
    timing_job *job = &((trial *)context)->job;
    (void)found;
    GB_TRY(entrant_open(job->entrant, job->gpu_index, &job->device));
    GB_TRY(reset_arrays(job));
    bound_call call;
    gb_status status = call_open(&call, job, IN_ORDINARY_MEMORY);
    if (status == GB_OK)
        status = call_set_up(&call, gb_is_gpu(job->device) ? 0 : gb_usable_cores(), 0);
    call.is_for_reference = true;
    if (call.is_set_up)
        status = call_once_poisoned(&call);
    GB_TRY(call_close(&call, status));
    return reference_store(job->expected, job->host.arrays);
}

gb_status trial_run_as_reference(const timing_job *job) {
    trial self = {.job = *job, .work = work_as_reference};
    progress_step("the reference");
    return run_isolated(job->run, with_arrays, &self, NULL);
}

static gb_status time_and_check(trial *self, size_t timer) {
    timing_job *job = &self->job;
    const char *kind = timers[timer].name;
    char step[128];
    snprintf(step, sizeof step, "%s (%s)", kind, job->entrant->name);
    progress_step(step);
    GB_TRY(reset_arrays(job));
    wait_for_idle_threads();
    GB_TRY(audit_before_timing(self->audit, kind));
    GB_TRY(timers[timer].take(job));
    GB_TRY(audit_after_timing(self->audit, kind));
    progress_step("checking");
    wait_for_idle_threads();
    add_rates(job->host.problem->operations, job->host.problem->bytes, job->timing);
    return check_results(job, job->timing);
}

static uint64_t checksum_inputs(const gb_case *problem) {
    uint64_t sum = 0;
    for (size_t i = 0; i < problem->array_count; i++)
        if (array_is_read(problem->arrays[i]))
            sum = io_checksum(sum, problem->arrays[i]->data,
                              array_bytes(problem->arrays[i], problem->precision));
    return sum;
}

static gb_status work_through_timings(void *context, case_result *found) {
    trial *self = context;
    timing_job *job = &self->job;
    uint64_t inputs = checksum_inputs(job->host.problem);
    self->audit->load = read_load(); /* a new process counts its own time from zero */
    GB_TRY(entrant_open(job->entrant, job->gpu_index, &job->device));
    for (size_t i = 0; i < GB_COUNT_OF(timers); i++) {
        if (!(self->timings & timing_bit(timers[i].name)))
            continue;
        timing_result timing = timing_blank(timers[i].name, STATUS_OK);
        job->timing = &timing;
        gb_status status = time_and_check(self, i);
        job->timing = NULL;
        if (status != GB_OK)
            GB_TRY(record_failure(job, timers[i].name, status, &timing));
        GB_TRY(case_put_timing(job->run, found, &timing));
    }
    if (checksum_inputs(job->host.problem) != inputs)
        return gb_fail(GB_FAILED, "it changed an input; declare that array GB_IN_PLACE");
    return GB_OK;
}

gb_status trial_take_timings(const timing_job *job, auditor *audit, unsigned timings,
                             case_result *measured) {
    trial self = {.job = *job, .audit = audit, .timings = timings, .work = work_through_timings};
    case_result found = {0};
    if (!(timings & ~timing_bit(TIMING_GPU_FIRST)))
        return GB_OK;
    gb_status status = run_isolated(job->run, with_arrays, &self, &found);
    for (size_t i = 0; i < GB_COUNT_OF(timers); i++) {
        if (!(timings & timing_bit(timers[i].name)))
            continue;
        timing_result timing = *case_timing(&found, timers[i].name);
        if (status != GB_OK)
            GB_TRY(record_failure(job, timers[i].name, status, &timing));
        timing.name = job->entrant->name;
        timing.optional = job->entrant->optional;
        GB_TRY(case_add_implementation(job->run, measured, timers[i].name, &timing));
    }
    return GB_OK;
}

static gb_status work_on_first_call(void *context, case_result *found) {
    trial *self = context;
    timing_job *job = &self->job;
    timing_result timing = timing_blank(TIMING_GPU_FIRST, STATUS_OK);
    GB_TRY(reset_arrays(job));
    double start = clock_seconds(), finished = 0;
    GB_TRY(entrant_open(job->entrant, job->gpu_index, &job->device));
    if (!gb_is_gpu(job->device)) { /* opening the CPU is our cost, not a script's */
        wait_for_idle_threads();
        start = clock_seconds();
    }
    GB_TRY(make_first_call(job, &finished));
    timing.seconds.value = finished - start;
    if (self->checks)
        GB_TRY(check_results(job, &timing));
    return case_put_timing(job->run, found, &timing);
}

static gb_status sample_first_call(void *context, size_t calls, sample *taken) {
    trial *self = context;
    case_result found = {0};
    double start = clock_seconds();
    (void)calls;
    GB_TRY(run_isolated(self->job.run, with_arrays, self, &found));
    const timing_result *one = case_timing(&found, TIMING_GPU_FIRST);
    *taken = (sample){one->seconds.value, clock_seconds() - start};
    if (self->checks) {
        *self->job.timing = *one;
        self->job.timing->samples = (series){0};
    }
    self->checks = false;
    return one->status == STATUS_OK ? GB_OK : GB_FAILED;
}

gb_status trial_time_first_call(const timing_job *job, double max_time, timing_result *timing) {
    trial self = {.job = *job, .checks = true, .work = work_on_first_call};
    *timing = timing_blank(TIMING_GPU_FIRST, STATUS_OK);
    self.job.timing = timing;
    progress_step(TIMING_GPU_FIRST);
    gb_status status = sampler_run((sample_source){sample_first_call, &self}, 1, max_time,
                                   job->planned->measure.repeats, job->run, timing);
    if (status != GB_OK && timing->status == STATUS_OK)
        GB_TRY(record_failure(job, TIMING_GPU_FIRST, status, timing));
    add_rates(job->planned->data.view.operations, job->planned->data.view.bytes, timing);
    timing->name = job->entrant->name;
    timing->optional = job->entrant->optional;
    return GB_OK;
}
