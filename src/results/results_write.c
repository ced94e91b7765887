/* Results to JSON. */
#include "base/json.h"
#include "base/status.h"
#include "results/results_fields.h"

#include <math.h>
#include <string.h>

static bool is_known(field_type type, const void *member) {
    switch (type) {
    case FIELD_TEXT:
        return *(const char *const *)member != NULL;
    case FIELD_NUMBER:
        return isfinite(*(const double *)member);
    case FIELD_FLAG:
        return *(const bool *)member;
    case FIELD_ESTIMATE:
        return isfinite(((const estimate *)member)->value);
    case FIELD_SERIES:
        return ((const series *)member)->count > 0;
    default:
        return ((const figure_list *)member)->count > 0;
    }
}

static gb_status write_fields(cJSON *object, const field *fields, const void *owner);

static gb_status write_field(cJSON *object, const field *row, const void *member) {
    const series *numbers = member;
    const figure_list *figures = member;
    cJSON *inner = NULL;
    switch (row->type) {
    case FIELD_TEXT:
        return json_add(object, row->name, json_text(*(const char *const *)member));
    case FIELD_NUMBER:
        return json_add(object, row->name, json_number(*(const double *)member));
    case FIELD_FLAG:
        return json_add(object, row->name, cJSON_CreateBool(*(const bool *)member));
    case FIELD_ESTIMATE:
        GB_TRY(json_add_object(object, row->name, &inner));
        return write_fields(inner, estimate_fields, member);
    case FIELD_SERIES:
        GB_TRY(json_add_array(object, row->name, &inner));
        for (size_t i = 0; i < numbers->count; i++)
            GB_TRY(json_add(inner, NULL, json_number(numbers->values[i])));
        return GB_OK;
    default:
        GB_TRY(json_add_object(object, row->name, &inner));
        for (size_t i = 0; i < figures->count; i++)
            GB_TRY(json_add(inner, figures->items[i].name, json_number(figures->items[i].value)));
        return GB_OK;
    }
}

static gb_status write_fields(cJSON *object, const field *fields, const void *owner) {
    for (const field *row = fields; row->name; row++) {
        const void *member = (const char *)owner + row->offset;
        if (row->presence != FIELD_OPTIONAL || is_known(row->type, member))
            GB_TRY(write_field(object, row, member));
    }
    return GB_OK;
}

static gb_status write_records(cJSON *root, const char *name, const field *fields,
                               const void *records, size_t count, size_t size) {
    cJSON *list = NULL, *object = NULL;
    GB_TRY(json_add_array(root, name, &list));
    for (size_t i = 0; i < count; i++) {
        GB_TRY(json_add_object(list, NULL, &object));
        GB_TRY(write_fields(object, fields, (const char *)records + i * size));
    }
    return GB_OK;
}

static gb_status write_warnings(cJSON *parent, const results *run, size_t first) {
    return write_records(parent, "warnings", warning_fields,
                         first ? run->warnings + first : run->warnings, run->warning_count - first,
                         sizeof(warning));
}

/* The samples of `winner` are left out, since its timing has them. */
static gb_status write_timings(cJSON *parent, const char *name, const timing_list *list,
                               const char *winner) {
    cJSON *all = NULL, *object = NULL;
    GB_TRY(json_add_object(parent, name, &all));
    for (size_t i = 0; i < list->count; i++) {
        timing_result timing = list->items[i];
        if (timing.status == STATUS_ABSENT)
            continue;
        bool won = winner && timing_is(timing.name, winner);
        timing.samples.count = won ? 0 : timing.samples.count;
        GB_TRY(json_add_object(all, timing.name, &object));
        GB_TRY(json_add(object, "status", json_text(status_names[timing.status])));
        GB_TRY(write_fields(object, timing_fields, &timing));
        if (won)
            cJSON_DeleteItemFromObjectCaseSensitive(object, "samples");
        if (timing.implementations.count > 0)
            GB_TRY(write_timings(object, "implementations", &timing.implementations,
                                 timing.implementation));
    }
    return GB_OK;
}

static gb_status write_case(cJSON *object, const case_result *measured) {
    GB_TRY(write_fields(object, case_fields, measured));
    return write_timings(object, "timings", &measured->timings, NULL);
}

static gb_status write_workloads(cJSON *root, const results *run) {
    cJSON *all = NULL, *object = NULL, *metrics = NULL;
    GB_TRY(json_add_object(root, "workloads", &all));
    for (size_t i = 0; i < run->workload_count; i++) {
        const workload_description *described = &run->workloads[i];
        GB_TRY(json_add_object(all, described->name, &object));
        GB_TRY(write_fields(object, workload_fields, described));
        GB_TRY(json_add_object(object, "metrics", &metrics));
        for (size_t j = 0; j < described->metric_count; j++) {
            GB_TRY(json_add_object(metrics, described->metrics[j].name, &object));
            GB_TRY(write_fields(object, metric_fields, &described->metrics[j]));
        }
    }
    return GB_OK;
}

gb_status results_add_machine_json(cJSON *root, const results *run) {
    cJSON *machine = NULL;
    GB_TRY(json_add_object(root, "machine", &machine));
    for (const fact *item = run->facts; item && item < run->facts + run->fact_count; item++)
        GB_TRY(json_add(machine, item->name,
                        item->is_number ? cJSON_CreateRaw(item->value) : json_text(item->value)));
    return GB_OK;
}

static gb_status write_all_but_cases(cJSON *root, const results *run, bool with_warnings) {
    GB_TRY(json_add(root, "schema", json_number(RESULTS_SCHEMA)));
    GB_TRY(json_add(root, "complete", cJSON_CreateBool(run->complete)));
    if (run->suite)
        GB_TRY(json_add(root, "suite", json_text(run->suite)));
    GB_TRY(results_add_machine_json(root, run));
    if (with_warnings)
        GB_TRY(write_warnings(root, run, 0));
    if (run->workload_count > 0)
        GB_TRY(write_workloads(root, run));
    if (run->crossover_count > 0)
        GB_TRY(write_records(root, "crossovers", crossover_fields, run->crossovers,
                             run->crossover_count, sizeof(crossover_result)));
    return GB_OK;
}

gb_status results_add_json(cJSON *root, const results *run) {
    cJSON *cases = NULL, *object = NULL;
    GB_TRY(write_all_but_cases(root, run, true));
    GB_TRY(json_add_array(root, "cases", &cases));
    for (size_t i = 0; i < run->case_count; i++) {
        GB_TRY(json_add_object(cases, NULL, &object));
        GB_TRY(write_case(object, &run->cases[i]));
    }
    return GB_OK;
}

gb_status results_write_json(FILE *out, const results *run) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, results_add_json(root, run));
}

/* Without the braces, so that they can join those of another object. It deletes `object`. */
static gb_status print_members(FILE *out, const char *before, cJSON *object, gb_status built,
                               const char *after) {
    char *text = built == GB_OK ? cJSON_Print(object) : NULL;
    cJSON_Delete(object);
    if (!text)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    text[strlen(text) - strlen("\n}")] = '\0';
    fprintf(out, "%s%s%s", before, text + strlen("{"), after);
    cJSON_free(text);
    return GB_OK;
}

gb_status results_write_json_news(FILE *out, const results *run, const case_result *latest,
                                  size_t warnings) {
    if (!latest) {
        cJSON *start = cJSON_CreateObject();
        GB_TRY(
            print_members(out, "{", start, write_warnings(start, run, 0), ",\n\t\"cases\": [\n"));
    }
    for (size_t i = 0; i < (latest ? 1 : run->case_count); i++) {
        cJSON *object = cJSON_CreateObject();
        gb_status built = write_case(object, latest ? latest : &run->cases[i]);
        if (built == GB_OK && latest && warnings < run->warning_count)
            built = write_warnings(object, run, warnings);
        fputs(latest || i > 0 ? "," : "", out);
        GB_TRY(json_finish(out, object, built));
    }
    return GB_OK;
}

gb_status results_write_json_ending(FILE *out, const results *run) {
    cJSON *rest = cJSON_CreateObject();
    return print_members(out, "],", rest, write_all_but_cases(rest, run, false), "\n}\n");
}
