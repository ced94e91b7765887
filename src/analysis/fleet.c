#include "analysis/fleet.h"

#include "analysis/change.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const fleet_state_names[] = {"ok",      "alone",    "noisy",  "slow",
                                         "missing", "lost-gpu", "failed", "wrong"};

typedef struct {
    const results *runs;
    size_t count;
    fleet_member *members; /* `relative` holds a sum of logs until the end */
    results store;
    bool ***judged;  /* by run, case and timing */
    double *seconds; /* room for one value from each run */
} fleet;

/* One timing of one case, on the hardware and the input of the run that it was first found in. */
typedef struct {
    const results *run;
    const case_result *measured;
    const char *timing;
} contest;

/* An unknown matches anything, so that a node that has lost its card stays among its like. */
static bool agree(const char *a, const char *b) {
    return !a || !b || strcmp(a, b) == 0;
}

static bool takes_part(const contest *held, const results *run, const case_result *measured) {
    return agree(results_fact(held->run, "cpu"), results_fact(run, "cpu")) &&
           (!timing_uses_gpu(held->timing) ||
            agree(results_fact(held->run, "gpu"), results_fact(run, "gpu"))) &&
           (!measured || agree(held->measured->checksum, measured->checksum));
}

static void mark(fleet_member *member, fleet_state state, const contest *held, double relative) {
    if (member->worst.id &&
        (state < member->state || (state == member->state && !(relative > member->worst.relative))))
        return;
    member->state = state;
    member->worst.id = held->measured->id;
    member->worst.timing = held->timing;
    member->worst.relative = relative;
}

static void score(fleet_member *member, const contest *held, const timing_result *timing,
                  double median) {
    double limit = (1 + FLEET_SLOW_SHARE) * median, seconds = timing->seconds.value;
    fleet_state state = seconds <= limit                      ? FLEET_OK
                        : bounded_seconds(timing).low > limit ? FLEET_SLOW
                                                              : FLEET_NOISY;
    member->compared++;
    member->slow += state == FLEET_SLOW;
    member->relative += log(seconds / median);
    mark(member, state, held, seconds / median);
}

static void hold_contest(fleet *all, const contest *held) {
    size_t entrants = 0, finishers = 0;
    for (size_t run = 0; run < all->count; run++) {
        const case_result *measured = results_find_case(&all->runs[run], held->measured->id);
        if (!takes_part(held, &all->runs[run], measured))
            continue;
        entrants++;
        if (measured && case_timing(measured, held->timing)->status == STATUS_OK)
            all->seconds[finishers++] = case_timing(measured, held->timing)->seconds.value;
    }
    sort_doubles(all->seconds, finishers);
    double median = median_of_sorted(all->seconds, finishers).value;
    for (size_t run = 0; run < all->count; run++) {
        const case_result *measured = results_find_case(&all->runs[run], held->measured->id);
        if (!takes_part(held, &all->runs[run], measured))
            continue;
        timing_status status =
            measured ? case_timing(measured, held->timing)->status : STATUS_ABSENT;
        if (status == STATUS_OK) {
            const timing_result *timing = case_timing(measured, held->timing);
            bool *judged = &all->judged[run][measured - all->runs[run].cases]
                                       [timing - measured->timings.items];
            if (finishers > 1 && !*judged)
                score(&all->members[run], held, timing, median);
            *judged = true;
        } else if (status == STATUS_UNAVAILABLE) {
            mark(&all->members[run], FLEET_LOST_GPU, held, NAN);
        } else if (2 * finishers > entrants) {
            mark(&all->members[run], FLEET_MISSING, held, NAN);
        }
    }
}

static void examine(fleet *all, size_t run) {
    for (size_t i = 0; i < all->runs[run].case_count; i++)
        for (size_t j = 0; j < all->runs[run].cases[i].timings.count; j++) {
            const case_result *measured = &all->runs[run].cases[i];
            contest held = {&all->runs[run], measured, measured->timings.items[j].name};
            timing_status status = measured->timings.items[j].status;
            if (status == STATUS_OK && !all->judged[run][i][j])
                hold_contest(all, &held);
            if (status == STATUS_FAILED || status == STATUS_WRONG)
                mark(&all->members[run], status == STATUS_WRONG ? FLEET_WRONG : FLEET_FAILED, &held,
                     NAN);
        }
}

static gb_status prepare(fleet *all) {
    all->judged = results_allocate(&all->store, all->count, sizeof *all->judged);
    all->seconds = results_allocate(&all->store, all->count, sizeof *all->seconds);
    if (!all->judged || !all->seconds)
        return GB_NO_MEMORY;
    for (size_t run = 0; run < all->count; run++) {
        all->members[run] = (fleet_member){.run = run};
        all->judged[run] = results_allocate(&all->store, all->runs[run].case_count, sizeof(bool *));
        if (!all->judged[run])
            return GB_NO_MEMORY;
        for (size_t i = 0; i < all->runs[run].case_count; i++) {
            size_t count = all->runs[run].cases[i].timings.count;
            if (!(all->judged[run][i] = results_allocate(&all->store, count, sizeof(bool))))
                return GB_NO_MEMORY;
        }
    }
    return GB_OK;
}

static int tier_of(const fleet_member *member) {
    return fleet_is_ranked(member) ? FLEET_OK : (int)member->state;
}

static int compare_members(const void *left, const void *right) {
    const fleet_member *a = left, *b = right;
    if (tier_of(a) != tier_of(b))
        return tier_of(a) - tier_of(b);
    if (tier_of(a) == FLEET_OK && a->relative != b->relative)
        return a->relative < b->relative ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

gb_status fleet_rank(const results *runs, size_t count, fleet_member *members) {
    fleet all = {.runs = runs, .count = count, .members = members};
    gb_status status = prepare(&all);
    for (size_t run = 0; run < count && status == GB_OK; run++)
        examine(&all, run);
    results_free(&all.store);
    GB_TRY(status);
    for (fleet_member *member = members; member < members + count; member++) {
        member->relative =
            member->compared ? exp(member->relative / (double)member->compared) : NAN;
        if (!member->worst.id)
            member->state = FLEET_ALONE;
    }
    qsort(members, count, sizeof *members, compare_members);
    return GB_OK;
}
