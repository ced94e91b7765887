/* cpu and cpu-serial: finding the best thread count, with plans made beforehand. */
#include "compute/diagnosis.h"
#include "compute/status.h"
#include "harness/audit.h"
#include "harness/cpu_libraries.h"
#include "harness/progress.h"
#include "harness/timing.h"

#include <math.h>

/* How far behind a plan that was only estimated can be, and still win once it is measured. */
static const double PLANNING_GAIN = 2.5;
/* Once fewer threads are this much slower, fewer still will not be faster; but one may be. */
static const double CLEARLY_SLOWER = 1.3;

typedef struct {
    int threads;
    double seconds;
    bool plan_cut_short;
} candidate;

static gb_status prepare(const timing_job *job, candidate *tried, double plan_time) {
    const workload *kind = job->planned->spec.workload;
    GB_TRY(gb_set_threads(job->cpu, tried->threads));
    gb_status status =
        kind->plan ? kind->plan(job->cpu, job->planned->loaded.shape, plan_time) : GB_OK;
    tried->plan_cut_short = status == GB_NOT_CONVERGED || (kind->plan && plan_time == 0);
    return status == GB_NOT_CONVERGED ? GB_OK : status;
}

static gb_status try_candidate(const timing_job *job, candidate *tried, double plan_time) {
    char step[64];
    snprintf(step, sizeof step, "cpu, trying %d thread%s", tried->threads,
             tried->threads == 1 ? "" : "s");
    progress_step(step);
    wait_for_idle_threads();
    GB_TRY(prepare(job, tried, plan_time));
    bound_call call = bind_call(job->planned, job->cpu);
    warm_state warm;
    GB_TRY(sampler_warm_up(call_source(&call), job->planned->measure.max_time, &warm));
    tried->seconds = warm.seconds;
    return GB_OK;
}

/* All cores, a half, a quarter, then in steps of four, and one in any case. */
static int next_thread_count(int usable, const candidate *tried, const candidate *best) {
    if (tried->threads == 1)
        return 0;
    int next = tried->threads / (tried->threads > usable / 4 ? 2 : 4);
    return next < 1 || tried->seconds > CLEARLY_SLOWER * best->seconds ? 1 : next;
}

static gb_status find_best(const timing_job *job, candidate *best) {
    double plan_time = job->planned->measure.plan_time;
    int usable = best->threads;
    for (candidate tried = *best; tried.threads;
         tried.threads = next_thread_count(usable, &tried, best)) {
        bool first = tried.threads == usable;
        GB_TRY(try_candidate(job, &tried, first ? plan_time : plan_time / 10));
        if (!first && tried.plan_cut_short && tried.seconds < PLANNING_GAIN * best->seconds)
            GB_TRY(try_candidate(job, &tried, plan_time));
        char name[16];
        snprintf(name, sizeof name, "%d", tried.threads);
        GB_TRY(figures_add(job->run, &job->timing->thread_trials, name, tried.seconds));
        if (first || tried.seconds < best->seconds)
            *best = tried;
    }
    return GB_OK;
}

static gb_status audit_planning(const timing_job *job, const candidate *chosen) {
    if (job->planned->spec.workload->library != USES_FFTW)
        return GB_OK;
    if (wisdom_save(gb_device_name(job->cpu)) != GB_OK)
        GB_TRY(audit_warn(job->run, ABOUT_RUN, "fftw-wisdom",
                          "FFTW's plans could not be kept (%s), so the next run plans again; "
                          "speedups are not affected",
                          gb_last_error()));
    if (!chosen->plan_cut_short)
        return GB_OK;
    return audit_warn(job->run, ABOUT_CASE, "fftw-planning",
                      "FFTW's planning of %s was cut short at %g s, so its speedups may be up to "
                      "twice too high" GB_REMEDY "raise --plan-time",
                      job->planned->id, job->planned->measure.plan_time);
}

/* 0 threads stands for the best count. */
static gb_status time_on(const timing_job *job, int threads) {
    candidate chosen = {.threads = threads ? threads : gb_usable_cores()};
    if (job->planned->spec.workload->library == USES_FFTW)
        wisdom_load(gb_device_name(job->cpu));
    if (threads == 0 && chosen.threads > 1)
        GB_TRY(find_best(job, &chosen));
    else
        GB_TRY(prepare(job, &chosen, job->planned->measure.plan_time));
    GB_TRY(audit_planning(job, &chosen));
    progress_step("cpu");
    GB_TRY(gb_set_threads(job->cpu, chosen.threads)); /* the device has kept its plan */
    job->timing->threads = chosen.threads;
    wait_for_idle_threads();
    return time_in_place(job, job->cpu);
}

gb_status time_cpu(const timing_job *job) {
    return time_on(job, (int)job->planned->measure.threads);
}

gb_status time_cpu_serial(const timing_job *job) {
    return time_on(job, 1);
}
