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

static gb_status set_input(const suite_file *suite, arena *owner, const option_group *groups,
                           const cJSON *value) {
    const char *path = cJSON_GetStringValue(value), *text = NULL;
    bool relative = path && path[0] != '/' && strcmp(path, "-") != 0;
    int folder_length = relative ? (int)(basename(suite->source) - suite->source) : 0;
    const char *folder = arena_print(owner, "%.*s", folder_length, suite->source);
    if (!folder)
        return GB_NO_MEMORY;
    GB_TRY(spell(owner, folder, value, &text));
    return options_set(groups, "input", text);
}

static gb_status set_option(const suite_file *suite, arena *owner, const option_group *groups,
                            const cJSON *value) {
    bool is_list = cJSON_IsArray(value), is_input = strcmp(value->string, "input") == 0;
    if (is_list && (!value->child || cJSON_GetArraySize(value) > MAX_LIST_ITEMS))
        return gb_fail(GB_INVALID, "a list has from 1 to %d items", MAX_LIST_ITEMS);
    const char *text = "";
    for (const cJSON *item = is_list ? value->child : value; item;
         item = is_list ? item->next : NULL) {
        if (is_input)
            GB_TRY(set_input(suite, owner, groups, item));
        else if (*text && !(text = arena_print(owner, "%s,", text)))
            return GB_NO_MEMORY;
        else
            GB_TRY(spell(owner, text, item, &text));
    }
    return is_input ? GB_OK : options_set(groups, value->string, text);
}

static gb_status set_options(const suite_file *suite, arena *owner, request *asked,
                             const workload *kind, const cJSON *object) {
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add_request(groups, asked, kind);
    if (member_of(object, "sizes") || member_of(object, "input")) { /* replaces the suite's */
        asked->sizes = NULL;
        asked->inputs.count = 0;
    }
    const cJSON *value = NULL;
    cJSON_ArrayForEach(value, object) {
        if (member_of(object, value->string) != value)
            return gb_fail(GB_INVALID, "\"%s\" occurs twice", value->string);
        bool names_workload = kind && strcmp(value->string, "workload") == 0;
        gb_status status = names_workload ? GB_OK : set_option(suite, owner, groups, value);
        if (status != GB_OK)
            return gb_fail(status, "\"%s\": %s", value->string, gb_last_error());
    }
    return GB_OK;
}

static gb_status add_run(const suite_file *suite, request asked, const cJSON *run,
                         case_list *list) {
    const char *name = cJSON_GetStringValue(member_of(run, "workload"));
    if (!name)
        return gb_fail(GB_INVALID, "it must be an object with a \"workload\"");
    const workload *kind = find_workload(name);
    if (!kind)
        return GB_INVALID;
    GB_TRY(set_options(suite, &list->owned, &asked, kind, run));
    if (suite->override)
        GB_TRY(suite->override(&asked, suite->context));
    return cases_add(list, kind, &asked);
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

static gb_status add_runs(const suite_file *suite, const cJSON *root, case_list *list,
                          const char **name) {
    GB_TRY(check_outline(root));
    request shared = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add_request(groups, &shared, NULL);
    GB_TRY(options_reset(groups));
    GB_TRY(set_options(suite, &list->owned, &shared, NULL, member_of(root, "options")));
    const cJSON *run = NULL;
    int number = 0;
    cJSON_ArrayForEach(run, member_of(root, "runs")) {
        if (++number > MAX_LIST_ITEMS)
            return gb_fail(GB_INVALID, "a suite has at most %d runs", MAX_LIST_ITEMS);
        gb_status status = add_run(suite, shared, run, list);
        if (status != GB_OK)
            return gb_fail(status, "run %d: %s", number, gb_last_error());
    }
    *name = NULL;
    return member_of(root, "name") ? spell(&list->owned, "", member_of(root, "name"), name) : GB_OK;
}

gb_status suite_add_cases(const suite_file *suite, case_list *list, const char **name) {
    cJSON *root = NULL;
    GB_TRY(json_parse_object(suite->source, suite->text, suite->length, &root));
    gb_status status = add_runs(suite, root, list, name);
    cJSON_Delete(root);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", suite->source, gb_last_error());
}
