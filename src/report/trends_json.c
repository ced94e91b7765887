#include "base/json.h"
#include "base/status.h"
#include "report/trends.h"
#include "report/verdicts.h"

enum { HISTORY_SCHEMA = 1 };

static gb_status add_subject(cJSON *entry, const history_line *line) {
    GB_TRY(json_add(entry, "machine", json_text(line->machine->name)));
    GB_TRY(json_add(entry, "id", json_text(line->subject->id)));
    GB_TRY(json_add(entry, "timing", json_text(line->subject->timing)));
    return json_add(entry, "implementation", json_text(line->subject->implementation));
}

static gb_status add_origin(cJSON *entry, const history_run *run) {
    GB_TRY(json_add(entry, "revision", json_text(run->revision)));
    GB_TRY(json_add(entry, "date", json_text(run->date)));
    return json_add(entry, "file", json_text(run->file));
}

static gb_status add_change(cJSON *list, const history *all, const history_change *change) {
    const history_point *first = &change->line->points[change->after->first];
    cJSON *entry = NULL;
    GB_TRY(json_add_object(list, NULL, &entry));
    GB_TRY(add_origin(entry, first->run));
    GB_TRY(json_add(entry, "run", cJSON_CreateNumber((double)(first->run - all->runs))));
    GB_TRY(json_add(entry, "previous_revision", json_text(first[-1].run->revision)));
    GB_TRY(add_subject(entry, change->line));
    GB_TRY(json_add(entry, "before", json_number(change->after[-1].seconds)));
    GB_TRY(json_add(entry, "after", json_number(change->after->seconds)));
    GB_TRY(json_add_ratio(entry, change->after->ratio));
    GB_TRY(json_add(entry, "recent_slowdown", cJSON_CreateBool(change->is_alarm)));
    return json_add_fact_changes(entry, "also_changed", change->together, change->together_count);
}

static gb_status add_line(cJSON *list, const history *all, const history_line *line) {
    cJSON *entry = NULL, *runs = NULL, *seconds = NULL;
    GB_TRY(json_add_object(list, NULL, &entry));
    GB_TRY(add_subject(entry, line));
    GB_TRY(json_add_array(entry, "runs", &runs));
    GB_TRY(json_add_array(entry, "seconds", &seconds));
    for (const history_point *each = line->points; each < line->points + line->point_count;
         each++) {
        GB_TRY(json_add(runs, NULL, cJSON_CreateNumber((double)(each->run - all->runs))));
        GB_TRY(json_add(seconds, NULL, json_number(each->reading->seconds)));
    }
    return GB_OK;
}

static gb_status add_files(cJSON *root, const history *all) {
    cJSON *list = NULL, *entry = NULL;
    GB_TRY(json_add_array(root, "skipped", &list));
    for (size_t i = 0; i < all->skipped_count; i++) {
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(json_add(entry, "file", json_text(all->skipped[i].file)));
        GB_TRY(json_add(entry, "reason", json_text(all->skipped[i].reason)));
    }
    GB_TRY(json_add_array(root, "runs", &list));
    for (size_t i = 0; i < all->run_count; i++) {
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(add_origin(entry, &all->runs[i]));
        GB_TRY(json_add(entry, "machine", json_text(all->machines[all->runs[i].machine].name)));
    }
    return GB_OK;
}

static gb_status build(cJSON *root, const history *all) {
    cJSON *list = NULL;
    GB_TRY(json_add(root, HISTORY_SCHEMA_NAME, json_number(HISTORY_SCHEMA)));
    GB_TRY(
        json_add(root, "outcome",
                 json_text(outcome_names[all->alarm_count ? OUTCOME_REGRESSED : OUTCOME_PASSED])));
    GB_TRY(json_add_array(root, "changes", &list));
    for (size_t i = 0; i < all->change_count; i++)
        GB_TRY(add_change(list, all, &all->changes[i]));
    GB_TRY(json_add_notes(root, &all->store));
    GB_TRY(add_files(root, all));
    GB_TRY(json_add_array(root, "lines", &list));
    for (size_t i = 0; i < all->line_count; i++)
        GB_TRY(add_line(list, all, &all->lines[i]));
    return GB_OK;
}

gb_status trends_write_json(FILE *out, const void *content) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, build(root, content));
}
