#include "base/json.h"
#include "base/status.h"
#include "report/verdicts.h"

#include <math.h>

enum { COMPARISON_SCHEMA = 1 };

static gb_status add_side(cJSON *entry, const char *name, const timing_result *timing) {
    cJSON *side = NULL, *rounds = NULL;
    if (timing->status != STATUS_OK)
        return json_add(entry, name, cJSON_CreateNull());
    GB_TRY(json_add_object(entry, name, &side));
    GB_TRY(json_add(side, "seconds", json_number(timing->seconds.value)));
    GB_TRY(json_add_array(side, "rounds", &rounds));
    for (size_t i = 0; i < timing->rounds.count; i++)
        GB_TRY(json_add(rounds, NULL, json_number(timing->rounds.values[i])));
    return GB_OK;
}

gb_status json_add_ratio(cJSON *parent, estimate ratio) {
    cJSON *object = NULL;
    GB_TRY(json_add_object(parent, "ratio", &object));
    GB_TRY(json_add(object, "value", json_number(ratio.value)));
    GB_TRY(json_add(object, "low", json_number(ratio.low)));
    return json_add(object, "high", json_number(ratio.high));
}

static gb_status add_row(cJSON *list, const comparison_row *row) {
    cJSON *entry = NULL;
    GB_TRY(json_add_object(list, NULL, &entry));
    GB_TRY(json_add(entry, "id", json_text(row->id)));
    GB_TRY(json_add(entry, "timing", json_text(row->timing)));
    GB_TRY(json_add(entry, "implementation", json_text(row->implementation)));
    GB_TRY(json_add(entry, "verdict", json_text(verdict_names[row->verdict])));
    GB_TRY(json_add(entry, "reason", json_text(row->reason)));
    GB_TRY(json_add(entry, "basis", json_text(basis_names[row->basis])));
    GB_TRY(json_add(entry, "pairs", json_number(row->pairs ? (double)row->pairs : NAN)));
    GB_TRY(json_add_ratio(entry, row->ratio));
    GB_TRY(json_add(entry, "threshold", json_number(row->threshold)));
    GB_TRY(json_add(entry, "detectable", json_number(row->detectable)));
    GB_TRY(add_side(entry, "base", row->base));
    return add_side(entry, "new", row->changed);
}

gb_status json_add_fact_changes(cJSON *parent, const char *name, const fact_change *changes,
                                size_t count) {
    cJSON *list = NULL, *entry = NULL;
    GB_TRY(json_add_array(parent, name, &list));
    for (size_t i = 0; i < count; i++) {
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(json_add(entry, "name", json_text(changes[i].name)));
        GB_TRY(json_add(entry, "base", json_text(changes[i].base)));
        GB_TRY(json_add(entry, "new", json_text(changes[i].changed)));
    }
    return GB_OK;
}

gb_status json_add_notes(cJSON *parent, const results *store) {
    cJSON *list = NULL, *entry = NULL;
    GB_TRY(json_add_array(parent, "notes", &list));
    for (size_t i = 0; i < store->warning_count; i++) {
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(json_add(entry, "code", json_text(store->warnings[i].code)));
        GB_TRY(json_add(entry, "message", json_text(store->warnings[i].message)));
    }
    return GB_OK;
}

static gb_status build(cJSON *root, const comparison *made) {
    cJSON *list = NULL;
    GB_TRY(json_add(root, "schema", json_number(COMPARISON_SCHEMA)));
    GB_TRY(json_add(root, "outcome", json_text(outcome_names[made->outcome])));
    GB_TRY(json_add(root, "failure", json_text(made->failure)));
    GB_TRY(json_add(root, "base", json_text(made->base_name)));
    GB_TRY(json_add(root, "new", json_text(made->new_name)));
    GB_TRY(json_add(root, "pairs", json_number(made->pairs ? (double)made->pairs : NAN)));
    GB_TRY(json_add(root, "unchecked", cJSON_CreateBool(made->unchecked)));
    GB_TRY(json_add_array(root, "verdicts", &list));
    for (size_t i = 0; i < made->row_count; i++)
        GB_TRY(add_row(list, &made->rows[i]));
    GB_TRY(json_add_fact_changes(root, "changes", made->changes, made->change_count));
    return json_add_notes(root, &made->store);
}

gb_status verdicts_write_json(FILE *out, const void *content) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, build(root, content));
}
