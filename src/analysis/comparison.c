#include "analysis/comparison.h"

#include "analysis/change.h"
#include "base/status.h"

#include <math.h>

const char *const verdict_names[] = {"regressed", "improved", "same",   "inconclusive", "new",
                                     "missing",   "wrong",    "failed", "lost-gpu",     NULL};
const char *const basis_names[] = {"none", "pairs", "rounds", "one-round", NULL};
const char *const outcome_names[] = {"passed", "regressed", "inconclusive", "failed", NULL};

verdict verdict_of(estimate ratio, double threshold) {
    if (ratio.low > 1 + threshold)
        return VERDICT_REGRESSED;
    if (ratio.high < 1 - threshold)
        return VERDICT_IMPROVED;
    return ratio.low >= 1 - threshold && ratio.high <= 1 + threshold ? VERDICT_SAME
                                                                     : VERDICT_INCONCLUSIVE;
}

static const char *const no_base[] = {[STATUS_ABSENT] = "not in the base run",
                                      [STATUS_UNAVAILABLE] = "the base had no GPU",
                                      [STATUS_SKIPPED] = "the base skipped it",
                                      [STATUS_FAILED] = "the base failed",
                                      [STATUS_WRONG] = "the base's result was wrong"};

static bool settle(comparison_row *row, verdict found, const char *reason) {
    row->verdict = found;
    row->reason = reason;
    return true;
}

static comparison_basis basis_of(const comparison_row *row, const comparison_rules *rules) {
    if (rules->paired)
        return BASIS_PAIRS;
    return row->base->rounds.count > 1 && row->changed->rounds.count > 1 ? BASIS_ROUNDS
                                                                         : BASIS_ONE_ROUND;
}

/* Settles what the statuses alone decide, and tells whether the row belongs in the report. A broken
 * result or a lost card counts even in a timing whose speed is not judged. */
static bool screen(comparison_row *row, const comparison_rules *rules) {
    const timing_result *base = row->base, *changed = row->changed;
    if (changed->status == STATUS_FAILED || changed->status == STATUS_WRONG)
        return settle(row, changed->status == STATUS_WRONG ? VERDICT_WRONG : VERDICT_FAILED,
                      changed->reason);
    bool lost = base->status == STATUS_OK && changed->status != STATUS_OK;
    if (lost && changed->status == STATUS_UNAVAILABLE && timing_uses_gpu(row->timing))
        return settle(row, VERDICT_LOST_GPU, changed->reason);
    if (rules->timings && !(rules->timings & timing_bit(row->timing)))
        return false;
    if (lost)
        return settle(row, VERDICT_MISSING,
                      changed->reason ? changed->reason : "not in the new run");
    if (changed->status != STATUS_OK)
        return false;
    if (base->status != STATUS_OK)
        return settle(row, base->status == STATUS_ABSENT ? VERDICT_NEW : VERDICT_INCONCLUSIVE,
                      no_base[base->status]);
    row->basis = basis_of(row, rules);
    return true;
}

static void add_rows(const case_result *base, const case_result *changed,
                     const comparison_rules *rules, comparison *made) {
    static const case_result none = {0};
    for (const char *const *timing = timing_names; *timing; timing++) {
        comparison_row row = {.id = base ? base->id : changed->id,
                              .timing = *timing,
                              .base = case_timing(base ? base : &none, *timing),
                              .changed = case_timing(changed ? changed : &none, *timing),
                              .ratio = estimate_unknown(),
                              .threshold = NAN,
                              .detectable = NAN};
        if (screen(&row, rules))
            made->rows[made->row_count++] = row;
    }
}

static gb_status list_rows(const results *base, const results *changed,
                           const comparison_rules *rules, comparison *made) {
    made->rows = results_allocate(
        &made->store, (base->case_count + changed->case_count) * KNOWN_TIMINGS, sizeof *made->rows);
    if (!made->rows)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < base->case_count; i++)
        add_rows(&base->cases[i], results_find_case(changed, base->cases[i].id), rules, made);
    for (size_t i = 0; i < changed->case_count; i++)
        if (!results_find_case(base, changed->cases[i].id))
            add_rows(NULL, &changed->cases[i], rules, made);
    return GB_OK;
}

static gb_status judge(comparison_row *row, const comparison_rules *rules, size_t family) {
    row->threshold = threshold_of(&rules->thresholds, row->id, row->timing);
    if (row->basis == BASIS_PAIRS) {
        GB_TRY(change_of_pairs(row->base->rounds, row->changed->rounds, family, &row->ratio));
    } else if (row->basis == BASIS_ROUNDS) {
        GB_TRY(change_of_rounds(row->base->rounds, row->changed->rounds, family, &row->ratio));
    } else {
        row->ratio = change_of_medians(row->base, row->changed, family);
        row->threshold += rules->margin;
    }
    row->detectable = (1 + row->threshold) * row->ratio.value / row->ratio.low - 1;
    settle(row, verdict_of(row->ratio, row->threshold),
           isnan(row->ratio.low) ? "a single sample says nothing about the noise" : NULL);
    return GB_OK;
}

static size_t count_basis(const comparison *made, comparison_basis basis) {
    size_t count = 0;
    for (size_t i = 0; i < made->row_count; i++)
        count += made->rows[i].basis == basis;
    return count;
}

static comparison_outcome outcome_of(const comparison *made, bool strict) {
    for (verdict fault = VERDICT_MISSING; fault < VERDICT_COUNT; fault++)
        if (made->counts[fault] > 0)
            return OUTCOME_FAILED;
    if (made->failure)
        return OUTCOME_FAILED;
    if (made->counts[VERDICT_REGRESSED] > 0)
        return OUTCOME_REGRESSED;
    return strict && made->counts[VERDICT_INCONCLUSIVE] > 0 ? OUTCOME_INCONCLUSIVE : OUTCOME_PASSED;
}

static bool lacks_gpu(const results *run) {
    for (size_t i = 0; i < run->case_count; i++)
        for (size_t j = 0; j < run->cases[i].timings.count; j++)
            if (timing_uses_gpu(run->cases[i].timings.items[j].name) &&
                run->cases[i].timings.items[j].status == STATUS_UNAVAILABLE)
                return true;
    return false;
}

static gb_status add_notes(const results *base, const results *changed,
                           const comparison_rules *rules, comparison *made) {
    results *notes = &made->store;
    const char *text = NULL;
    if (count_basis(made, BASIS_ONE_ROUND) > 0) {
        GB_TRY(results_text(notes, &text,
                            "With one round the noise between processes is unknown, so the "
                            "thresholds include a margin of %g%%. For a finer comparison, record "
                            "both files with --rounds 10, or use gpubench gate.",
                            100 * rules->margin));
        GB_TRY(results_add_warning(notes, "one-round", text));
    }
    if (made->counts[VERDICT_INCONCLUSIVE] > 0 && rules->paired)
        GB_TRY(results_add_warning(notes, "inconclusive",
                                   "More --pairs, fewer --timings or a quieter machine narrow the "
                                   "intervals."));
    if (lacks_gpu(base) && lacks_gpu(changed))
        GB_TRY(results_add_warning(notes, "no-gpu",
                                   "Neither run had a GPU, so only CPU times are compared."));
    if (!base->complete)
        GB_TRY(results_add_warning(notes, "incomplete-base", "The base run did not finish."));
    return differences_list(base, changed, made);
}

static gb_status refuse_as_empty(const results *base, const comparison_rules *rules,
                                 const comparison *made) {
    const char *cause = made->row_count > 0 ? made->rows[0].reason
                        : lacks_gpu(base)   ? no_base[STATUS_UNAVAILABLE]
                                            : "neither has any";
    return gb_fail(GB_INVALID, "nothing to compare: no timing%s was measured in both runs (%s)",
                   rules->timings ? " among --timings" : "", cause);
}

gb_status comparison_make(const results *base, const results *changed,
                          const comparison_rules *rules, comparison *made) {
    GB_TRY(differences_check(base, changed, rules->allowed));
    GB_TRY(thresholds_check_used(&rules->thresholds, base, changed));
    GB_TRY(list_rows(base, changed, rules, made));
    size_t family = made->row_count - count_basis(made, BASIS_NONE);
    for (size_t i = 0; i < made->row_count; i++) {
        if (made->rows[i].basis != BASIS_NONE)
            GB_TRY(judge(&made->rows[i], rules, family));
        made->counts[made->rows[i].verdict]++;
    }
    if (!changed->complete && !made->failure)
        made->failure = "the new run did not finish";
    made->outcome = outcome_of(made, rules->strict);
    if (family == 0 && made->outcome != OUTCOME_FAILED)
        return refuse_as_empty(base, rules, made);
    return add_notes(base, changed, rules, made);
}

void comparison_free(comparison *made) {
    results_free(&made->store);
    *made = (comparison){0};
}
