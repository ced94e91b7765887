/* Speedups are not monotonic: caches, thread counts and library kernels all switch with size. So
 * the search first climbs the whole range in doublings, then bisects wherever the verdict changes
 * or is close, the last change first. */
#include "analysis/crossover.h"

#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { RUNGS_PER_DOUBLING = 5 };
static const double CLIMBING_SHARE = 0.7; /* of the budget; the rest is for bisecting */
static const double CLOSE_CALL = 1.25;

const char *const crossover_outcome_names[] = {"unknown", "always", "never", "bracket", "window"};

/* Sizes with no prime factor above 7: an awkward length would measure itself, not the trend. */
static void build_ladder(crossover_search *search, size_t low, size_t high) {
    static const size_t eighths[RUNGS_PER_DOUBLING] = {8, 9, 10, 12, 14};
    *search = (crossover_search){.rungs = {{.size = low}}, .count = 1};
    for (size_t power = 1; power < high; power *= 2)
        for (int i = 0; i < RUNGS_PER_DOUBLING; i++) {
            size_t size = power * eighths[i] / 8;
            if (size > search->rungs[search->count - 1].size && size < high)
                search->rungs[search->count++].size = size;
        }
    if (high > low)
        search->rungs[search->count++].size = high;
}

static bool wins(const rung *step, int timing) {
    estimate speedup = step->speedups[timing];
    return (isnan(speedup.low) ? speedup.value : speedup.low) > 1;
}

static bool is_close(const rung *step, int timing) {
    return fabs(log(step->speedups[timing].value)) < log(CLOSE_CALL);
}

static gb_status measure(crossover_search *search, rung *step, const crossover_plan *plan) {
    GB_TRY(plan->probe(plan->context, step));
    step->measured = true;
    search->spent += step->cost;
    return GB_OK;
}

static gb_status climb(crossover_search *search, const crossover_plan *plan) {
    rung *top = &search->rungs[search->count - 1];
    double cheapest = INFINITY;
    for (rung *step = search->rungs;;) {
        gb_status status = measure(search, step, plan);
        if (status == GB_NO_MEMORY && step > search->rungs) {
            search->stopped_by = "memory";
            return GB_OK;
        }
        if (status != GB_OK || step == top)
            return status;
        /* What the cheapest size costs is sampling time, which does not grow. */
        cheapest = fmin(cheapest, step->cost);
        double next_cost = 2 * cheapest + plan->doubling_cost * (step->cost - cheapest);
        if (search->spent + next_cost > CLIMBING_SHARE * plan->budget) {
            search->stopped_by = "the time budget";
            return GB_OK;
        }
        for (size_t doubled = 2 * step->size; step < top && step->size < doubled;)
            step++;
    }
}

/* The middle of the gap that matters most, and the measured rung above it; NULL when none is left.
 */
static rung *next_to_refine(crossover_search *search, const rung **above) {
    rung *chosen = NULL, *lower = NULL;
    int urgency = 1;
    for (rung *upper = search->rungs; upper < search->rungs + search->count; upper++) {
        if (!upper->measured)
            continue;
        for (int timing = 0; lower && upper - lower > 1 && timing < SEARCHED_TIMINGS; timing++) {
            bool changes = wins(lower, timing) != wins(upper, timing) &&
                           !isnan(lower->speedups[timing].value + upper->speedups[timing].value);
            int gap_urgency = changes ? 2 : is_close(lower, timing) || is_close(upper, timing);
            if (changes && crossover_find(search, timing).lasting_win == upper)
                gap_urgency = 3;
            if (gap_urgency >= urgency) {
                urgency = gap_urgency;
                chosen = lower + (upper - lower) / 2;
                *above = upper;
            }
        }
        lower = upper;
    }
    return chosen;
}

gb_status crossover_run(crossover_search *search, const crossover_plan *plan) {
    build_ladder(search, plan->low, plan->high);
    GB_TRY(climb(search, plan));
    const rung *above = NULL;
    for (rung *step; (step = next_to_refine(search, &above));) {
        if (search->spent + above->cost > plan->budget) {
            search->stopped_by = "the time budget";
            break;
        }
        GB_TRY(measure(search, step, plan));
    }
    return GB_OK;
}

crossover_finding crossover_find(const crossover_search *search, int timing) {
    crossover_finding found = {0};
    for (const rung *step = search->rungs; step < search->rungs + search->count; step++) {
        if (!step->measured || isnan(step->speedups[timing].value))
            continue;
        found.smallest = found.smallest ? found.smallest : step;
        found.largest = step;
        if (!found.best || step->speedups[timing].value > found.best->speedups[timing].value)
            found.best = step;
        if (wins(step, timing)) {
            found.first_win = found.first_win ? found.first_win : step;
            found.lasting_win = found.lasting_win ? found.lasting_win : step;
        } else {
            found.last_loss = step;
            found.lasting_win = NULL;
        }
    }
    found.outcome = !found.largest      ? CROSSOVER_UNKNOWN
                    : !found.last_loss  ? CROSSOVER_ALWAYS
                    : !found.first_win  ? CROSSOVER_NEVER
                    : found.lasting_win ? CROSSOVER_BRACKET
                                        : CROSSOVER_WINDOW;
    return found;
}

static int describe(const crossover_finding *found, int timing, char *text, size_t size) {
    if (!found->largest)
        return snprintf(text, size, "no size gave a speedup to judge by.");
    size_t smallest = found->smallest->size, largest = found->largest->size;
    double best = found->best->speedups[timing].value,
           last = found->largest->speedups[timing].value;
    if (!found->last_loss)
        return snprintf(text, size,
                        "the GPU wins at every size tried, from %zu to %zu (%.3g\u00d7 there).",
                        smallest, largest, last);
    if (!found->first_win)
        return snprintf(text, size,
                        "the GPU never wins from %zu to %zu; its best is %.2g\u00d7, at %zu.",
                        smallest, largest, best, found->best->size);
    if (!found->lasting_win)
        return snprintf(text, size,
                        "the GPU wins at some sizes from %zu on (%.3g\u00d7 at %zu), but not at "
                        "%zu, the largest tried.",
                        found->first_win->size, best, found->best->size, largest);
    int used = snprintf(text, size,
                        "the GPU starts to win between %zu and %zu, and then wins at every size "
                        "tried, up to %zu (%.3g\u00d7 there).",
                        found->last_loss->size, found->lasting_win->size, largest, last);
    if (found->first_win != found->lasting_win && (size_t)used < size)
        used +=
            snprintf(text + used, size - (size_t)used,
                     " Below that it wins only in places, first at %zu.", found->first_win->size);
    return used;
}

void crossover_summarise(const crossover_search *search, const crossover_finding *found, int timing,
                         char *text, size_t size) {
    size_t used = (size_t)describe(found, timing, text, size);
    if (search->stopped_by && used < size)
        snprintf(text + used, size - used, " The search was cut short by %s.", search->stopped_by);
}
