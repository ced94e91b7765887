/* JSON to results. Unknown fields are passed over, since later versions may add some. */
#include "base/claims.h"
#include "base/files.h"
#include "base/json.h"
#include "base/number.h"
#include "base/options.h"
#include "base/status.h"
#include "results/imported.h"
#include "results/results_fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 10 * RESULTS_MAX_RECORDS };
/* Of a case's timings, a timing's implementations or metrics: these are searched one by one. */
enum { MAX_NAMES = 256 };
/* Of all three in a file: each may become a column in every row of a table. */
enum { MAX_DISTINCT_NAMES = 1000 };

static const cJSON *member_of(const cJSON *object, const char *name) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

static gb_status expect(bool holds, const char *name, const char *what) {
    return holds ? GB_OK : gb_fail(GB_INVALID, "\"%s\" must be %s", name, what);
}

static gb_status expect_few_names(const cJSON *object, const char *name) {
    GB_TRY(expect(cJSON_IsObject(object), name, "an object"));
    return cJSON_GetArraySize(object) <= MAX_NAMES
               ? GB_OK
               : gb_fail(GB_INVALID, "\"%s\" has more than %d entries", name, MAX_NAMES);
}

static bool is_finite_number(const cJSON *item) {
    return cJSON_IsNumber(item) && isfinite(item->valuedouble);
}

static gb_status read_series(results *run, const cJSON *list, series *numbers) {
    const cJSON *item = NULL;
    GB_TRY(expect(cJSON_IsArray(list), list->string, "a list of times"));
    cJSON_ArrayForEach(item, list) {
        GB_TRY(expect(is_finite_number(item) && item->valuedouble > 0, list->string,
                      "a list of positive times"));
        GB_TRY(series_append(run, numbers, &item->valuedouble, 1));
    }
    return GB_OK;
}

static gb_status read_figures(results *run, const cJSON *object, figure_list *figures) {
    const cJSON *item = NULL;
    GB_TRY(expect_few_names(object, object->string));
    cJSON_ArrayForEach(item, object) {
        if (is_finite_number(item))
            GB_TRY(figures_add(run, figures, item->string, item->valuedouble));
    }
    return GB_OK;
}

static gb_status read_fields(results *run, const cJSON *object, const field *fields, void *owner);

static gb_status read_field(results *run, const cJSON *item, field_type type, void *member) {
    switch (type) {
    case FIELD_TEXT:
        GB_TRY(expect(cJSON_IsString(item), item->string, "a string"));
        return results_text(run, member, "%s", item->valuestring);
    case FIELD_NUMBER:
        GB_TRY(expect(is_finite_number(item), item->string, "a finite number"));
        *(double *)member = item->valuedouble;
        return GB_OK;
    case FIELD_FLAG:
        GB_TRY(expect(cJSON_IsBool(item), item->string, "true or false"));
        *(bool *)member = cJSON_IsTrue(item);
        return GB_OK;
    case FIELD_ESTIMATE:
        GB_TRY(expect(cJSON_IsObject(item), item->string, "an object"));
        return read_fields(run, item, estimate_fields, member);
    case FIELD_SERIES:
        return read_series(run, item, member);
    default:
        return read_figures(run, item, member);
    }
}

static gb_status read_fields(results *run, const cJSON *object, const field *fields, void *owner) {
    for (const field *row = fields; row->name; row++) {
        const cJSON *item = member_of(object, row->name);
        if (item)
            GB_TRY(read_field(run, item, row->type, (char *)owner + row->offset));
        else if (row->presence == FIELD_REQUIRED)
            return gb_fail(GB_INVALID, "\"%s\" is missing", row->name);
    }
    return GB_OK;
}

static gb_status read_each(results *run, const cJSON *root, const char *name, int type,
                           gb_status (*read)(results *, const cJSON *)) {
    const cJSON *list = member_of(root, name), *item = NULL;
    GB_TRY(expect(!list || list->type == type, name, type == cJSON_Array ? "a list" : "an object"));
    int most = strcmp(name, "warnings") == 0 ? MAX_WARNINGS : RESULTS_MAX_RECORDS;
    if (cJSON_GetArraySize(list) > most)
        return gb_fail(GB_INVALID, "\"%s\" has more than %d entries", name, most);
    int number = 0;
    cJSON_ArrayForEach(item, list) {
        number++;
        gb_status status = read(run, item);
        if (status != GB_OK)
            return gb_fail(status, "entry %d of \"%s\": %s", number, name, gb_last_error());
    }
    return GB_OK;
}

static gb_status read_warning(results *run, const cJSON *object) {
    warning read = {0};
    GB_TRY(read_fields(run, object, warning_fields, &read));
    return results_add_warning(run, read.code, read.message);
}

static gb_status read_timing(results *run, const cJSON *object, timing_result *timing) {
    const char *word = cJSON_GetStringValue(member_of(object, "status"));
    int status = word ? choice_index(status_names, word) : -1;
    GB_TRY(expect(status > STATUS_ABSENT, "status", "ok, unavailable, skipped, failed or wrong"));
    *timing = timing_blank(NULL, (timing_status)status);
    GB_TRY(results_text(run, &timing->name, "%s", object->string));
    GB_TRY(read_fields(run, object, timing_fields, timing));
    if (status == STATUS_OK) {
        estimate seconds = timing->seconds;
        GB_TRY(expect(seconds.value > 0, "seconds", "positive when the status is ok"));
        return expect(!(seconds.low <= 0 || seconds.high <= 0), "low", "positive, like \"high\"");
    }
    timing->speedup = estimate_unknown();
    timing->reason = timing->reason ? timing->reason : "no reason was recorded";
    return GB_OK;
}

static gb_status read_implementations(results *run, const cJSON *all, timing_result *timing) {
    const cJSON *item = NULL;
    GB_TRY(expect_few_names(all, all->string));
    cJSON_ArrayForEach(item, all) {
        timing_result one = {0};
        gb_status status = read_timing(run, item, &one);
        if (status != GB_OK)
            return gb_fail(status, "implementation %s: %s", item->string, gb_last_error());
        if (timings_find(&timing->implementations, one.name))
            return gb_fail(GB_INVALID, "the implementation %s occurs twice", one.name);
        if (timing->implementation && timing_is(one.name, timing->implementation) &&
            one.samples.count == 0) /* the winner's are stored once, with the timing */
            GB_TRY(series_append(run, &one.samples, timing->samples.values, timing->samples.count));
        GB_TRY(timings_put(run, &timing->implementations, &one));
    }
    return GB_OK;
}

static gb_status read_case_timing(results *run, const cJSON *object, case_result *measured) {
    const cJSON *implementations = member_of(object, "implementations");
    timing_result timing = {0};
    GB_TRY(read_timing(run, object, &timing));
    if (timings_find(&measured->timings, timing.name))
        return gb_fail(GB_INVALID, "it occurs twice");
    if (implementations)
        GB_TRY(read_implementations(run, implementations, &timing));
    return case_put_timing(run, measured, &timing);
}

static gb_status read_case(results *run, const cJSON *object) {
    case_result measured = {0};
    GB_TRY(read_fields(run, object, case_fields, &measured));
    /* While a resumed run is under way, a case that was measured again follows the old one. */
    if (run->complete && results_find_case(run, measured.id))
        return gb_fail(GB_INVALID, "the id %s occurs twice", measured.id);
    const cJSON *timings = member_of(object, "timings"), *item = NULL;
    GB_TRY(expect_few_names(timings, "timings"));
    cJSON_ArrayForEach(item, timings) {
        gb_status status = cJSON_IsNull(item) ? GB_OK : read_case_timing(run, item, &measured);
        if (status != GB_OK)
            return gb_fail(status, "%s of %s: %s", item->string, measured.id, gb_last_error());
    }
    GB_TRY(read_each(run, object, "warnings", cJSON_Array, read_warning));
    return results_put_case(run, &measured);
}

static gb_status read_workload(results *run, const cJSON *object) {
    metric_description metrics[MAX_NAMES] = {0};
    workload_description read = {.name = object->string, .metrics = metrics};
    const cJSON *listed = member_of(object, "metrics"), *item = NULL;
    GB_TRY(expect(cJSON_IsObject(object), object->string, "an object"));
    GB_TRY(read_fields(run, object, workload_fields, &read));
    if (listed)
        GB_TRY(expect_few_names(listed, "metrics"));
    cJSON_ArrayForEach(item, listed) {
        metrics[read.metric_count].name = item->string;
        GB_TRY(read_fields(run, item, metric_fields, &metrics[read.metric_count++]));
    }
    return results_describe_workload(run, &read);
}

static gb_status read_crossover(results *run, const cJSON *object) {
    crossover_result read = {0};
    GB_TRY(read_fields(run, object, crossover_fields, &read));
    return results_add_crossover(run, &read);
}

static gb_status read_fact(results *run, const cJSON *item) {
    char digits[IO_NUMBER_SIZE + 1];
    if (cJSON_IsString(item) || cJSON_IsNull(item))
        return results_set_fact(run, item->string, cJSON_GetStringValue(item), false);
    if (!is_finite_number(item))
        return GB_OK;
    *io_format_double(digits, item->valuedouble) = '\0';
    return results_set_fact(run, item->string, digits, true);
}

static gb_status count_name(results *run, name_index *seen, const char *name) {
    if (name_index_kept(seen, name))
        return GB_OK;
    return seen->count < MAX_DISTINCT_NAMES
               ? name_index_add(seen, &run->owned, name, 0)
               : gb_fail(GB_INVALID, "it names more than %d timings, implementations and metrics",
                         MAX_DISTINCT_NAMES);
}

static gb_status count_names(results *run, name_index *seen, const timing_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        GB_TRY(count_name(run, seen, list->items[i].name));
        for (size_t j = 0; j < list->items[i].quality.count; j++)
            GB_TRY(count_name(run, seen, list->items[i].quality.items[j].name));
        GB_TRY(count_names(run, seen, &list->items[i].implementations));
    }
    return GB_OK;
}

static gb_status read_run(results *run, const cJSON *root) {
    const cJSON *schema = member_of(root, "schema"), *complete = member_of(root, "complete");
    const cJSON *suite = member_of(root, "suite");
    if (is_finite_number(schema) && schema->valuedouble > RESULTS_SCHEMA)
        return gb_fail(GB_INVALID,
                       "schema %g is newer than this gpubench, which reads schema %d; upgrade it",
                       schema->valuedouble, RESULTS_SCHEMA);
    if (cJSON_GetNumberValue(schema) != RESULTS_SCHEMA || !member_of(root, "cases"))
        return gb_fail(GB_INVALID,
                       "not a gpubench result file, which has \"schema\": %d and "
                       "\"cases\", nor the JSON of Google Benchmark or NVBench",
                       RESULTS_SCHEMA);
    GB_TRY(expect(cJSON_IsBool(complete), "complete", "true or false"));
    run->complete = cJSON_IsTrue(complete);
    if (suite)
        GB_TRY(read_field(run, suite, FIELD_TEXT, &run->suite));
    GB_TRY(read_each(run, root, "machine", cJSON_Object, read_fact));
    GB_TRY(read_each(run, root, "warnings", cJSON_Array, read_warning));
    GB_TRY(read_each(run, root, "workloads", cJSON_Object, read_workload));
    GB_TRY(read_each(run, root, "crossovers", cJSON_Array, read_crossover));
    GB_TRY(read_each(run, root, "cases", cJSON_Array, read_case));
    name_index seen = {0};
    for (size_t i = 0; i < run->case_count; i++)
        GB_TRY(count_names(run, &seen, &run->cases[i].timings));
    return GB_OK;
}

static gb_status parse_json(const char *source, const char *text, size_t length, cJSON **root) {
    gb_status status = json_parse_object(source, text, length, root);
    if (status == GB_OK || !memmem(text, length, "\"real_time\"", strlen("\"real_time\"")))
        return status;
    char *repaired = malloc(length);
    if (!repaired)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gbench_repair(memcpy(repaired, text, length), length);
    status = json_parse_object(source, repaired, length, root);
    free(repaired);
    return status;
}

gb_status results_parse(const char *source, const char *text, size_t length, results *run) {
    cJSON *root = NULL;
    GB_TRY(parse_json(source, text, length, &root));
    gb_status status = nvbench_wrote(root)  ? nvbench_read(run, root)
                       : gbench_wrote(root) ? gbench_read(run, root)
                                            : read_run(run, root);
    cJSON_Delete(root);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", source, gb_last_error());
}

gb_status results_read_to_resume(const char *path, results *run) {
    char *text = NULL;
    size_t length = 0;
    GB_TRY(io_read_file(path, RESULTS_MAX_BYTES, &text, &length));
    gb_status status = results_parse(path, text, length, run);
    free(text);
    return status;
}

gb_status results_read(const char *path, results *run) {
    GB_TRY(io_claim_input(path));
    return results_read_to_resume(path, run);
}
