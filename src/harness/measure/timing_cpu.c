/* cpu and cpu-serial: finding the best thread count, with plans made beforehand. */
#include "base/progress.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "harness/measure/timing.h"
#include "machine/audit.h"
#include "machine/libraries.h"

#include <math.h>

enum { MAX_CANDIDATES = 16 };
/* How far behind a count can be with an estimated plan, and still be worth a measured one. */
static const double WORTH_PLANNING = 1.6;
/* A call of this many seconds is small enough to plan in any case. */
static const double QUICK_TO_PLAN = 30e-6;
static const double BRIEF_PLANNING = 0.1; /* of --plan-time */
/* Once fewer threads are this much slower, fewer still will not be faster; but one may be. */
static const double CLEARLY_SLOWER = 1.3;
/* The winner's median, over the runner-up's trial, from which the runner-up is sampled too. */
static const double SECOND_CHANCE = 1.1;

typedef struct {
    int threads;
    double seconds, plan_time;
    bool plan_cut_short;
} candidate;

static gb_status prepare(const timing_job *job, candidate *tried, double plan_time) {
    const workload *kind = job->planned->spec.workload;
    GB_TRY(gb_set_threads(job->cpu, tried->threads));
    gb_status status =
        kind->plan ? kind->plan(job->cpu, job->planned->loaded.shape, plan_time) : GB_OK;
    tried->plan_time = plan_time;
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

/* All cores, three quarters, a half, a quarter, then in steps of four, and one in any case. Three
 * quarters win where a few cores are slow or shared, since the others wait for them. */
static int next_thread_count(int usable, const candidate *tried, const candidate *best) {
    if (tried->threads == 1)
        return 0;
    if (tried->threads > usable / 2)
        return tried->threads == usable ? usable * 3 / 4 : usable / 2;
    int next = tried->threads / (tried->threads > usable / 4 ? 2 : 4);
    return next < 1 || tried->seconds > CLEARLY_SLOWER * best->seconds ? 1 : next;
}

static const candidate *fastest(const candidate *tried, size_t count) {
    const candidate *best = tried;
    for (size_t i = 1; i < count; i++)
        best = tried[i].seconds < best->seconds ? &tried[i] : best;
    return best;
}

/* Three quarters of a power of two divide no length evenly, and FFTW then searches six times as
 * long. So that count gets only a brief search, and the others need not come close to it. */
static bool is_planned_briefly(int usable, int threads) {
    return threads > usable / 2 && threads < usable && (threads & (threads - 1)) != 0;
}

/* Measuring a plan takes seconds, so the counts are first compared without. */
static gb_status find_best(const timing_job *job, candidate *best, candidate *runner_up) {
    candidate tried[MAX_CANDIDATES] = {0};
    size_t count = 0;
    int usable = best->threads;
    double quickest = INFINITY;
    for (int threads = usable; threads && count < MAX_CANDIDATES; count++) {
        tried[count] = (candidate){.threads = threads};
        GB_TRY(try_candidate(job, &tried[count], 0));
        if (!is_planned_briefly(usable, threads))
            quickest = fmin(quickest, tried[count].seconds);
        threads = next_thread_count(usable, &tried[count], fastest(tried, count + 1));
    }
    double worthwhile = WORTH_PLANNING * quickest + QUICK_TO_PLAN;
    for (candidate *each = tried; each < tried + count; each++) {
        double share = is_planned_briefly(usable, each->threads) ? BRIEF_PLANNING : 1;
        if (each->plan_cut_short && each->seconds <= worthwhile)
            GB_TRY(try_candidate(job, each, share * job->planned->measure.plan_time));
        char name[16];
        snprintf(name, sizeof name, "%d", each->threads);
        GB_TRY(figures_add(job->run, &job->timing->thread_trials, name, each->seconds));
    }
    const candidate *winner = fastest(tried, count);
    *best = *winner;
    for (const candidate *each = tried; each < tried + count; each++)
        if (each != winner && each->seconds <= worthwhile && each->seconds < runner_up->seconds)
            *runner_up = *each;
    return GB_OK;
}

static gb_status sample_candidate(const timing_job *job, const candidate *chosen) {
    GB_TRY(gb_set_threads(job->cpu, chosen->threads)); /* the device has kept its plan */
    job->timing->threads = chosen->threads;
    job->timing->samples = (series){0};
    wait_for_idle_threads();
    return time_in_place(job, job->cpu);
}

/* A trial is short, and cores that are shared can keep up for just that long. */
static gb_status give_second_chance(const timing_job *job, candidate *chosen,
                                    const candidate *runner_up) {
    timing_result first = *job->timing;
    GB_TRY(sample_candidate(job, runner_up));
    if (job->timing->seconds.value < first.seconds.value) {
        *chosen = *runner_up;
        return GB_OK;
    }
    *job->timing = first;
    GB_TRY(gb_set_threads(job->cpu, chosen->threads));
    poison_outputs(&job->planned->loaded); /* the check must see the winner's output */
    bound_call call = bind_call(job->planned, job->cpu);
    return call.kind->run(call.device, call.where, call.shape, call.arrays);
}

/* 0 threads stands for the best count. */
static gb_status time_on(const timing_job *job, int threads) {
    candidate chosen = {.threads = threads ? threads : gb_usable_cores()};
    candidate runner_up = {.seconds = INFINITY};
    gb_keep_plans(job->cpu);
    if (threads == 0 && chosen.threads > 1)
        GB_TRY(find_best(job, &chosen, &runner_up));
    else
        GB_TRY(prepare(job, &chosen, job->planned->measure.plan_time));
    progress_step("cpu");
    GB_TRY(sample_candidate(job, &chosen));
    if (job->timing->seconds.value > SECOND_CHANCE * runner_up.seconds)
        GB_TRY(give_second_chance(job, &chosen, &runner_up));
    job->timing->threads = gb_threads_used(job->cpu);
    gb_routines routines = GB_BLAS_ROUTINES;
    if (!job->planned->spec.workload->routines)
        return GB_OK;
    GB_TRY(routines_named(job->planned->spec.workload->routines, &routines));
    return library_audit(job->run, job->cpu, routines);
}

gb_status time_cpu(const timing_job *job) {
    return time_on(job, (int)job->planned->measure.threads);
}

gb_status time_cpu_serial(const timing_job *job) {
    return time_on(job, 1);
}
