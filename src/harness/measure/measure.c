#include "harness/measure/measure.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "compute/device/diagnosis.h"
#include "harness/isolate.h"
#include "harness/measure/peaks.h"
#include "harness/measure/trial.h"
#include "harness/plan/case_data.h"
#include "machine/machine.h"

#include <inttypes.h>
#include <math.h>

/* Bytes a second. Large files lengthen the time that a generator and `load` may take. */
static const double SLOWEST_DISK = 1e6;

typedef struct {
    test_bench *bench;
    planned_case *planned;
    results *run;
    case_result *measured;
    reference_outputs expected;
    const char *reference_failure;
    estimate cpu_first_call;
} case_job;

static gb_status look_at_card(void *context, case_result *unused) {
    test_bench *bench = context;
    gb_device *gpu = NULL;
    (void)unused;
    gb_status status = machine_open_gpu(bench->audit.run, bench->gpu_index, &gpu);
    if (status == GB_OK)
        status = audit_start(&bench->audit, bench->audit.run);
    gb_close(gpu);
    return status;
}

gb_status bench_open(test_bench *bench, results *run, bool wants_gpu) {
    GB_TRY(audit_start(&bench->audit, run));
    if (wants_gpu && run_isolated(run, look_at_card, bench, NULL) != GB_OK)
        GB_TRY(results_set_fact(run, "no_gpu_reason", gb_last_error(), false));
    bench->has_gpu = wants_gpu && !results_fact(run, "no_gpu_reason");
    return GB_OK;
}

static unsigned timings_on(const planned_case *planned, gb_side side) {
    return planned->measure.timings & (side == GB_ON_GPU ? gpu_timing_bits() : ~gpu_timing_bits());
}

/* For all implementations, or else for the one that is named. */
static gb_status give_up(const case_job *self, unsigned timings, const char *implementation,
                         timing_status status, const char *reason) {
    for (const char *const *name = timing_names; *name; name++) {
        timing_result timing = {.name = implementation ? implementation : *name};
        if (!(timings & timing_bit(*name)))
            continue;
        GB_TRY(timing_give_up(self->run, &timing, status, reason));
        GB_TRY(implementation ? case_add_implementation(self->run, self->measured, *name, &timing)
                              : case_put_timing(self->run, self->measured, &timing));
    }
    return GB_OK;
}

static timing_job job_for(const case_job *self, const entrant *timed) {
    return (timing_job){.planned = self->planned,
                        .entrant = timed,
                        .expected = &self->expected,
                        .gpu_index = self->bench->gpu_index,
                        .run = self->run};
}

static gb_status run_reference(case_job *self) {
    const workload *kind = self->planned->spec.workload;
    const gb_implementation *code = workload_reference(kind);
    if (!code)
        return GB_OK;
    if (code->side == GB_ON_GPU && !self->bench->has_gpu)
        return kind->view.check ? GB_OK
                                : audit_warn(self->run, ABOUT_CASE, "unchecked",
                                             "%s's reference runs on the GPU, so without one its "
                                             "results are not checked" GB_REMEDY
                                             "make a CPU implementation the reference",
                                             kind->view.name);
    self->expected =
        (reference_outputs){&self->planned->data.view, code->name, kind->view.tolerance, NULL, 0};
    GB_TRY(reference_allocate(&self->expected));
    timing_job job = job_for(self, &(entrant){.name = code->name, .code = code});
    if (trial_run_as_reference(&job) == GB_OK)
        return reference_protect(&self->expected);
    const char *cause = NULL;
    unsigned timings = timings_on(self->planned, code->side);
    GB_TRY(results_text(self->run, &cause, "%s", gb_last_error()));
    GB_TRY(results_text(self->run, &self->reference_failure,
                        "it could not be checked, since the reference '%s' failed", code->name));
    timings = timings ? timings : timing_bit(code->side == GB_ON_GPU ? TIMING_GPU : TIMING_CPU);
    return give_up(self, timings, code->name, STATUS_FAILED, cause);
}

/* The fastest that passed, for gpu-first to be set against. */
static gb_status time_cpu_first_calls(case_job *self, arena *owner) {
    pointer_list entrants;
    GB_TRY(entrants_list(self->planned, GB_ON_CPU, owner, &entrants));
    for (size_t i = 0; i < entrants.count; i++) {
        timing_job job = job_for(self, entrants.items[i]);
        timing_result first;
        GB_TRY(trial_time_first_call(&job, self->planned->measure.max_time / 2, &first));
        if (first.status == STATUS_OK && !(self->cpu_first_call.value < first.seconds.value))
            self->cpu_first_call = first.seconds;
        if (first.status >= STATUS_FAILED &&
            timings_get(&case_timing(self->measured, TIMING_CPU)->implementations, first.name)
                    ->status < STATUS_FAILED)
            GB_TRY(case_add_implementation(self->run, self->measured, TIMING_CPU, &first));
    }
    return GB_OK;
}

static gb_status time_entrant(case_job *self, const entrant *timed, unsigned timings) {
    timing_job job = job_for(self, timed);
    if (self->reference_failure)
        return timed->code == workload_reference(self->planned->spec.workload)
                   ? GB_OK
                   : give_up(self, timings, timed->name, STATUS_SKIPPED, self->reference_failure);
    double *limit = &self->planned->measure.time_limit, asked = *limit;
    *limit =
        entrant_time_limit(timed, asked, case_timing(self->measured, TIMING_CPU)->seconds.value);
    gb_status status = trial_take_timings(&job, &self->bench->audit, timings, self->measured);
    *limit = asked;
    GB_TRY(status);
    if (timings & timing_bit(TIMING_GPU_FIRST)) {
        timing_result first;
        GB_TRY(trial_time_first_call(&job, self->planned->measure.max_time, &first));
        first.cpu_seconds = first.status == STATUS_OK ? self->cpu_first_call : estimate_unknown();
        GB_TRY(case_add_implementation(self->run, self->measured, TIMING_GPU_FIRST, &first));
    }
    if (timed->code->side == GB_ON_GPU)
        self->bench->audit.gpu_idle_since = clock_seconds();
    return GB_OK;
}

static gb_status time_side(case_job *self, gb_side side) {
    arena *owner = &self->planned->data.build.owned;
    unsigned timings = timings_on(self->planned, side);
    pointer_list entrants;
    if (timings == 0)
        return GB_OK;
    GB_TRY(entrants_list(self->planned, side, owner, &entrants));
    if (entrants.count == 0)
        return give_up(self, timings, NULL, STATUS_UNAVAILABLE,
                       side == GB_ON_GPU ? "the workload has no GPU implementation"
                                         : "the workload has no CPU implementation");
    if (side == GB_ON_GPU && !self->bench->has_gpu)
        return give_up(self, timings, NULL, STATUS_UNAVAILABLE,
                       results_fact(self->run, "no_gpu_reason"));
    if ((timings & timing_bit(TIMING_GPU_FIRST)) && !self->reference_failure)
        GB_TRY(time_cpu_first_calls(self, owner));
    for (size_t i = 0; i < entrants.count; i++)
        GB_TRY(time_entrant(self, entrants.items[i], timings));
    return GB_OK;
}

static gb_status load_generated(const case_job *self) {
    planned_case *planned = self->planned;
    pointer_list paths;
    double limit = planned->measure.time_limit;
    for (size_t i = 0; limit > 0 && i < planned->data.files.count; i++)
        limit += ((const gb_file *)planned->data.files.items[i])->expected_bytes / SLOWEST_DISK;
    isolate_limit_time(limit);
    GB_TRY(case_generate(planned, self->bench->data_folder, &paths));
    progress_step("reading data");
    GB_TRY(problem_load(&planned->data, (const char *const *)paths.items, paths.count));
    isolate_limit_time(0);
    return GB_OK;
}

static gb_status time_loaded(case_job *self) {
    const planned_case *planned = self->planned;
    GB_TRY(
        results_text(self->run, &self->measured->checksum, "%016" PRIx64, planned->data.checksum));
    GB_TRY(run_reference(self));
    GB_TRY(time_side(self, GB_ON_CPU));
    if (timings_on(planned, GB_ON_CPU))
        GB_TRY(entrants_advise(planned, self->run));
    GB_TRY(time_side(self, GB_ON_GPU));
    if (!self->bench->omits_peaks)
        peaks_add_shares(self->run, self->bench->gpu_index, &planned->data.view, self->measured);
    audited_case asked = {planned->measure.threads, planned->spec.precision,
                          planned->data.view.near_peak};
    return audit_case(&self->bench->audit, &asked, self->measured);
}

/* In the case's process. */
static gb_status load_and_time(void *context, case_result *found) {
    case_job *self = context;
    *found = *self->measured;
    self->measured = found;
    GB_TRY(self->planned->data.is_loaded ? GB_OK : load_generated(self));
    gb_status status = time_loaded(self);
    reference_free(&self->expected);
    return status;
}

static gb_status describe_case(results *run, const planned_case *planned, case_result *measured) {
    const case_spec *spec = &planned->spec;
    char size[SIZE_TEXT];
    size_format(&planned->data.size, size);
    *measured = (case_result){.precision = precision_names[spec->precision]};
    GB_TRY(results_text(run, &measured->workload, "%s", spec->workload->view.name));
    GB_TRY(results_text(run, &measured->id, "%s", planned->id));
    GB_TRY(results_text(run, &measured->size, "%s", size));
    if (planned->parameters)
        GB_TRY(results_text(run, &measured->parameters, "%s", planned->parameters));
    if (spec->input_count == 0)
        GB_TRY(results_text(run, &measured->seed, "%" PRIu64, spec->seed));
    interrupt_hold();
    gb_status status = results_describe_workload(run, &spec->workload->described);
    interrupt_release();
    return status;
}

static gb_status measure_isolated(case_job *self) {
    auditor *audit = &self->bench->audit;
    GB_TRY(describe_case(self->run, self->planned, self->measured));
    progress_step("starting");
    /* Timings that are each too short to judge the machine's load by may add up to enough. */
    GB_TRY(audit_before_timing(audit, TIMING_CPU));
    if (run_isolated(self->run, load_and_time, self, self->measured) != GB_OK) {
        const char *reason = NULL;
        GB_TRY(results_text(self->run, &reason, "%s", gb_last_error()));
        return give_up(self, self->planned->measure.timings, NULL, STATUS_FAILED, reason);
    }
    if (timings_on(self->planned, GB_ON_GPU))
        audit->gpu_idle_since = clock_seconds();
    return audit_after_timing(audit, TIMING_CPU);
}

gb_status measure_case(test_bench *bench, planned_case *planned, case_result *measured) {
    case_job job = {.bench = bench,
                    .planned = planned,
                    .run = bench->audit.run,
                    .measured = measured,
                    .cpu_first_call = estimate_unknown()};
    gb_status status = measure_isolated(&job);
    problem_release(&planned->data);
    return status;
}
