/* Google Benchmark's JSON, Bencher Metric Format, and github-action-benchmark's custom format. None
 * of their readers has a place for a timing without a time: a null would be plotted as zero. */
#include "report/dashboards.h"

#include "base/json.h"
#include "base/status.h"
#include "report/outline.h"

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

/* ID/TIMING, which a dashboard follows over time, and ID/TIMING/IMPLEMENTATION for each of several.
 * The file's name goes in front only where two files hold the case. */
static gb_status add_case(cJSON *list, const report_input *input, size_t run,
                          const case_result *measured, entry_writer *add, results *names) {
    const char *source =
        input->sources && is_shared(input, run, measured->id) ? input->sources[run] : NULL;
    for (size_t i = 0; i < measured->timings.count; i++) {
        const timing_result *timing = &measured->timings.items[i];
        timing_list rivals = timing_rivals(timing);
        const char *name = NULL, *longer = NULL;
        if (timing->status != STATUS_OK)
            continue;
        GB_TRY(results_text(names, &name, "%s%s%s/%s", source ? source : "", source ? ":" : "",
                            measured->id, timing->name));
        GB_TRY(add(list, name, timing));
        for (size_t j = 0; j < rivals.count; j++) {
            GB_TRY(results_text(names, &longer, "%s/%s", name, rivals.items[j].name));
            if (rivals.items[j].status == STATUS_OK)
                GB_TRY(add(list, longer, &rivals.items[j]));
        }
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

static gb_status add_measure(cJSON *entry, const char *name, double value) {
    cJSON *measure = NULL;
    GB_TRY(json_add_object(entry, name, &measure));
    return json_add(measure, "value", json_number(value));
}

/* With a prefix, so that no metric can pass for one of the format's own fields. */
static gb_status add_figures(cJSON *entry, const timing_result *timing,
                             gb_status (*add)(cJSON *, const char *, double)) {
    if (isfinite(timing->peak_share))
        GB_TRY(add(entry, "peak_share", timing->peak_share));
    for (size_t i = 0; i < timing->quality.count; i++) {
        char *name = NULL;
        if (asprintf(&name, "metric_%s", timing->quality.items[i].name) < 0)
            return gb_fail(GB_NO_MEMORY, "out of host memory");
        double value = timing->quality.items[i].value;
        gb_status status = isfinite(value) ? add(entry, name, value) : GB_OK;
        free(name);
        GB_TRY(status);
    }
    return GB_OK;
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
    GB_TRY(add_if_known(entry, "gflops", timing->gflops));
    if (timing->implementation)
        GB_TRY(json_add(entry, "label", json_text(timing->implementation)));
    return add_figures(entry, timing, add_if_known);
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
    GB_TRY(add_if_known(latency, "upper_value", timing->seconds.high * NANOSECONDS));
    return add_figures(entry, timing, add_measure);
}

gb_status report_write_bencher(FILE *out, const report_input *input) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, add_entries(root, input, add_bencher_entry));
}

static const char *add_line(document *page, const char *text, const char *name, double value) {
    return isfinite(value)
               ? document_join(page, text, "\n", document_format(page, "%s %.4g", name, value))
               : text;
}

static const char *describe_timing(document *page, const timing_result *timing) {
    const char *text = add_line(page, NULL, "speedup", timing->speedup.value);
    if (timing->implementation)
        text = document_join(page, text, "\n",
                             document_format(page, "implementation %s", timing->implementation));
    text = add_line(page, text, "share of peak", timing->peak_share);
    if (timing->limited_by)
        text = document_join(page, text, "\n",
                             document_format(page, "limited by %s", timing->limited_by));
    for (size_t i = 0; i < timing->quality.count; i++)
        text = add_line(page, text, timing->quality.items[i].name, timing->quality.items[i].value);
    return text;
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
    document memory = {0};
    const char *extra = describe_timing(&memory, timing);
    gb_status status = extra ? json_add(entry, "extra", json_text(extra)) : GB_OK;
    GB_TRY(document_free(&memory));
    return status;
}

gb_status report_write_github(FILE *out, const report_input *input) {
    cJSON *root = cJSON_CreateArray();
    return json_finish(out, root, add_entries(root, input, add_github_entry));
}
