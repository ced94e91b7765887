/* cpu and cpu-serial: finding the best thread count, with plans made beforehand. */
#include "compute/diagnosis.h"
#include "compute/status.h"
#include "harness/audit.h"
#include "harness/cpu_libraries.h"
#include "harness/progress.h"
#include "harness/timing.h"

#include <math.h>

enum { MAX_CANDIDATES = 16 };
/* How far behind a count can be with an estimated plan, and still be worth a measured one. */
static const double WORTH_PLANNING = 1.6;
/* A call of this many seconds is small enough to plan in any case. */
static const double QUICK_TO_PLAN = 30e-6;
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

static const candidate *fastest(const candidate *tried, size_t count) {
    const candidate *best = tried;
    for (size_t i = 1; i < count; i++)
        best = tried[i].seconds < best->seconds ? &tried[i] : best;
    return best;
}

/* Measuring a plan takes seconds, so the counts are first compared without. */
static gb_status find_best(const timing_job *job, candidate *best) {
    candidate tried[MAX_CANDIDATES] = {0};
    size_t count = 0;
    for (int usable = best->threads, threads = usable; threads && count < MAX_CANDIDATES; count++) {
        tried[count] = (candidate){.threads = threads};
        GB_TRY(try_candidate(job, &tried[count], 0));
        threads = next_thread_count(usable, &tried[count], fastest(tried, count + 1));
    }
    double worthwhile = WORTH_PLANNING * fastest(tried, count)->seconds + QUICK_TO_PLAN;
    for (candidate *each = tried; each < tried + count; each++) {
        if (each->plan_cut_short && each->seconds <= worthwhile)
            GB_TRY(try_candidate(job, each, job->planned->measure.plan_time));
        char name[16];
        snprintf(name, sizeof name, "%d", each->threads);
        GB_TRY(figures_add(job->run, &job->timing->thread_trials, name, each->seconds));
    }
    *best = *fastest(tried, count);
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
