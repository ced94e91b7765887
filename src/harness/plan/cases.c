#include "harness/plan/cases.h"

#include "base/status.h"
#include "harness/plan/sizes.h"
#include "results/results.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ID_PARTS = 32 };

/* A file's own name, so that an id does not depend on where the data is kept; but the whole path
 * where two inputs share a name. */
static const char *input_name(const text_list *inputs, const char *path) {
    for (size_t i = 0; i < inputs->count; i++)
        if (strcmp(inputs->items[i], path) != 0 &&
            strcmp(basename(inputs->items[i]), basename(path)) == 0)
            return path;
    return basename(path);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static gb_status name_parameters(arena *owner, const text_list *inputs, planned_case *planned) {
    const case_spec *spec = &planned->spec;
    const char *parts[MAX_ID_PARTS], *named = "input=";
    size_t count = 0;
    for (size_t i = 0; i < spec->input_count && named; i++)
        named =
            arena_print(owner, "%s%s%s", named, i ? "," : "", input_name(inputs, spec->inputs[i]));
    if (spec->input_count > 0 && !(parts[count++] = named))
        return GB_NO_MEMORY;
    for (const option *row = spec->workload->parameters; row && row->name; row++) {
        char value[GB_MESSAGE_SIZE];
        if (row->in_id && count < MAX_ID_PARTS &&
            options_format(row, spec->parameters, value, sizeof value) &&
            !(parts[count++] = arena_print(owner, "%s=%s", row->name, value)))
            return GB_NO_MEMORY;
    }
    qsort(parts, count, sizeof *parts, compare_texts);
    for (size_t i = 0; i < count; i++) {
        planned->parameters =
            i ? arena_print(owner, "%s/%s", planned->parameters, parts[i]) : parts[i];
        if (!planned->parameters)
            return GB_NO_MEMORY;
    }
    return GB_OK;
}

static gb_status name_case(arena *owner, planned_case *planned) {
    const case_spec *spec = &planned->spec;
    char size[SIZE_TEXT];
    size_format(&spec->size, size);
    char *id = arena_print(owner, "%s/%s/%s%s%s", spec->workload->name,
                           precision_names[spec->precision], size, planned->parameters ? "/" : "",
                           planned->parameters ? planned->parameters : "");
    planned->id = id;
    return id ? mask_invalid_bytes(id) : GB_NO_MEMORY;
}

static bool same_settings(const planned_case *a, const planned_case *b) {
    const measure_settings *x = &a->measure, *y = &b->measure;
    bool same = a->spec.seed == b->spec.seed && x->threads == y->threads &&
                x->repeats == y->repeats && x->max_time == y->max_time &&
                x->plan_time == y->plan_time;
    for (size_t i = 0; i < a->spec.input_count; i++)
        same = same && strcmp(a->spec.inputs[i], b->spec.inputs[i]) == 0;
    for (const option *row = a->spec.workload->parameters; row && row->name; row++) {
        char first[GB_MESSAGE_SIZE], second[GB_MESSAGE_SIZE];
        options_format(row, a->spec.parameters, first, sizeof first);
        options_format(row, b->spec.parameters, second, sizeof second);
        same = same && strcmp(first, second) == 0;
    }
    return same;
}

static gb_status add_case(case_list *list, const request *asked, const case_spec *spec) {
    planned_case added = {.spec = *spec, .measure = asked->measure};
    if (spec->workload->accept_case)
        GB_TRY(spec->workload->accept_case(spec));
    GB_TRY(name_parameters(&list->owned, &asked->inputs, &added));
    GB_TRY(name_case(&list->owned, &added));
    for (planned_case *known = list->first; known; known = known->next) {
        if (strcmp(known->id, added.id) != 0)
            continue;
        known->measure.timings |= added.measure.timings;
        return same_settings(known, &added)
                   ? GB_OK
                   : gb_fail(GB_INVALID, "%s is asked for twice, with different settings",
                             added.id);
    }
    if (list->count == MAX_CASES)
        return gb_fail(GB_INVALID, "a run has at most %d cases", MAX_CASES);
    planned_case *kept = arena_allocate(&list->owned, 1, sizeof *kept);
    if (!kept)
        return GB_NO_MEMORY;
    *kept = added;
    *(list->last ? &list->last->next : &list->first) = kept;
    list->last = kept;
    list->count++;
    return GB_OK;
}

static gb_status add_sizes(case_list *list, const request *asked, case_spec spec) {
    size_list sizes;
    GB_TRY(sizes_parse(asked->sizes ? asked->sizes : spec.workload->default_sizes,
                       spec.workload->accept_size, &sizes));
    for (size_t i = 0; i < sizes.count; i++) {
        spec.size = sizes.items[i];
        GB_TRY(add_case(list, asked, &spec));
    }
    return GB_OK;
}

static gb_status add_inputs(case_list *list, const request *asked, case_spec spec) {
    const workload *kind = spec.workload;
    if (asked->sizes)
        return gb_fail(GB_INVALID,
                       "--sizes and --input exclude each other: a file has its own size");
    spec.input_count = kind->inputs_per_case == 1 ? 1 : asked->inputs.count;
    if (spec.input_count > kind->inputs_per_case)
        return gb_fail(GB_INVALID, "%s takes --input at most %zu times", kind->name,
                       kind->inputs_per_case);
    for (size_t first = 0; first < asked->inputs.count; first += spec.input_count) {
        for (size_t i = 0; i < spec.input_count; i++)
            spec.inputs[i] = asked->inputs.items[first + i];
        GB_TRY(add_case(list, asked, &spec));
    }
    return GB_OK;
}

gb_status cases_add(case_list *list, const workload *kind, const request *asked) {
    case_spec spec = {.workload = kind, .seed = asked->seed};
    memcpy(spec.parameters, request_parameters(asked, kind), sizeof spec.parameters);
    for (int precision = 0; precision_names[precision]; precision++) {
        if (!(asked->precisions >> precision & 1))
            continue;
        if (!(kind->precisions >> precision & 1))
            return gb_fail(GB_INVALID, "%s does not run in %s", kind->name,
                           precision_names[precision]);
        spec.precision = (gb_precision)precision;
        GB_TRY(asked->inputs.count ? add_inputs(list, asked, spec) : add_sizes(list, asked, spec));
    }
    return GB_OK;
}

gb_status cases_read_inputs(case_list *list, gb_device *cpu) {
    for (planned_case *each = list->first; each; each = each->next) {
        case_spec *spec = &each->spec;
        if (spec->input_count == 0)
            continue;
        GB_TRY(spec->workload->load(spec, spec->inputs, spec->input_count, cpu, &each->loaded));
        spec->size = each->loaded.size;
        GB_TRY(name_case(&list->owned, each));
    }
    return GB_OK;
}

void cases_free(case_list *list) {
    for (planned_case *each = list->first; each; each = each->next)
        problem_release(each->spec.workload, &each->loaded);
    arena_free(&list->owned);
    *list = (case_list){0};
}
