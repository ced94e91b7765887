#include "harness/plan/suite.h"

#include "base/json.h"
#include "base/number.h"
#include "base/status.h"
#include "harness/workloads.h"

#include <math.h>
#include <string.h>

enum { SUITE_SCHEMA = 1, MAX_LIST_ITEMS = 1000 };

static const cJSON *member_of(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* A value as it would be typed on the command line, after `before`. */
static gb_status spell(arena *owner, const char *before, const cJSON *value, const char **text) {
    char digits[IO_NUMBER_SIZE + 1];
    const char *spelled = digits;
    double number = cJSON_GetNumberValue(value);
    if (cJSON_IsString(value))
        spelled = value->valuestring;
    else if (cJSON_IsBool(value))
        spelled = cJSON_IsTrue(value) ? "true" : "false";
    else if (!isfinite(number))
        return gb_fail(GB_INVALID, "a value is a string, a number, true, false or a list of these");
    else if (number >= 0 && number < 0x1p53 && number == floor(number))
        *io_format_count(digits, (uint64_t)number) = '\0';
    else
        *io_format_double(digits, number) = '\0';
    *text = arena_print(owner, "%s%s", before, spelled);
    return *text ? GB_OK : GB_NO_MEMORY;
}

static gb_status spell_path(const suite_file *suite, arena *owner, const cJSON *value,
                            const char **text) {
    const char *path = cJSON_GetStringValue(value);
    bool relative = path && path[0] != '/' && strcmp(path, "-") != 0;
    int folder_length = relative ? (int)(basename(suite->source) - suite->source) : 0;
    const char *folder = arena_print(owner, "%.*s", folder_length, suite->source);
    return folder ? spell(owner, folder, value, text) : GB_NO_MEMORY;
}

/* A list repeats an option that may be repeated, and is otherwise joined with commas. */
static gb_status set_option(const suite_file *suite, arena *owner, const option_group *groups,
                            const cJSON *value) {
    const option *row = options_find(groups, value->string);
    bool is_list = cJSON_IsArray(value), repeats = row && row->type == OPTION_TEXTS;
    if (is_list && (!value->child || cJSON_GetArraySize(value) > MAX_LIST_ITEMS))
        return gb_fail(GB_INVALID, "a list has from 1 to %d items", MAX_LIST_ITEMS);
    const char *text = "";
    for (const cJSON *item = is_list ? value->child : value; item;
         item = is_list ? item->next : NULL) {
        if (strcmp(value->string, "input") == 0)
            GB_TRY(spell_path(suite, owner, item, &text));
        else if (!repeats && *text && !(text = arena_print(owner, "%s,", text)))
            return GB_NO_MEMORY;
        else
            GB_TRY(spell(owner, repeats ? "" : text, item, &text));
        GB_TRY(repeats ? options_set(groups, value->string, text) : GB_OK);
    }
    return repeats ? GB_OK : options_set(groups, value->string, text);
}

static gb_status set_member(const suite_file *suite, arena *owner, const option_group *groups,
                            const cJSON *value) {
    gb_status status = value ? set_option(suite, owner, groups, value) : GB_OK;
    return status == GB_OK ? GB_OK : gb_fail(status, "\"%s\": %s", value->string, gb_last_error());
}

static gb_status open_workload(const suite_file *suite, arena *owner, const cJSON *shared,
                               const cJSON *run, const workload **kind) {
    const cJSON *named = member_of(run, "workload");
    const char *word = cJSON_GetStringValue(named);
    if (!word)
        return gb_fail(GB_INVALID, "it must be an object with a \"workload\"");
    if (!suite->build || !is_workload_file(word))
        return workloads_open(word, NULL, kind);
    build_settings build = {0};
    const option_group groups[] = {{build_options, &build}, {0}};
    GB_TRY(set_member(suite, owner, groups, member_of(shared, "flags")));
    GB_TRY(set_member(suite, owner, groups, member_of(run, "flags")));
    if (build.flags.count > 0)
        GB_TRY(spell_path(suite, owner, &(cJSON){.type = cJSON_String, .valuestring = "."},
                          &build.folder));
    for (size_t i = 0; i < suite->build->flags.count; i++)
        GB_TRY(options_set(groups, "flags", suite->build->flags.items[i]));
    GB_TRY(spell_path(suite, owner, named, &word));
    return workloads_open(word, &build, kind);
}

/* `object` is a run or, if `is_shared`, the options of them all, which may be other workloads'. */
static gb_status set_options(const suite_file *suite, arena *owner, const cJSON *object,
                             bool is_shared, request *asked, const workload *kind,
                             option_value *options) {
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add_request(groups, asked);
    groups_add(groups, build_options, NULL);
    GB_TRY(groups_add_workload(groups, kind, options));
    if (is_shared) {
        GB_TRY(options_reset(groups));
        groups_add_other_workloads(groups);
    }
    if (member_of(object, "sizes") || member_of(object, "input")) { /* replaces the suite's */
        asked->sizes = NULL;
        asked->inputs.count = 0;
    }
    const cJSON *value = NULL;
    cJSON_ArrayForEach(value, object) {
        if (member_of(object, value->string) != value)
            return gb_fail(GB_INVALID, "\"%s\" occurs twice", value->string);
        if (is_shared || strcmp(value->string, "workload") != 0)
            GB_TRY(set_member(suite, owner, groups, value));
    }
    return GB_OK;
}

/* Without a list it only opens the workload. */
static gb_status add_run(const suite_file *suite, arena *owner, const cJSON *shared,
                         const cJSON *run, case_list *list) {
    const workload *kind = NULL;
    request asked = {0};
    GB_TRY(open_workload(suite, owner, shared, run, &kind));
    if (!list)
        return GB_OK;
    option_value *options = workload_new_options(kind, owner);
    if (!options)
        return GB_NO_MEMORY;
    GB_TRY(set_options(suite, owner, shared, true, &asked, kind, options));
    GB_TRY(set_options(suite, owner, run, false, &asked, kind, options));
    if (suite->override)
        GB_TRY(suite->override(&asked, kind, options, suite->context));
    return cases_add(list, kind, options, &asked);
}

static gb_status check_outline(const cJSON *root) {
    static const char *const known[] = {"$schema", "schema", "name", "description",
                                        "options", "runs",   NULL};
    const cJSON *schema = member_of(root, "schema"), *runs = member_of(root, "runs");
    const cJSON *options = member_of(root, "options"), *name = member_of(root, "name"),
                *item = NULL;
    if (schema && cJSON_GetNumberValue(schema) != SUITE_SCHEMA)
        return gb_fail(GB_INVALID,
                       "\"schema\" must be the number %d; for a newer suite, upgrade gpubench",
                       SUITE_SCHEMA);
    if (!cJSON_IsArray(runs) || !runs->child)
        return gb_fail(GB_INVALID, "not a suite, which has a list of \"runs\"");
    cJSON_ArrayForEach(item, root) {
        int index = choice_index(known, item->string);
        if (index < 0 || member_of(root, known[index]) != item)
            return gb_fail(GB_INVALID,
                           "\"%s\" is repeated, or is not one of schema, name, "
                           "description, options and runs",
                           item->string);
    }
    if ((options && !cJSON_IsObject(options)) || (name && !cJSON_IsString(name)))
        return gb_fail(GB_INVALID, "\"options\" must be an object, and \"name\" a string");
    return GB_OK;
}

static gb_status add_runs(const suite_file *suite, arena *owner, const cJSON *root, case_list *list,
                          const char **name) {
    GB_TRY(check_outline(root));
    const cJSON *run = NULL;
    int number = 0;
    cJSON_ArrayForEach(run, member_of(root, "runs")) {
        if (++number > MAX_LIST_ITEMS)
            return gb_fail(GB_INVALID, "a suite has at most %d runs", MAX_LIST_ITEMS);
        gb_status status = add_run(suite, owner, member_of(root, "options"), run, list);
        if (status != GB_OK)
            return gb_fail(status, "run %d: %s", number, gb_last_error());
    }
    *name = NULL;
    return member_of(root, "name") ? spell(owner, "", member_of(root, "name"), name) : GB_OK;
}

static gb_status read_suite(const suite_file *suite, arena *owner, case_list *list,
                            const char **name) {
    cJSON *root = NULL;
    GB_TRY(json_parse_object(suite->source, suite->text, suite->length, &root));
    gb_status status = add_runs(suite, owner, root, list, name);
    cJSON_Delete(root);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", suite->source, gb_last_error());
}

gb_status suite_open_workloads(const suite_file *suite) {
    arena owner = {0};
    gb_status status = read_suite(suite, &owner, NULL, &(const char *){NULL});
    arena_free(&owner);
    return status;
}

gb_status suite_add_cases(const suite_file *suite, case_list *list, const char **name) {
    return read_suite(suite, &list->owned, list, name);
}
