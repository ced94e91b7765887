#include "cli/verdict.h"

#include "cli/command.h"

#include <string.h>

bool verdict_has_failure(const results *run) {
    for (size_t i = 0; i < run->case_count; i++)
        for (size_t j = 0; j < run->cases[i].timings.count; j++)
            if (run->cases[i].timings.items[j].status == STATUS_FAILED)
                return true;
    return false;
}

/* Returns whether the trouble fails the run. A reason that was just given is not given again. */
static bool announce_trouble(const case_result *measured, bool require_gpu) {
    const char *said = "";
    bool fails = false;
    for (size_t i = 0; i < measured->timings.count; i++) {
        const timing_result *timing = &measured->timings.items[i];
        bool is_missed = require_gpu && timing_is(timing->name, TIMING_GPU) &&
                         (timing->status == STATUS_SKIPPED || timing->status == STATUS_UNAVAILABLE);
        timing_list entrants = timing_entrants(timing);
        fails |= is_missed || timing->status >= STATUS_FAILED;
        for (const timing_result *each = entrants.items; each < entrants.items + entrants.count;
             each++) {
            if (each->status < STATUS_FAILED && !is_missed)
                continue;
            fails |= !each->optional;
            bool several = entrants.count > 1;
            if (several || strcmp(each->reason, said) != 0)
                fprintf(stderr, "gpubench: %s: %s%s%s%s %s: %s\n", measured->id, timing->name,
                        several ? " (" : "", several ? each->name : "", several ? ")" : "",
                        status_names[each->status], each->reason);
            said = each->reason;
        }
    }
    return fails;
}

int verdict_announce(const results *run, bool require_gpu, double min_speedup) {
    for (size_t i = 0; i < run->warning_count; i++)
        fprintf(stderr, "gpubench: warning (%s): %s\n", run->warnings[i].code,
                run->warnings[i].message);
    bool failed = false, too_slow = false;
    for (size_t i = 0; i < run->case_count; i++) {
        double speedup = case_timing(&run->cases[i], TIMING_GPU)->speedup.value;
        failed |= announce_trouble(&run->cases[i], require_gpu);
        if (speedup < min_speedup) {
            fprintf(stderr, "gpubench: %s: the speedup is %.3g, below --min-speedup %g\n",
                    run->cases[i].id, speedup, min_speedup);
            too_slow = true;
        }
    }
    return failed ? EXIT_FAILED : too_slow ? EXIT_REGRESSION : EXIT_DONE;
}
