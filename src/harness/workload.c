#include "harness/workload.h"

#include "base/status.h"
#include "harness/plan/sizes.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_TIME_LIMIT = 60, CUBIC_DOUBLING_COST = 8, LONGEST_NAME = 63 };

gb_implementation *gb_add_implementation(gb_workload *view, const char *name, gb_side side,
                                         gb_function *run) {
    static gb_implementation spare;
    workload *kind = (workload *)view;
    gb_implementation *added =
        builder_add(&kind->build, &kind->implementations, sizeof *added, &spare);
    *added = (gb_implementation){.name = name, .side = side, .run = run};
    return added;
}

gb_option *gb_add_option(gb_workload *view, const char *name, gb_option_type type,
                         const char *initial, const char *help) {
    static gb_option spare;
    workload *kind = (workload *)view;
    gb_option *added = builder_add(&kind->build, &kind->options, sizeof *added, &spare);
    *added = (gb_option){.name = name,
                         .type = type,
                         .initial = initial,
                         .help = help,
                         .min = type == GB_OPTION_WHOLE ? 0 : -INFINITY,
                         .max = INFINITY};
    return added;
}

gb_metric *gb_add_metric(gb_workload *view, const char *name, const char *label,
                         gb_metric_format format) {
    static gb_metric spare;
    workload *kind = (workload *)view;
    gb_metric *added = builder_add(&kind->build, &kind->metrics, sizeof *added, &spare);
    *added = (gb_metric){.name = name, .label = label, .format = format, .headline = true};
    return added;
}

/* Names go into ids, file names and lists on the command line. */
static gb_status check_name(const char *what, const char *name) {
    if (!name || !*name || strlen(name) > LONGEST_NAME || name[strcspn(name, "/,=\t\r\n")])
        return gb_fail(GB_INVALID,
                       "%s is named '%.80s'; a name has 1 to %d bytes, and no slash, comma, equals "
                       "sign or line break",
                       what, name ? name : "", LONGEST_NAME);
    return GB_OK;
}

static gb_status check_implementations(const workload *kind) {
    if (kind->implementations.count == 0)
        return gb_fail(GB_INVALID, "it has no implementation; call gb_add_implementation()");
    for (size_t i = 0; i < kind->implementations.count; i++) {
        const gb_implementation *code = workload_implementation(kind, i);
        GB_TRY(check_name("an implementation", code->name));
        if (!code->run || (code->side != GB_ON_CPU && code->side != GB_ON_GPU))
            return gb_fail(GB_INVALID, "the implementation '%s' lacks its function or its side",
                           code->name);
        for (size_t j = 0; j < i; j++)
            if (workload_implementation(kind, j)->side == code->side &&
                strcasecmp(workload_implementation(kind, j)->name, code->name) == 0)
                return gb_fail(GB_INVALID, "two implementations on one side are named '%s'",
                               code->name);
    }
    return GB_OK;
}

static gb_status check_judging(const workload *kind) {
    const gb_workload *view = &kind->view;
    if (!view->reference && !view->check)
        return gb_fail(GB_INVALID, "nothing would check its results; set `reference` and "
                                   "`tolerance`, or `check`");
    if (view->reference && !workload_reference(kind))
        return gb_fail(GB_INVALID, "its reference, '%s', is not one of its implementations",
                       view->reference);
    if (!(view->tolerance >= 0 && view->tolerance < 1))
        return gb_fail(GB_INVALID,
                       "its tolerance is %g; a relative error is at least 0 and below 1",
                       view->tolerance);
    return GB_OK;
}

static gb_status describe_option(const gb_option *given, size_t index, option *row) {
    static const option_type types[] = {[GB_OPTION_FLAG] = OPTION_FLAG,
                                        [GB_OPTION_WHOLE] = OPTION_WHOLE,
                                        [GB_OPTION_REAL] = OPTION_REAL,
                                        [GB_OPTION_TEXT] = OPTION_TEXT,
                                        [GB_OPTION_CHOICE] = OPTION_CHOICE};
    GB_TRY(check_name("an option", given->name));
    bool has_choices = given->choices && given->choices[0];
    if ((size_t)given->type >= GB_COUNT_OF(types) ||
        has_choices != (given->type == GB_OPTION_CHOICE))
        return gb_fail(GB_INVALID, "the type of --%s and its choices do not go together",
                       given->name);
    if (given->accept_size && (given->type != GB_OPTION_TEXT || given->initial))
        return gb_fail(GB_INVALID, "--%s lists sizes, so it must be text without a default",
                       given->name);
    *row = (option){.name = given->name,
                    .letter = given->letter,
                    .type = types[given->type],
                    .offset = index * sizeof(option_value),
                    .initial = given->initial,
                    .min = given->min,
                    .max = given->max != 0 ? given->max : DBL_TRUE_MIN, /* a row's 0 is no limit */
                    .above_min = given->above_min,
                    .choices = given->choices,
                    .in_id = !given->accept_size,
                    .value_name = given->value_name,
                    .help = given->help};
    return GB_OK;
}

static gb_status describe_options(workload *kind) {
    option *rows = arena_allocate(&kind->build.owned, kind->options.count + 1, sizeof *rows);
    if (!(kind->option_rows = rows))
        return GB_NO_MEMORY;
    for (size_t i = 0; i < kind->options.count; i++) {
        option row;
        GB_TRY(describe_option(kind->options.items[i], i, &row));
        if (options_find((option_group[]){{rows, NULL}, {0}}, row.name))
            return gb_fail(GB_INVALID, "two options are named --%s", row.name);
        rows[i] = row;
    }
    kind->command_options = workload_new_options(kind, &kind->build.owned);
    return kind->command_options ? GB_OK : GB_INVALID;
}

static gb_status describe_for_results(workload *kind) {
    static const char *const formats[] = {[GB_AS_NUMBER] = METRIC_NUMBER,
                                          [GB_AS_COUNT] = METRIC_COUNT,
                                          [GB_AS_PERCENT] = METRIC_PERCENT,
                                          [GB_AS_ERROR] = METRIC_ERROR};
    const gb_workload *view = &kind->view;
    metric_description *all = arena_allocate(&kind->build.owned, kind->metrics.count, sizeof *all);
    if (!all)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < kind->metrics.count; i++) {
        const gb_metric *metric = kind->metrics.items[i];
        GB_TRY(check_name("a metric", metric->name));
        all[i] = (metric_description){
            metric->name, metric->label,
            (size_t)metric->format < GB_COUNT_OF(formats) ? formats[metric->format] : NULL,
            metric->headline};
    }
    const char *error_label = view->error_label || view->check
                                  ? view->error_label
                                  : "the worst value's relative difference from the reference's";
    kind->described = (workload_description){view->name,         view->title, view->size_label,
                                             view->result_label, all,         kind->metrics.count,
                                             error_label,        view->note};
    return GB_OK;
}

static gb_status complete_sizes(gb_workload *view) {
    if (view->dimensions < 1 || view->dimensions > MAX_DIMENSIONS)
        return gb_fail(GB_INVALID, "a size has from 1 to %d dimensions", MAX_DIMENSIONS);
    view->doubling_cost = fmax(view->doubling_cost, 1);
    if (view->precisions == 0)
        view->precisions = 1U << (view->default_precision & 31);
    for (unsigned precision = 0; precision_names[precision]; precision++)
        if (precision == view->default_precision && view->precisions >> precision & 1)
            return GB_OK;
    return gb_fail(GB_INVALID, "its default precision is not among its precisions");
}

gb_status workload_define(workload *kind, const gb_workload_entry *entry,
                          const char *default_name) {
    if (entry->version > GB_WORKLOAD_VERSION || entry->size > GB_WORKLOAD_SIZE)
        return gb_fail(GB_INVALID, "it was built with a later gpubench_workload.h than this "
                                   "gpubench has; upgrade gpubench, or build it again");
    gb_workload *view = &kind->view;
    *view = (gb_workload){.name = default_name,
                          .size_label = "size",
                          .dimensions = 1,
                          .doubling_cost = CUBIC_DOUBLING_COST,
                          .time_limit = DEFAULT_TIME_LIMIT};
    kind->launch_error = entry->launch_error;
    entry->define(view);
    GB_TRY(builder_finish(&kind->build, GB_OK));
    GB_TRY(check_name("the workload", view->name));
    view->title = view->title ? view->title : view->name;
    if (!view->declare)
        return gb_fail(GB_INVALID, "it states no arrays; set `declare`");
    GB_TRY(check_implementations(kind));
    GB_TRY(check_judging(kind));
    GB_TRY(complete_sizes(view));
    GB_TRY(describe_options(kind));
    return describe_for_results(kind);
}

const gb_implementation *workload_reference(const workload *kind) {
    const gb_implementation *found = NULL;
    for (size_t i = 0; kind->view.reference && i < kind->implementations.count; i++) {
        const gb_implementation *code = workload_implementation(kind, i);
        if (strcmp(code->name, kind->view.reference) == 0 && (!found || code->side == GB_ON_CPU))
            found = code;
    }
    return found;
}

bool workload_has_side(const workload *kind, gb_side side) {
    for (size_t i = 0; i < kind->implementations.count; i++)
        if (workload_implementation(kind, i)->side == side)
            return true;
    return false;
}

option_value *workload_new_options(const workload *kind, arena *owner) {
    option_value *values = arena_allocate(owner, kind->options.count, sizeof *values);
    return values && options_reset((option_group[]){{kind->option_rows, values}, {0}}) == GB_OK
               ? values
               : NULL;
}
