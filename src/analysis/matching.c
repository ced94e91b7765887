/* Which timings of two runs are set against each other, and what their statuses alone decide. */
#include "analysis/comparison.h"
#include "base/span.h"
#include "base/status.h"
#include "results/results_fields.h"

#include <math.h>
#include <string.h>

typedef struct {
    const comparison_rules *rules;
    comparison *made;
} matching;

const char *const no_base_reasons[] = {[STATUS_ABSENT] = "not in the base run",
                                       [STATUS_UNAVAILABLE] = "the base had no GPU",
                                       [STATUS_SKIPPED] = "the base skipped it",
                                       [STATUS_FAILED] = "the base failed",
                                       [STATUS_WRONG] = "the base's result was wrong"};

/* Takes the next name off a list with commas; `rest` becomes NULL after the last. */
static io_span next_name(const char **rest) {
    const char *start = *rest, *end = strchrnul(start, ',');
    *rest = *end ? end + 1 : NULL;
    return io_trim((io_span){start, end});
}

static bool is_judged(const comparison_rules *rules, const char *timing) {
    for (const char *rest = rules->timings; rest;)
        if (io_same_text(next_name(&rest), io_span_of(timing)))
            return true;
    return !rules->timings;
}

static bool holds_timing(const results *run, io_span name) {
    for (const case_result *each = run->cases; each < run->cases + run->case_count; each++)
        for (size_t i = 0; i < each->timings.count; i++)
            if (io_same_text(name, io_span_of(each->timings.items[i].name)))
                return true;
    return false;
}

static gb_status check_timings(const char *rest, const results *base, const results *changed) {
    while (rest) {
        io_span name = next_name(&rest);
        io_excerpt shown = io_show(name);
        if (choice_index(timing_names, shown.text) < 0 && !holds_timing(base, name) &&
            !holds_timing(changed, name))
            return gb_fail(GB_INVALID, "--timings: neither run has a timing named '%s'",
                           shown.text);
    }
    return GB_OK;
}

static bool settle(comparison_row *row, verdict found, const char *reason) {
    row->verdict = found;
    row->reason = reason;
    return true;
}

/* A library that was merely found and never worked is not the change's fault. */
static bool is_broken(const timing_result *base, const timing_result *changed) {
    return changed->status >= STATUS_FAILED && (!changed->optional || base->status == STATUS_OK);
}

static comparison_basis basis_of(const comparison_row *row, const comparison_rules *rules) {
    if (rules->pairing != BASIS_NONE)
        return rules->pairing;
    return row->base->rounds.count > 1 && row->changed->rounds.count > 1 ? BASIS_ROUNDS
                                                                         : BASIS_ONE_ROUND;
}

/* Tells whether the row belongs in the report. A broken result or a lost card counts even in a
 * timing whose speed is not judged. */
static bool screen(comparison_row *row, const comparison_rules *rules) {
    const timing_result *base = row->base, *changed = row->changed;
    if (is_broken(base, changed))
        return settle(row, changed->status == STATUS_WRONG ? VERDICT_WRONG : VERDICT_FAILED,
                      changed->reason);
    bool lost = base->status == STATUS_OK && changed->status != STATUS_OK;
    if (lost && changed->status == STATUS_UNAVAILABLE && timing_uses_gpu(row->timing))
        return settle(row, VERDICT_LOST_GPU, changed->reason);
    if (!is_judged(rules, row->timing))
        return false;
    if (lost)
        return settle(row, VERDICT_MISSING,
                      changed->reason ? changed->reason : "not in the new run");
    if (changed->status != STATUS_OK)
        return false;
    if (base->status != STATUS_OK)
        return settle(row, base->status == STATUS_ABSENT ? VERDICT_NEW : VERDICT_INCONCLUSIVE,
                      no_base_reasons[base->status]);
    row->basis = basis_of(row, rules);
    return true;
}

static gb_status add_row(const matching *self, comparison_row row) {
    comparison *made = self->made;
    row.ratio = estimate_unknown();
    row.threshold = row.detectable = NAN;
    if (!screen(&row, self->rules))
        return GB_OK;
    row.label = row.timing;
    if (row.implementation)
        GB_TRY(results_text(&made->store, &row.label, "%s/%s", row.timing, row.implementation));
    return results_append(&made->store, &made->rows, &made->row_count, &row, 1, sizeof row);
}

static gb_status add_implementation(const matching *self, comparison_row whole, const char *name) {
    const timing_list *before = &whole.base->implementations;
    const timing_list *after = &whole.changed->implementations;
    comparison_row row = {.id = whole.id,
                          .timing = whole.timing,
                          .implementation = name,
                          .has_rivals = before->count != 1 || after->count != 1 ||
                                        !timings_find(before, after->items->name),
                          .base = timings_get(before, name),
                          .changed = timings_get(after, name)};
    return add_row(self, row);
}

/* Such a one can take the lead, or leave it to a slower one, unseen by the rows of the others. */
static bool passes_alone(const timing_list *own, const timing_list *other) {
    for (const timing_result *each = own->items; each < own->items + own->count; each++)
        if (each->status == STATUS_OK && timings_get(other, each->name)->status != STATUS_OK)
            return true;
    return false;
}

/* Implementations go by name, so that a fast one cannot hide another's slowdown. */
static gb_status match_timing(const matching *self, comparison_row whole) {
    const timing_list *before = &whole.base->implementations;
    const timing_list *after = &whole.changed->implementations;
    bool by_name = before->count > 0 && after->count > 0;
    bool both_passed = whole.base->status == STATUS_OK && whole.changed->status == STATUS_OK;
    if (!by_name || (both_passed && (passes_alone(before, after) || passes_alone(after, before))))
        GB_TRY(add_row(self, whole));
    for (size_t i = 0; by_name && i < before->count; i++)
        GB_TRY(add_implementation(self, whole, before->items[i].name));
    for (const timing_result *each = after->items; each < after->items + after->count; each++) {
        bool hidden_fault = whole.changed->status < STATUS_FAILED && each->status >= STATUS_FAILED;
        if (by_name ? !timings_find(before, each->name) : hidden_fault)
            GB_TRY(add_implementation(self, whole, each->name));
    }
    return GB_OK;
}

static gb_status match_case(const matching *self, const char *id, const case_result *base,
                            const case_result *changed) {
    static const case_result none = {0};
    const timing_list *sides[] = {&(base ? base : &none)->timings,
                                  &(changed ? changed : &none)->timings};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->count; i++) {
            const char *name = sides[side]->items[i].name;
            if (side == 0 || !timings_find(sides[0], name))
                GB_TRY(
                    match_timing(self, (comparison_row){.id = id,
                                                        .timing = name,
                                                        .base = timings_get(sides[0], name),
                                                        .changed = timings_get(sides[1], name)}));
        }
    return GB_OK;
}

gb_status matching_list_rows(const results *base, const results *changed,
                             const comparison_rules *rules, comparison *made) {
    const matching self = {rules, made};
    GB_TRY(check_timings(rules->timings, base, changed));
    for (const case_result *each = base->cases; each < base->cases + base->case_count; each++)
        GB_TRY(match_case(&self, each->id, each, results_find_case(changed, each->id)));
    for (size_t i = 0; i < changed->case_count; i++)
        if (!results_find_case(base, changed->cases[i].id))
            GB_TRY(match_case(&self, changed->cases[i].id, NULL, &changed->cases[i]));
    return GB_OK;
}
