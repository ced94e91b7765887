/* NVBench's JSON, version 1. A benchmark has a state for each device and each combination of its
 * axes, and a state's figures are tagged summaries, whose numbers are written as strings. */
#include "base/json.h"
#include "base/number.h"
#include "base/span.h"
#include "base/status.h"
#include "results/imported.h"

#include <math.h>
#include <string.h>

enum { NVBENCH_VERSION = 1 };

/* How NVBench words an exception, which it records as a skip. */
static const char ERROR_PREFIX[] = "Unexpected error";

static const struct {
    const char *timing, *mean, *relative_deviation, *samples;
} measures[] = {
    {"gpu-cold", "nv/cold/time/gpu/mean", "nv/cold/time/gpu/stdev/relative", "nv/cold/sample_size"},
    {"gpu-batch", "nv/batch/time/gpu/mean", "nv/batch/time/gpu/stdev/relative",
     "nv/batch/sample_size"},
    {TIMING_WALL, "nv/cpu_only/time/cpu/mean", "nv/cpu_only/time/cpu/stdev/relative",
     "nv/cpu_only/sample_size"},
};
enum { MEASURES = sizeof measures / sizeof *measures };

bool nvbench_wrote(const cJSON *root) {
    const cJSON *version = imported_member(imported_member(root, "meta"), "version");
    const cJSON *rows = imported_member(root, "benchmarks");
    return imported_member(version, "nvbench") ||
           (cJSON_IsArray(rows) && imported_member(rows->child, "states"));
}

static const cJSON *entry_with(const cJSON *list, const char *key, const char *value) {
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, list) {
        if (imported_text(entry, key) && strcmp(imported_text(entry, key), value) == 0)
            break;
    }
    return entry;
}

static double summary_of(const cJSON *state, const char *tag) {
    const cJSON *summary = entry_with(imported_member(state, "summaries"), "tag", tag);
    const cJSON *datum = entry_with(imported_member(summary, "data"), "name", "value");
    const char *text = imported_text(datum, "value");
    double value = NAN;
    if (!text)
        return imported_number(datum, "value");
    io_number read = io_parse_double(text, text + strlen(text), &value);
    return read.outcome == IO_NUMBER_OK && !*read.end && isfinite(value) ? value : NAN;
}

/* A skipped state does not say what it would have measured, so it takes its siblings' timings. */
static unsigned measures_of(const cJSON *states) {
    const cJSON *state = NULL;
    unsigned taken = 0;
    cJSON_ArrayForEach(state, states) {
        for (unsigned i = 0; i < MEASURES; i++)
            taken |= (unsigned)(summary_of(state, measures[i].mean) > 0) << i;
    }
    return taken ? taken : 1;
}

static gb_status read_state(results *run, const char *name, const cJSON *state, unsigned usual) {
    const char *axes = imported_text(state, "name"), *reason = imported_text(state, "skip_reason");
    bool skipped = cJSON_IsTrue(imported_member(state, "is_skipped"));
    case_result *added = NULL;
    if (!axes)
        return gb_fail(GB_INVALID, "a state of %s has no \"name\"", name);
    GB_TRY(imported_add_case(run, name, *axes ? axes : NULL, &added));
    reason = reason ? reason : "no reason was recorded";
    for (unsigned i = 0; i < MEASURES; i++) {
        timing_result timing = timing_blank(measures[i].timing, STATUS_OK);
        double mean = summary_of(state, measures[i].mean);
        if (skipped ? !(usual >> i & 1) : !(mean > 0))
            continue;
        if (skipped) {
            timing.status =
                io_starts_with(io_span_of(reason), ERROR_PREFIX) ? STATUS_FAILED : STATUS_SKIPPED;
            GB_TRY(results_text(run, &timing.reason, "%s", reason));
        } else {
            timing.seconds =
                imported_mean(mean, mean * summary_of(state, measures[i].relative_deviation),
                              summary_of(state, measures[i].samples));
        }
        GB_TRY(case_put_timing(run, added, &timing));
    }
    return GB_OK;
}

/* Joins the entries of a list or, with a `key`, that member of each. */
static gb_status set_joined(results *run, const char *name, const cJSON *list, const char *key) {
    enum { MOST_ENTRIES = 64 };
    const char *joined = NULL;
    const cJSON *entry = cJSON_IsArray(list) ? list->child : NULL;
    for (int i = 0; entry && i < MOST_ENTRIES; entry = entry->next, i++) {
        const char *text = key ? imported_text(entry, key) : cJSON_GetStringValue(entry);
        const char *separator = key ? ", " : " ";
        if (text)
            GB_TRY(results_text(run, &joined, "%s%s%s", joined ? joined : "",
                                joined ? separator : "", text));
    }
    return joined ? results_set_fact(run, name, joined, false) : GB_OK;
}

static gb_status read_meta(results *run, const cJSON *root) {
    const cJSON *meta = imported_member(root, "meta"), *version = imported_member(meta, "version");
    const char *release = imported_text(imported_member(version, "nvbench"), "string");
    double major = imported_number(imported_member(version, "json"), "major");
    if (major > NVBENCH_VERSION)
        return gb_fail(GB_INVALID,
                       "NVBench's format %g is newer than %d, which this gpubench reads", major,
                       NVBENCH_VERSION);
    GB_TRY(imported_begin(run, "NVBench"));
    GB_TRY(results_add_warning(run, "means", "NVBench's times are means, not medians."));
    GB_TRY(set_joined(run, "gpu", imported_member(root, "devices"), "name"));
    GB_TRY(set_joined(run, "command", imported_member(meta, "argv"), NULL));
    return release ? results_set_fact(run, "nvbench", release, false) : GB_OK;
}

gb_status nvbench_read(results *run, const cJSON *root) {
    const cJSON *benchmarks = imported_member(root, "benchmarks"), *each = NULL, *state = NULL;
    GB_TRY(read_meta(run, root));
    if (!cJSON_IsArray(benchmarks) && !cJSON_IsNull(benchmarks))
        return gb_fail(GB_INVALID, "NVBench's list of \"benchmarks\" is missing");
    cJSON_ArrayForEach(each, benchmarks) {
        const char *name = imported_text(each, "name");
        const cJSON *states = imported_member(each, "states");
        if (!name || !(cJSON_IsArray(states) || cJSON_IsNull(states)))
            return gb_fail(GB_INVALID, "a benchmark of NVBench's needs \"name\" and \"states\"");
        unsigned usual = measures_of(states);
        cJSON_ArrayForEach(state, states) {
            GB_TRY(read_state(run, name, state, usual));
        }
    }
    return GB_OK;
}
