/* Google Benchmark's JSON, Bencher Metric Format, and github-action-benchmark's custom format. None
 * of their readers has a place for a timing without a time: a null would be plotted as zero. */
#include "report/dashboards.h"

#include "base/json.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

static const double NANOSECONDS = 1e9, MILLISECONDS = 1e3;

typedef gb_status entry_writer(cJSON *list, const char *name, const timing_result *timing);

static bool is_shared(const report_input *input, size_t run, const char *id) {
    for (size_t other = 0; other < input->count; other++)
        if (other != run && results_find_case(&input->runs[other], id))
            return true;
    return false;
}

/* ID/TIMING, which a dashboard follows over time. The file's name goes in front only where two
 * files hold the case. */
static gb_status add_case(cJSON *list, const report_input *input, size_t run,
                          const case_result *measured, entry_writer *add, results *names) {
    const char *source = is_shared(input, run, measured->id) ? input->sources[run] : NULL;
    for (const char *const *next = timing_names, *timing = *next; timing; timing = *++next) {
        const char *name = NULL;
        if (case_timing(measured, timing)->status != STATUS_OK)
            continue;
        GB_TRY(results_text(names, &name, "%s%s%s/%s", source ? source : "", source ? ":" : "",
                            measured->id, timing));
        GB_TRY(add(list, name, case_timing(measured, timing)));
    }
    return GB_OK;
}

static gb_status add_entries(cJSON *list, const report_input *input, entry_writer *add) {
    results names = {0};
    gb_status status = GB_OK;
    for (size_t run = 0; run < input->count; run++)
        for (size_t i = 0; i < input->runs[run].case_count && status == GB_OK; i++)
            status = add_case(list, input, run, &input->runs[run].cases[i], add, &names);
    results_free(&names);
    return status;
}

static gb_status add_if_known(cJSON *object, const char *name, double value) {
    return isfinite(value) ? json_add(object, name, json_number(value)) : GB_OK;
}

/* Only wall-clock time is measured, and the readers insist on cpu_time, so it repeats real_time. */
static gb_status add_gbench_entry(cJSON *list, const char *name, const timing_result *timing) {
    cJSON *entry = NULL;
    double calls = fmax((double)timing->samples.count, 1) * fmax(timing->calls_per_sample, 1);
    GB_TRY(json_add_object(list, NULL, &entry));
    GB_TRY(json_add(entry, "name", json_text(name)));
    GB_TRY(json_add(entry, "run_name", json_text(name)));
    GB_TRY(json_add(entry, "run_type", json_text("iteration")));
    GB_TRY(json_add(entry, "repetitions", json_number(1)));
    GB_TRY(json_add(entry, "repetition_index", json_number(0)));
    GB_TRY(json_add(entry, "threads", cJSON_CreateNumber(fmax(timing->threads, 1))));
    GB_TRY(json_add(entry, "iterations", cJSON_CreateNumber(round(calls)))); /* never 1e+05 */
    GB_TRY(json_add(entry, "real_time", json_number(timing->seconds.value * NANOSECONDS)));
    GB_TRY(json_add(entry, "cpu_time", json_number(timing->seconds.value * NANOSECONDS)));
    GB_TRY(json_add(entry, "time_unit", json_text("ns")));
    GB_TRY(add_if_known(entry, "speedup", timing->speedup.value));
    return add_if_known(entry, "gflops", timing->gflops);
}

static gb_status add_gbench_context(cJSON *root, const results *run) {
    const char *host = results_fact(run, "host"), *cores = results_fact(run, "usable_cores");
    cJSON *context = NULL, *caches = NULL;
    GB_TRY(json_add_object(root, "context", &context));
    GB_TRY(json_add(context, "executable", json_text("gpubench")));
    if (host)
        GB_TRY(json_add(context, "host_name", json_text(host)));
    GB_TRY(add_if_known(context, "num_cpus", cores ? strtod(cores, NULL) : NAN));
    GB_TRY(json_add_array(context, "caches", &caches));
    for (size_t i = 0; i < run->fact_count; i++)
        if (run->facts[i].value && !cJSON_GetObjectItemCaseSensitive(context, run->facts[i].name))
            GB_TRY(json_add(context, run->facts[i].name, json_text(run->facts[i].value)));
    return GB_OK;
}

static gb_status build_gbench(cJSON *root, const report_input *input) {
    cJSON *list = NULL;
    GB_TRY(add_gbench_context(root, &input->runs[0]));
    GB_TRY(json_add_array(root, "benchmarks", &list));
    return add_entries(list, input, add_gbench_entry);
}

gb_status report_write_gbench(FILE *out, const report_input *input) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, build_gbench(root, input));
}

static gb_status add_bencher_entry(cJSON *root, const char *name, const timing_result *timing) {
    cJSON *entry = NULL, *latency = NULL;
    GB_TRY(json_add_object(root, name, &entry));
    GB_TRY(json_add_object(entry, "latency", &latency));
    GB_TRY(json_add(latency, "value", json_number(timing->seconds.value * NANOSECONDS)));
    GB_TRY(add_if_known(latency, "lower_value", timing->seconds.low * NANOSECONDS));
    return add_if_known(latency, "upper_value", timing->seconds.high * NANOSECONDS);
}

gb_status report_write_bencher(FILE *out, const report_input *input) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, add_entries(root, input, add_bencher_entry));
}

/* The unit is fixed, since the action compares values without looking at it. */
static gb_status add_github_entry(cJSON *list, const char *name, const timing_result *timing) {
    cJSON *entry = NULL;
    char text[64];
    double reach = (timing->seconds.high - timing->seconds.low) / 2;
    GB_TRY(json_add_object(list, NULL, &entry));
    GB_TRY(json_add(entry, "name", json_text(name)));
    GB_TRY(json_add(entry, "unit", json_text("ms")));
    GB_TRY(json_add(entry, "value", json_number(timing->seconds.value * MILLISECONDS)));
    if (isfinite(reach)) {
        snprintf(text, sizeof text, "± %.3g", reach * MILLISECONDS);
        GB_TRY(json_add(entry, "range", json_text(text)));
    }
    if (!isfinite(timing->speedup.value))
        return GB_OK;
    snprintf(text, sizeof text, "speedup %.4g", timing->speedup.value);
    return json_add(entry, "extra", json_text(text));
}

gb_status report_write_github(FILE *out, const report_input *input) {
    cJSON *root = cJSON_CreateArray();
    return json_finish(out, root, add_entries(root, input, add_github_entry));
}
