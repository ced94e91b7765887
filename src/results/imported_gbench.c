/* Google Benchmark's JSON. A benchmark has a row for each repetition and for each aggregate, and
 * may have only one of the two kinds. Its real time is taken, which is the manual time if it sets
 * one; the CPU time would miss a wait for a card. */
#include "base/json.h"
#include "base/options.h"
#include "base/span.h"
#include "base/status.h"
#include "results/imported.h"
#include "results/results_fields.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const double LONGEST_TIME = 1e9; /* seconds */

typedef struct {
    double mean, median, deviation, repetitions;
} aggregates;

typedef struct {
    results *run, scratch;
    name_index places; /* of the cases, by benchmark */
    aggregates *sums;  /* by case */
    size_t count;
} reader;

bool gbench_wrote(const cJSON *root) {
    const cJSON *rows = imported_member(root, "benchmarks");
    return cJSON_IsArray(rows) && (cJSON_IsObject(imported_member(root, "context")) ||
                                   imported_member(rows->child, "real_time"));
}

void gbench_repair(char *text, size_t length) {
    static const char *const words[] = {"NaN", "-NaN", "Infinity", "-Infinity", NULL};
    bool in_string = false;
    for (char *at = text, *end = text + length; at < end; at++) {
        in_string ^= *at == '"';
        if (in_string && *at == '\\')
            at++;
        for (const char *const *word = words; !in_string && *word; word++)
            if (*at == **word && io_starts_with((io_span){at, end}, *word)) {
                memset(at, ' ', strlen(*word));
                at[0] = '[';
                at[1] = ']';
            }
    }
}

/* In UTC like our own, so that dates sort as text. Versions before 1.5.1 name no zone. */
static gb_status read_date(results *run, const char *text) {
    struct tm local = {0}, utc;
    char date[32];
    if (!strptime(text, "%FT%T%z", &local) && !strptime(text, "%F %T", &local))
        return GB_OK;
    long offset = local.tm_gmtoff;
    time_t moment = timegm(&local) - offset;
    return gmtime_r(&moment, &utc) && strftime(date, sizeof date, "%FT%TZ", &utc)
               ? results_set_fact(run, "date", date, false)
               : GB_OK;
}

/* Every text is kept, so that --benchmark_context can give a revision, a name or a card. */
static gb_status read_context(results *run, const cJSON *context) {
    const cJSON *item = NULL;
    char cores[32];
    if (!cJSON_IsObject(context))
        return GB_OK;
    if (imported_number(context, "num_cpus") >= 1) {
        snprintf(cores, sizeof cores, "%g", imported_number(context, "num_cpus"));
        GB_TRY(results_set_fact(run, "usable_cores", cores, true));
    }
    cJSON_ArrayForEach(item, context) {
        const char *name = strcmp(item->string, "host_name") == 0    ? "host"
                           : strcmp(item->string, "executable") == 0 ? "command"
                                                                     : item->string;
        if (cJSON_IsString(item))
            GB_TRY(strcmp(name, "date") == 0
                       ? read_date(run, item->valuestring)
                       : results_set_fact(run, name, item->valuestring, false));
    }
    return GB_OK;
}

/* Two benchmarks may share a name, and then differ in their indices. */
static gb_status find_benchmark(reader *self, const cJSON *row, const char *name, size_t *place) {
    const char *key = NULL, *workload = NULL, *slash = strchr(name, '/');
    case_result *added = NULL;
    GB_TRY(results_text(&self->scratch, &key, "%g %g %s", imported_number(row, "family_index"),
                        imported_number(row, "per_family_instance_index"), name));
    if (name_index_find(&self->places, key, place))
        return GB_OK;
    *place = self->count;
    GB_TRY(name_index_add(&self->places, &self->scratch.owned, key, *place));
    GB_TRY(results_append(&self->scratch, &self->sums, &self->count,
                          &(aggregates){NAN, NAN, NAN, NAN}, 1, sizeof(aggregates)));
    GB_TRY(results_text(&self->scratch, &workload, "%.*s", (int)strcspn(name, "/"), name));
    GB_TRY(imported_add_case(self->run, workload, slash ? slash + 1 : NULL, &added));
    timing_result blank = timing_blank(TIMING_WALL, STATUS_OK);
    return case_put_timing(self->run, added, &blank);
}

static gb_status read_seconds(const cJSON *row, double *seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns", NULL};
    static const double per_second[] = {1, 1e3, 1e6, 1e9};
    const char *unit = imported_text(row, "time_unit");
    int chosen = unit ? choice_index(units, unit) : -1;
    if (chosen < 0)
        return gb_fail(GB_INVALID, "\"time_unit\" must be s, ms, us or ns");
    *seconds = imported_number(row, "real_time") / per_second[chosen];
    const cJSON *time = imported_member(row, "real_time"); /* gbench_repair makes NaN a list */
    return (cJSON_IsNumber(time) || cJSON_IsArray(time)) &&
                   !(*seconds < 0 || *seconds > LONGEST_TIME)
               ? GB_OK
               : gb_fail(GB_INVALID, "\"real_time\" must be a time");
}

static gb_status read_aggregate(const cJSON *row, const char *kind, aggregates *sums) {
    double *kept = strcmp(kind, "mean") == 0     ? &sums->mean
                   : strcmp(kind, "median") == 0 ? &sums->median
                   : strcmp(kind, "stddev") == 0 ? &sums->deviation
                                                 : NULL;
    sums->repetitions = imported_number(row, "repetitions");
    return kept ? read_seconds(row, kept) : GB_OK;
}

/* One repetition without a time spoils the benchmark. */
static gb_status give_no_time(results *run, timing_result *timing, timing_status status,
                              const char *reason) {
    if (status <= timing->status)
        return GB_OK;
    *timing = timing_blank(TIMING_WALL, status);
    return results_text(run, &timing->reason, "%s", reason ? reason : "no reason was recorded");
}

static gb_status read_row(reader *self, const cJSON *row) {
    const char *name = imported_text(row, imported_text(row, "run_name") ? "run_name" : "name");
    const char *aggregate = imported_text(row, "aggregate_name");
    size_t place = 0;
    double seconds = NAN;
    if (!name)
        return gb_fail(GB_INVALID, "\"name\" is missing");
    bool is_fit = imported_member(row, "big_o") || imported_member(row, "rms");
    if (is_fit && !imported_member(row, "real_time"))
        return GB_OK; /* a family's complexity */
    GB_TRY(find_benchmark(self, row, name, &place));
    timing_result *timing = self->run->cases[place].timings.items;
    if (cJSON_IsTrue(imported_member(row, "error_occurred")))
        return give_no_time(self->run, timing, STATUS_FAILED, imported_text(row, "error_message"));
    if (cJSON_IsTrue(imported_member(row, "skipped")))
        return give_no_time(self->run, timing, STATUS_SKIPPED, imported_text(row, "skip_message"));
    if (aggregate)
        return read_aggregate(row, aggregate, &self->sums[place]);
    GB_TRY(read_seconds(row, &seconds));
    if (timing->status != STATUS_OK || !(seconds > 0))
        return GB_OK;
    timing->calls_per_sample = fmax(1, imported_number(row, "iterations"));
    return series_append(self->run, &timing->samples, &seconds, 1);
}

static gb_status finish_timing(results *run, timing_result *timing, aggregates sums) {
    double centre = sums.median > 0 ? sums.median : sums.mean;
    if (timing->samples.count > 0)
        return median_of(timing->samples.values, timing->samples.count, &timing->seconds);
    if (timing->status != STATUS_OK || !(centre > 0))
        return give_no_time(run, timing, STATUS_SKIPPED, "its time is zero or unknown");
    timing->seconds = imported_mean(centre, sums.deviation, sums.repetitions);
    return GB_OK;
}

static gb_status read_rows(reader *self, const cJSON *rows) {
    const cJSON *row = NULL;
    size_t number = 0;
    cJSON_ArrayForEach(row, rows) {
        number++;
        gb_status status = read_row(self, row);
        if (status != GB_OK)
            return gb_fail(status, "entry %zu of \"benchmarks\": %s", number, gb_last_error());
    }
    for (size_t i = 0; i < self->count; i++)
        GB_TRY(finish_timing(self->run, self->run->cases[i].timings.items, self->sums[i]));
    return GB_OK;
}

gb_status gbench_read(results *run, const cJSON *root) {
    reader self = {.run = run};
    GB_TRY(read_context(run, imported_member(root, "context")));
    GB_TRY(imported_begin(run, "Google Benchmark"));
    gb_status status = read_rows(&self, imported_member(root, "benchmarks"));
    results_free(&self.scratch);
    return status;
}
