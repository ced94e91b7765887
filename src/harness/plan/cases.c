#include "harness/plan/cases.h"

#include "base/status.h"
#include "harness/array_files.h"
#include "results/results.h"

#include <stdlib.h>
#include <string.h>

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

static gb_status add_parts(arena *owner, pointer_list *parts, const option *rows,
                           const void *target) {
    for (const option *row = rows; row->name; row++) {
        char value[GB_MESSAGE_SIZE];
        if (!row->in_id || !options_format(row, target, value, sizeof value))
            continue;
        char *part = arena_print(owner, "%s=%s", row->name, value);
        GB_TRY(part ? pointer_list_add(parts, owner, part) : GB_NO_MEMORY);
    }
    return GB_OK;
}

static gb_status name_parameters(arena *owner, const request *asked, planned_case *planned) {
    const case_spec *spec = &planned->spec;
    pointer_list parts = {0};
    char *named = NULL;
    for (size_t i = 0; i < spec->input_count; i++)
        if (!(named = arena_print(owner, "%s%s%s", i ? named : "input=", i ? "," : "",
                                  input_name(&asked->inputs, spec->inputs[i]))))
            return GB_NO_MEMORY;
    if (named) {
        GB_TRY(pointer_list_add(&parts, owner, named));
        GB_TRY(add_parts(owner, &parts, io_table_option_rows, &spec->table));
    }
    GB_TRY(add_parts(owner, &parts, spec->workload->option_rows, spec->options));
    GB_TRY(add_parts(owner, &parts, sampling_options, asked));
    if (parts.count > 1)
        qsort(parts.items, parts.count, sizeof *parts.items, compare_texts);
    for (size_t i = 0; i < parts.count; i++)
        if (!(planned->parameters = arena_print(owner, "%s%s%s", i ? planned->parameters : "",
                                                i ? "/" : "", (const char *)parts.items[i])))
            return GB_NO_MEMORY;
    return GB_OK;
}

static gb_status name_case(arena *owner, planned_case *planned) {
    const case_spec *spec = &planned->spec;
    char size[SIZE_TEXT];
    size_format(spec->input_count && !planned->data.is_loaded ? &spec->size : &planned->data.size,
                size);
    char *id = arena_print(owner, "%s/%s/%s%s%s", spec->workload->view.name,
                           precision_names[spec->precision], size, planned->parameters ? "/" : "",
                           planned->parameters ? planned->parameters : "");
    planned->id = id;
    return id ? mask_invalid_bytes(id) : GB_NO_MEMORY;
}

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* In what the id leaves out. */
static bool same_settings(const planned_case *a, const planned_case *b) {
    const measure_settings *x = &a->measure, *y = &b->measure;
    const io_table_options *s = &a->spec.table, *t = &b->spec.table;
    bool same = a->spec.seed == b->spec.seed && x->threads == y->threads &&
                x->repeats == y->repeats && x->max_time == y->max_time &&
                x->plan_time == y->plan_time && x->time_limit == y->time_limit &&
                same_text(x->implementations, y->implementations) && s->skip == t->skip &&
                s->header == t->header && same_text(s->separator, t->separator) &&
                a->spec.input_count == b->spec.input_count;
    for (size_t i = 0; same && i < a->spec.input_count; i++)
        same = strcmp(a->spec.inputs[i], b->spec.inputs[i]) == 0;
    return same;
}

/* A size at which to learn the types and the number of the arrays that the user's files will fill.
 */
static gb_status sample_size(const gb_workload *kind, case_size *size) {
    size_list sizes;
    GB_TRY(sizes_parse(kind->default_sizes ? kind->default_sizes : "1024", kind, &sizes));
    *size = sizes.items[0];
    return GB_OK;
}

static gb_status declare(case_problem *data, const case_spec *spec) {
    case_size size = spec->size;
    if (size.count == 0 && spec->workload->view.files_per_case == 0)
        GB_TRY(sample_size(&spec->workload->view, &size));
    return problem_declare(data, spec, &size);
}

static gb_status list_case(case_list *list, const request *asked, planned_case *added) {
    GB_TRY(declare(&added->data, &added->spec));
    GB_TRY(name_parameters(&list->owned, asked, added));
    GB_TRY(name_case(&list->owned, added));
    size_t place = 0;
    if (name_index_find(&list->by_id, added->id, &place)) {
        planned_case *known = list->all.items[place];
        known->measure.timings |= added->measure.timings;
        return same_settings(known, added)
                   ? GB_OK
                   : gb_fail(GB_INVALID, "%s is asked for twice, with different settings",
                             added->id);
    }
    if (list->all.count == MAX_CASES)
        return gb_fail(GB_INVALID, "a run has at most %d cases", MAX_CASES);
    GB_TRY(name_index_add(&list->by_id, &list->owned, added->id, list->all.count));
    GB_TRY(pointer_list_add(&list->all, &list->owned, added));
    *(list->last ? &list->last->next : &list->first) = added;
    list->last = added;
    return GB_OK;
}

static gb_status add_case(case_list *list, const request *asked, const case_spec *spec) {
    planned_case *added = arena_allocate(&list->owned, 1, sizeof *added);
    if (!added)
        return GB_NO_MEMORY;
    *added = (planned_case){.spec = *spec, .measure = asked->measure};
    if (added->measure.time_limit == 0)
        added->measure.time_limit = spec->workload->view.time_limit;
    gb_status status = list_case(list, asked, added);
    if (list->last != added)
        problem_release(&added->data);
    return status;
}

static gb_status add_sizes(case_list *list, const request *asked, case_spec spec) {
    const gb_workload *kind = &spec.workload->view;
    size_list sizes;
    if (!asked->sizes && !kind->default_sizes)
        return gb_fail(GB_INVALID, "%s has no default sizes; give --sizes", kind->name);
    GB_TRY(sizes_parse(asked->sizes ? asked->sizes : kind->default_sizes, kind, &sizes));
    for (size_t i = 0; i < sizes.count; i++) {
        spec.size = sizes.items[i];
        GB_TRY(add_case(list, asked, &spec));
    }
    return GB_OK;
}

/* Files of plain arrays may leave the size open, so there one may be given. */
static gb_status count_files(const request *asked, case_spec *spec, size_t *files) {
    const gb_workload *kind = &spec->workload->view;
    size_list sizes = {.count = 0};
    *files = kind->files_per_case;
    if (asked->sizes && *files == 0)
        GB_TRY(sizes_parse(asked->sizes, kind, &sizes));
    if (asked->sizes && sizes.count != 1)
        return gb_fail(GB_INVALID, "%s and --input exclude each other: a file has its own size",
                       *files ? "--sizes" : "several --sizes");
    if (*files > 0)
        return GB_OK;
    if (asked->sizes)
        spec->size = sizes.items[0];
    case_problem trial = {0};
    gb_status status = declare(&trial, spec);
    *files = array_files_count(&trial);
    problem_release(&trial);
    if (status == GB_OK && *files != 1 && *files != asked->inputs.count)
        return gb_fail(GB_INVALID, "%s takes --input %zu times: once for each array that it reads",
                       kind->name, *files);
    return status;
}

static gb_status add_inputs(case_list *list, const request *asked, case_spec spec) {
    size_t files = 0, count = spec.input_count = asked->inputs.count;
    GB_TRY(count_files(asked, &spec, &files));
    if (files > 1 && count > files)
        return gb_fail(GB_INVALID, "%s takes --input at most %zu times", spec.workload->view.name,
                       files);
    const char **paths = arena_allocate(&list->owned, count, sizeof *paths);
    if (!paths)
        return GB_NO_MEMORY;
    memcpy(paths, asked->inputs.items, count * sizeof *paths);
    spec.input_count = files == 1 ? 1 : count;
    for (spec.inputs = paths; spec.inputs < paths + count; spec.inputs += spec.input_count)
        GB_TRY(add_case(list, asked, &spec));
    return GB_OK;
}

static gb_status add_in_precision(case_list *list, const request *asked, case_spec spec) {
    size_list sizes;
    int index = -1;
    GB_TRY(sizes_from_option(spec.workload, spec.options, &sizes, &index));
    if (index < 0)
        return asked->inputs.count ? add_inputs(list, asked, spec) : add_sizes(list, asked, spec);
    if (asked->sizes)
        return gb_fail(GB_INVALID, "--sizes and --%s exclude each other",
                       spec.workload->option_rows[index].name);
    for (size_t i = 0; i < sizes.count; i++) {
        spec.size = sizes.items[i];
        GB_TRY(asked->inputs.count ? add_inputs(list, asked, spec) : add_case(list, asked, &spec));
    }
    return GB_OK;
}

static gb_status check_name_is_free(const case_list *list, const workload *kind) {
    for (const planned_case *each = list->first; each; each = each->next) {
        const workload *other = each->spec.workload;
        if (other != kind && strcmp(other->view.name, kind->view.name) == 0)
            return gb_fail(GB_INVALID,
                           "two different workloads, or one with different flags, are named '%s'",
                           kind->view.name);
    }
    return GB_OK;
}

gb_status cases_add(case_list *list, const workload *kind, const option_value *options,
                    const request *asked) {
    const gb_workload *view = &kind->view;
    case_spec spec = {.workload = kind, .seed = asked->seed, .options = options};
    unsigned precisions = asked->precisions ? asked->precisions : 1U << view->default_precision;
    if (asked->inputs.count)
        spec.table = asked->table;
    GB_TRY(check_name_is_free(list, kind));
    for (int precision = 0; precision_names[precision]; precision++) {
        if (!(precisions >> precision & 1))
            continue;
        if (!(view->precisions >> precision & 1))
            return gb_fail(GB_INVALID, "%s does not run in %s", view->name,
                           precision_names[precision]);
        spec.precision = (gb_precision)precision;
        GB_TRY(add_in_precision(list, asked, spec));
    }
    return GB_OK;
}

gb_status cases_read_inputs(case_list *list) {
    for (planned_case *each = list->first; each; each = each->next) {
        if (each->spec.input_count == 0)
            continue;
        GB_TRY(problem_load(&each->data, each->spec.inputs, each->spec.input_count));
        GB_TRY(name_case(&list->owned, each));
    }
    return GB_OK;
}

void cases_free(case_list *list) {
    for (planned_case *each = list->first; each; each = each->next)
        problem_release(&each->data);
    arena_free(&list->owned);
    *list = (case_list){0};
}
