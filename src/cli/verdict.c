#include "cli/verdict.h"

#include "cli/command.h"

#include <string.h>

bool verdict_has_failure(const results *run) {
    for (size_t i = 0; i < run->case_count; i++)
        for (int kind = 0; kind < TIMING_COUNT; kind++)
            if (run->cases[i].timings[kind].status == STATUS_FAILED)
                return true;
    return false;
}

static bool announce_trouble(const case_result *measured, bool require_gpu) {
    const char *said = "";
    for (int kind = 0; kind < TIMING_COUNT; kind++) {
        const timing_result *timing = &measured->timings[kind];
        bool bad = timing->status == STATUS_FAILED || timing->status == STATUS_WRONG ||
                   (require_gpu && kind == TIMING_GPU && timing->status == STATUS_SKIPPED);
        if (!bad || strcmp(timing->reason, said) == 0)
            continue;
        fprintf(stderr, "gpubench: %s: %s %s: %s\n", measured->id, timing_names[kind],
                status_names[timing->status], timing->reason);
        said = timing->reason;
    }
    return *said != '\0';
}

int verdict_announce(const results *run, bool require_gpu, double min_speedup) {
    for (size_t i = 0; i < run->warning_count; i++)
        fprintf(stderr, "gpubench: warning (%s): %s\n", run->warnings[i].code,
                run->warnings[i].message);
    bool failed = false, too_slow = false;
    for (size_t i = 0; i < run->case_count; i++) {
        double speedup = run->cases[i].timings[TIMING_GPU].speedup.value;
        failed |= announce_trouble(&run->cases[i], require_gpu);
        if (speedup < min_speedup) {
            fprintf(stderr, "gpubench: %s: the speedup is %.3g, below --min-speedup %g\n",
                    run->cases[i].id, speedup, min_speedup);
            too_slow = true;
        }
    }
    return failed ? EXIT_FAILED : too_slow ? EXIT_REGRESSION : EXIT_DONE;
}
