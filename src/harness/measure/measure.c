#include "harness/measure/measure.h"

#include "base/progress.h"
#include "base/status.h"
#include "harness/measure/timing.h"
#include "harness/plan/case_data.h"
#include "harness/plan/sizes.h"

#include <inttypes.h>
#include <math.h>

/* In the order of known_timings. */
static gb_status (*const timers[KNOWN_TIMINGS])(const timing_job *job) = {
    time_cpu,        time_cpu_serial,   time_gpu,      time_gpu_plain,
    time_gpu_pinned, time_gpu_resident, time_gpu_first};

static gb_status give_no_time(results *run, timing_result *timing, timing_status status,
                              const char *reason) {
    *timing = timing_blank(timing->name, status);
    return results_text(run, &timing->reason, "%s", reason);
}

/* Only cpu and gpu promise to cope with any size; the others need room for all of it at once. */
static timing_status status_after(const char *kind, gb_status failure) {
    bool needs_room = timing_uses_gpu(kind) && !timing_is(kind, TIMING_GPU);
    return failure == GB_UNSUPPORTED || (failure == GB_NO_MEMORY && needs_room) ? STATUS_SKIPPED
                                                                                : STATUS_FAILED;
}

static gb_status record_check(results *run, const problem *loaded, const check_outcome *checked,
                              timing_result *timing) {
    if (!checked->passed) /* the time of a wrong answer must not be mistaken for a result */
        GB_TRY(give_no_time(run, timing, STATUS_WRONG, checked->reason));
    timing->error = checked->error;
    timing->tolerance = checked->tolerance;
    timing->gflops = loaded->flops > 0 ? 1e-9 * loaded->flops / timing->seconds.value : NAN;
    timing->gbytes_per_second =
        loaded->bytes > 0 ? 1e-9 * loaded->bytes / timing->seconds.value : NAN;
    if (checked->solver[0])
        GB_TRY(results_text(run, &timing->solver, "%s", checked->solver));
    for (size_t i = 0; i < checked->quality_count; i++)
        GB_TRY(figures_add(run, &timing->quality, checked->quality[i].name,
                           checked->quality[i].value));
    return GB_OK;
}

static gb_status take_timing(test_bench *bench, planned_case *planned, const char *kind,
                             timing_result *timing) {
    results *run = bench->audit.run;
    timing_job job = {planned, bench->cpu, bench->gpu, bench->gpu_index, run, timing};
    check_outcome checked = {0};
    *timing = timing_blank(kind, STATUS_OK);
    progress_step(kind);
    poison_outputs(&planned->loaded); /* also maps their pages before any call is timed */
    wait_for_idle_threads();
    GB_TRY(audit_before_timing(&bench->audit, kind));
    gb_status status = timers[timing_rank(kind)](&job);
    if (status == GB_OK) {
        GB_TRY(audit_after_timing(&bench->audit, kind));
        progress_step("checking");
        wait_for_idle_threads();
        planned->loaded.device = timing_uses_gpu(kind) ? bench->gpu : bench->cpu;
        status = planned->spec.workload->check(&planned->loaded, &checked);
    }
    return status == GB_OK ? record_check(run, &planned->loaded, &checked, timing)
                           : give_no_time(run, timing, status_after(kind, status), gb_last_error());
}

static gb_status describe_case(results *run, const planned_case *planned, case_result *measured) {
    const case_spec *spec = &planned->spec;
    char size[SIZE_TEXT];
    size_format(&spec->size, size);
    *measured = (case_result){.workload = spec->workload->name,
                              .precision = precision_names[spec->precision]};
    GB_TRY(results_text(run, &measured->id, "%s", planned->id));
    GB_TRY(results_text(run, &measured->size, "%s", size));
    if (planned->parameters)
        GB_TRY(results_text(run, &measured->parameters, "%s", planned->parameters));
    return spec->input_count ? GB_OK : results_text(run, &measured->seed, "%" PRIu64, spec->seed);
}

static gb_status load_and_time(test_bench *bench, planned_case *planned, case_result *measured) {
    results *run = bench->audit.run;
    const char *load_failure = NULL;
    GB_TRY(describe_case(run, planned, measured));
    if (case_load(planned, bench->data_folder, bench->cpu) != GB_OK)
        GB_TRY(results_text(run, &load_failure, "%s", gb_last_error()));
    else
        GB_TRY(results_text(run, &measured->checksum, "%016" PRIx64, planned->loaded.checksum));
    for (const char *const *each = timing_names; *each; each++) {
        const char *kind = *each;
        timing_result taken = timing_blank(kind, STATUS_ABSENT), *timing = &taken;
        if (!(planned->measure.timings & timing_bit(kind)))
            continue;
        if (load_failure)
            GB_TRY(give_no_time(run, timing, STATUS_FAILED, load_failure));
        else if (timing_uses_gpu(kind) && !bench->gpu)
            GB_TRY(
                give_no_time(run, timing, STATUS_UNAVAILABLE, results_fact(run, "no_gpu_reason")));
        else
            GB_TRY(take_timing(bench, planned, kind, timing));
        GB_TRY(case_put_timing(run, measured, timing));
    }
    case_compute_speedups(measured);
    audited_case asked = {planned->measure.threads, planned->spec.precision,
                          planned->loaded.near_peak};
    return audit_case(&bench->audit, &asked, measured);
}

gb_status measure_case(test_bench *bench, planned_case *planned, case_result *measured) {
    gb_status status = load_and_time(bench, planned, measured);
    problem_release(planned->spec.workload, &planned->loaded);
    if (bench->gpu) /* a card that cannot do this is broken, which its next timing will record */
        (void)gb_trim(bench->gpu);
    return status == GB_OK ? gb_trim(bench->cpu) : status;
}
