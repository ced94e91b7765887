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
/* The most seconds of --plan-time that a count gets before it has won, and a brief share of those.
 */
static const double TRIAL_PLANNING = 10, BRIEF_PLANNING = 0.1;
/* Once fewer threads are this much slower, fewer still will not be faster; but one may be. */
static const double CLEARLY_SLOWER = 1.3;
/* One thread wins by having no overheads, which a call of so many seconds does not feel. */
static const double BEYOND_OVERHEADS = 0.1;
/* The winner's median, over the runner-up's trial, from which the runner-up is sampled too. */
static const double SECOND_CHANCE = 1.1;
/* From so many seconds a call, threads should change its time by more than that share. */
static const double WORTH_THREADING = 1e-3, NO_SCALING = 0.1;

typedef struct {
    int threads;
    double seconds, plan_time;
    bool plan_cut_short;
} candidate;

static gb_status prepare(bound_call *call, candidate *tried, double plan_time) {
    GB_TRY(array_set_restore(&call->job->host));
    gb_status status = call_set_up(call, tried->threads, plan_time);
    tried->plan_time = plan_time;
    tried->plan_cut_short =
        status == GB_NOT_CONVERGED || (call->job->entrant->code->set_up && plan_time == 0);
    return status == GB_NOT_CONVERGED ? GB_OK : status;
}

static gb_status try_candidate(bound_call *call, candidate *tried, double plan_time) {
    char step[64];
    snprintf(step, sizeof step, "cpu (%.24s), trying %d thread%s", call->job->entrant->name,
             tried->threads, tried->threads == 1 ? "" : "s");
    progress_step(step);
    wait_for_idle_threads();
    GB_TRY(prepare(call, tried, plan_time));
    warm_state warm;
    GB_TRY(sampler_warm_up(call_source(call), call->job->planned->measure.max_time, &warm));
    tried->seconds = warm.seconds;
    return GB_OK;
}

/* All cores, three quarters, a half, a quarter, then in steps of four, and one. Three
 * quarters win where a few cores are slow or shared, since the others wait for them. */
static int next_thread_count(int usable, const candidate *tried, const candidate *best) {
    if (tried->threads == 1)
        return 0;
    if (tried->threads > usable / 2)
        return tried->threads == usable ? usable * 3 / 4 : usable / 2;
    int next = tried->threads / (tried->threads > usable / 4 ? 2 : 4);
    if (tried->seconds > CLEARLY_SLOWER * best->seconds)
        return best->seconds < BEYOND_OVERHEADS ? 1 : 0;
    return next < 1 ? 1 : next;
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

/* A library, or a limit on the process, can hold the threads below those that were set. */
static gb_status note_real_threads(const timing_job *job, candidate *tried) {
    int asked = tried->threads, real = gb_threads_used(job->device);
    if (real >= asked)
        return GB_OK;
    tried->threads = real;
    if (real >= gb_usable_cores())
        return GB_OK;
    return audit_warn(
        job->run, ABOUT_CASE, "threads-capped",
        "%s ran on %d of the %d threads that it was given, so speedups over it may be "
        "up to %.2g times too high" GB_REMEDY
        "use a library that was built for that many threads, and raise any ulimit",
        job->entrant->name, real, asked, fmin(asked, gb_usable_cores()) / real);
}

/* Measuring a plan takes seconds, so the counts are first compared without. */
static gb_status find_best(bound_call *call, candidate *best, candidate *runner_up) {
    const timing_job *job = call->job;
    candidate tried[MAX_CANDIDATES] = {0};
    size_t count = 0;
    int usable = best->threads;
    double quickest = INFINITY;
    for (int threads = usable; threads && count < MAX_CANDIDATES; count++) {
        tried[count] = (candidate){.threads = threads};
        GB_TRY(try_candidate(call, &tried[count], 0));
        GB_TRY(note_real_threads(job, &tried[count]));
        if (count == 0)
            usable = tried->threads;
        if (!is_planned_briefly(usable, tried[count].threads))
            quickest = fmin(quickest, tried[count].seconds);
        threads = next_thread_count(usable, &tried[count], fastest(tried, count + 1));
    }
    double worthwhile = WORTH_PLANNING * quickest + QUICK_TO_PLAN;
    for (candidate *each = tried; each < tried + count; each++) {
        double share = is_planned_briefly(usable, each->threads) ? BRIEF_PLANNING : 1;
        if (each->plan_cut_short && each->seconds <= worthwhile)
            GB_TRY(try_candidate(call, each,
                                 share * fmin(job->planned->measure.plan_time, TRIAL_PLANNING)));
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

/* A library keeps the plans that it has measured, so setting up again takes no search. */
static gb_status take_up(bound_call *call, candidate *chosen) {
    if (call->is_set_up && call->call.threads == chosen->threads &&
        call->call.plan_seconds == chosen->plan_time)
        return GB_OK;
    return prepare(call, chosen, chosen->plan_time);
}

static gb_status sample_candidate(bound_call *call, candidate *chosen) {
    GB_TRY(take_up(call, chosen));
    call->job->timing->samples = (series){0};
    wait_for_idle_threads();
    GB_TRY(call_time(call));
    candidate real = *chosen;
    GB_TRY(note_real_threads(call->job, &real));
    call->job->timing->threads = real.threads;
    return GB_OK;
}

/* No run should end on a lesser plan while there is time to search on. */
static gb_status sample_fully_planned(bound_call *call, candidate *chosen) {
    if (chosen->plan_cut_short)
        chosen->plan_time = call->job->planned->measure.plan_time;
    return sample_candidate(call, chosen);
}

/* A trial is short, and cores that are shared can keep up for just that long. */
static gb_status give_second_chance(bound_call *call, candidate *chosen, candidate *runner_up) {
    timing_result *timing = call->job->timing, first = *timing;
    GB_TRY(sample_candidate(call, runner_up));
    if (timing->seconds.value < first.seconds.value) {
        bool can_plan_on = runner_up->plan_cut_short &&
                           runner_up->plan_time < call->job->planned->measure.plan_time;
        if (can_plan_on)
            GB_TRY(sample_fully_planned(call, runner_up));
        if (timing->seconds.value < first.seconds.value)
            return GB_OK;
    }
    *timing = first;
    GB_TRY(take_up(call, chosen));
    return call_once_poisoned(call); /* the check must see the winner's output */
}

/* A user's loop that was never threaded is the commonest reason for a flattering speedup. */
static gb_status audit_scaling(const timing_job *job) {
    const workload *kind = job->planned->spec.workload;
    double serial = figures_find(&job->timing->thread_trials, "1");
    double all = job->timing->thread_trials.count ? job->timing->thread_trials.items[0].value : NAN;
    size_t on_cpu = 0;
    for (size_t i = 0; i < kind->implementations.count; i++)
        on_cpu += workload_implementation(kind, i)->side == GB_ON_CPU;
    if (!kind->source || on_cpu > 1 || !workload_has_side(kind, GB_ON_GPU) ||
        !(serial > WORTH_THREADING && fabs(all / serial - 1) < NO_SCALING))
        return GB_OK;
    return audit_warn(job->run, ABOUT_RUN, "cpu-serial-code",
                      "%s is no faster on %d cores than on one, so its speedups may be up to that "
                      "many times too high" GB_REMEDY "thread it, as with #pragma omp parallel for",
                      job->entrant->name, gb_usable_cores());
}

static gb_status sample_best(bound_call *call, int threads) {
    const timing_job *job = call->job;
    candidate chosen = {.threads = threads ? threads : gb_usable_cores(),
                        .plan_time = job->planned->measure.plan_time};
    candidate runner_up = {.seconds = INFINITY};
    gb_keep_plans(job->device);
    if (threads == 0 && chosen.threads > 1)
        GB_TRY(find_best(call, &chosen, &runner_up));
    progress_step("cpu");
    GB_TRY(sample_fully_planned(call, &chosen));
    if (job->timing->seconds.value > SECOND_CHANCE * runner_up.seconds)
        GB_TRY(give_second_chance(call, &chosen, &runner_up));
    if (!job->entrant->code->routines)
        return audit_scaling(job);
    gb_routines routines = GB_BLAS_ROUTINES;
    GB_TRY(routines_named(job->entrant->code->routines, &routines));
    return library_audit(job->run, job->device, routines);
}

/* 0 threads stands for the best count. */
static gb_status time_on(const timing_job *job, int threads) {
    bound_call call = call_unplaced(job);
    return call_close(&call, sample_best(&call, threads));
}

gb_status time_cpu(const timing_job *job) {
    return time_on(job, (int)job->planned->measure.threads);
}

gb_status time_cpu_serial(const timing_job *job) {
    return time_on(job, 1);
}
