#include "harness/measure/rounds.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "base/invocation.h"
#include "base/process.h"
#include "base/status.h"
#include "machine/audit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A timing that has implementations is derived from them, so it is they that have rounds. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments
#define EACH_ENTRANT(measured, timing, each)                                                       \
    for (timing_result *timing = (measured)->timings.items;                                        \
         timing && timing < (measured)->timings.items + (measured)->timings.count; timing++)       \
        for (timing_result *each = timing_entrants(timing).items;                                  \
             each < timing_entrants(timing).items + timing_entrants(timing).count; each++)
// NOLINTEND(bugprone-macro-parentheses)

gb_status rounds_begin(results *run, case_result *measured) {
    EACH_ENTRANT(measured, timing, each) {
        if (each->status == STATUS_OK && each->rounds.count == 0)
            GB_TRY(series_append(run, &each->rounds, &each->seconds.value, 1));
    }
    case_derive(measured);
    return GB_OK;
}

size_t rounds_done(const case_result *measured, size_t wanted) {
    EACH_ENTRANT(measured, timing, each) {
        if (each->status == STATUS_OK)
            wanted = gb_min(wanted, each->rounds.count);
    }
    return wanted;
}

gb_status rounds_run_one(results *round) {
    char *const *typed = invocation_words();
    size_t count = 0;
    while (typed[count])
        count++;
    const char **words = results_allocate(round, count + 2, sizeof *words);
    if (!words)
        return GB_NO_MEMORY;
    words[0] = PROCESS_SELF;
    words[1] = ROUND_WORD;
    memcpy(words + 2, typed + 1, count * sizeof *words);
    process_outcome child;
    GB_TRY(process_run(&(process_request){.words = words}, &child));
    gb_status status = results_parse("a round's output", child.output, child.length, round);
    free(child.output);
    return status == GB_OK || child.exit_code == 0
               ? status
               : gb_fail(GB_FAILED, "a round ended with exit code %d", child.exit_code);
}

/* The median of the rounds, in an interval that covers the noise within and between them. */
static gb_status summarise(timing_result *timing) {
    estimate within, between;
    GB_TRY(median_of(timing->samples.values, timing->samples.count, &within));
    GB_TRY(median_of(timing->rounds.values, timing->rounds.count, &between));
    bool too_few = isnan(between.low);
    for (size_t i = 0; too_few && i < timing->rounds.count; i++) {
        between.low = fmin(between.low, timing->rounds.values[i]);
        between.high = fmax(between.high, timing->rounds.values[i]);
    }
    timing->peak_share *= timing->seconds.value / between.value;
    timing->gflops *= timing->seconds.value / between.value;
    timing->gbytes_per_second *= timing->seconds.value / between.value;
    timing->seconds =
        (estimate){between.value, fmin(within.low, between.low), fmax(within.high, between.high)};
    return GB_OK;
}

static gb_status merge_timing(results *run, timing_result *kept, const timing_result *added) {
    if (added->status != STATUS_OK) {
        *kept =
            timing_blank(kept->name, added->status == STATUS_WRONG ? STATUS_WRONG : STATUS_FAILED);
        kept->optional = added->optional;
        return results_text(run, &kept->reason, "in a later round: %s", added->reason);
    }
    GB_TRY(series_append(run, &kept->samples, added->samples.values, added->samples.count));
    GB_TRY(series_append(run, &kept->rounds, &added->seconds.value, 1));
    kept->error = fmax(kept->error, added->error);
    return summarise(kept);
}

static gb_status merge_case(results *run, const case_result *added, size_t wanted) {
    case_result *kept = results_find_case(run, added->id);
    if (!kept ||
        (kept->checksum && added->checksum && strcmp(kept->checksum, added->checksum) != 0))
        return gb_fail(GB_FAILED, "the input of %s changed between rounds", added->id);
    EACH_ENTRANT(kept, timing, each) {
        const timing_result *whole = case_timing(added, timing->name);
        const timing_result *again = each == timing || whole->implementations.count == 0
                                         ? whole
                                         : timings_get(&whole->implementations, each->name);
        if (each->status == STATUS_OK && each->rounds.count < wanted &&
            again->status != STATUS_ABSENT)
            GB_TRY(merge_timing(run, each, again));
    }
    case_derive(kept);
    return GB_OK;
}

gb_status rounds_merge(results *run, const results *round, size_t wanted) {
    for (size_t i = 0; i < round->case_count; i++) {
        interrupt_hold();
        gb_status status = merge_case(run, &round->cases[i], wanted);
        interrupt_release();
        GB_TRY(status);
    }
    for (size_t i = 0; i < round->warning_count; i++)
        GB_TRY(
            audit_warn(run, ABOUT_RUN, round->warnings[i].code, "%s", round->warnings[i].message));
    return GB_OK;
}
