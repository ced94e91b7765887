#include "analysis/comparison.h"

#include "analysis/change.h"
#include "analysis/sequential.h"
#include "base/status.h"
#include "results/imported.h"

#include <math.h>

const char *const verdict_names[] = {"regressed", "improved", "same",   "inconclusive", "new",
                                     "missing",   "wrong",    "failed", "lost-gpu",     NULL};
const char *const basis_names[] = {"none", "pairs", "sequential", "rounds", "one-round", NULL};
const char *const outcome_names[] = {"passed", "regressed", "inconclusive",
                                     "failed", "refused",   NULL};

verdict verdict_of(estimate ratio, double threshold) {
    if (ratio.low > 1 + threshold)
        return VERDICT_REGRESSED;
    if (ratio.high < 1 - threshold)
        return VERDICT_IMPROVED;
    return ratio.low >= 1 - threshold && ratio.high <= 1 + threshold ? VERDICT_SAME
                                                                     : VERDICT_INCONCLUSIVE;
}

/* All intervals of a sequence hold together, so a verdict stands once any look has reached it. */
static gb_status follow_sequence(comparison_row *row, size_t family) {
    series base = row->base->rounds, changed = row->changed->rounds;
    GB_TRY(change_of_sequence(base, changed, base.count, family, &row->ratio));
    if (verdict_of(row->ratio, row->threshold) != VERDICT_INCONCLUSIVE)
        return GB_OK;
    for (size_t look = sequence_next_look(0); look < base.count; look = sequence_next_look(look)) {
        estimate earlier;
        GB_TRY(change_of_sequence(base, changed, look, family, &earlier));
        if (verdict_of(earlier, row->threshold) != VERDICT_INCONCLUSIVE) {
            row->ratio = earlier;
            row->pairs = look;
        }
    }
    return GB_OK;
}

static gb_status estimate_change(comparison_row *row, size_t family) {
    if (row->basis == BASIS_ONE_ROUND) {
        row->ratio = change_of_medians(row->base, row->changed, family);
        return GB_OK;
    }
    if (row->basis == BASIS_ROUNDS)
        return change_of_rounds(row->base->rounds, row->changed->rounds, family, &row->ratio);
    row->pairs = row->base->rounds.count;
    return row->basis == BASIS_SEQUENTIAL
               ? follow_sequence(row, family)
               : change_of_pairs(row->base->rounds, row->changed->rounds, family, &row->ratio);
}

static gb_status judge(comparison_row *row, const comparison_rules *rules, size_t family,
                       bool imported) {
    row->threshold = threshold_of(&rules->thresholds, row->id, row->label);
    row->threshold += row->basis == BASIS_ONE_ROUND ? rules->margin : 0;
    GB_TRY(estimate_change(row, family));
    estimate ratio = row->ratio;
    /* Another tool's one figure is already a mean of many calls. */
    if (isnan(ratio.low) && row->basis == BASIS_ONE_ROUND && imported)
        ratio.low = ratio.high = ratio.value;
    row->detectable = (1 + row->threshold) * ratio.value / ratio.low - 1;
    row->verdict = verdict_of(ratio, row->threshold);
    if (isnan(ratio.low))
        row->reason = row->basis == BASIS_SEQUENTIAL
                          ? "the budget allowed too few pairs for an interval"
                          : "a single sample says nothing about the noise";
    return GB_OK;
}

bool verdict_is_open(const comparison_row *row) {
    return row->basis != BASIS_NONE && row->verdict == VERDICT_INCONCLUSIVE;
}

bool comparison_is_open(const comparison *made) {
    for (size_t i = 0; i < made->row_count; i++)
        if (verdict_is_open(&made->rows[i]))
            return true;
    return false;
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
        GB_TRY(results_text(
            notes, &text,
            "With one round the noise between processes is unknown, so the "
            "thresholds include a margin of %g%%. For a finer comparison, %suse gpubench gate.",
            100 * rules->margin, made->unchecked ? "" : "record both files with --rounds 10, or "));
        GB_TRY(results_add_warning(notes, "one-round", text));
    }
    if (comparison_is_open(made) && rules->pairing != BASIS_NONE) {
        GB_TRY(results_text(notes, &text,
                            "%s, fewer --timings or a quieter machine narrow the intervals.",
                            made->sequential ? "A larger --budget" : "More --pairs or a --budget"));
        GB_TRY(results_add_warning(notes, "inconclusive", text));
    }
    if (made->unchecked)
        GB_TRY(results_add_warning(
            notes, WARNING_UNCHECKED,
            "These figures are unchecked: nothing shows that the results were right."));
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
                        : lacks_gpu(base)   ? no_base_reasons[STATUS_UNAVAILABLE]
                                            : "neither has any";
    return gb_fail(GB_INVALID, "nothing to compare: no timing%s was measured in both runs (%s)",
                   rules->timings ? " among --timings" : "", cause);
}

gb_status comparison_make(const results *base, const results *changed,
                          const comparison_rules *rules, comparison *made) {
    GB_TRY(differences_check(base, changed, rules->allowed));
    GB_TRY(thresholds_check_used(&rules->thresholds, base, changed));
    GB_TRY(matching_list_rows(base, changed, rules, made));
    made->unchecked = imported_tool(base) || imported_tool(changed);
    made->sequential = rules->pairing == BASIS_SEQUENTIAL;
    size_t family = made->row_count - count_basis(made, BASIS_NONE);
    for (size_t i = 0; i < made->row_count; i++) {
        if (made->rows[i].basis != BASIS_NONE)
            GB_TRY(judge(&made->rows[i], rules, family, made->unchecked));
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
