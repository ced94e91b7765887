#include "analysis/folding.h"

#include "base/status.h"

#include <inttypes.h>

typedef gb_status visitor(results *all, timing_result *timing);

static gb_status visit_list(results *all, const timing_list *list, visitor *visit) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].status == STATUS_OK)
            GB_TRY(visit(all, &list->items[i]));
        GB_TRY(visit_list(all, &list->items[i].implementations, visit));
    }
    return GB_OK;
}

static gb_status visit_measured(results *all, visitor *visit) {
    for (size_t i = 0; i < all->case_count; i++)
        GB_TRY(visit_list(all, &all->cases[i].timings, visit));
    return GB_OK;
}

static gb_status start_rounds(results *all, timing_result *timing) {
    timing->rounds = (series){0};
    return series_append(all, &timing->rounds, &timing->seconds.value, 1);
}

static gb_status finish_rounds(results *all, timing_result *timing) {
    (void)all;
    return median_of(timing->rounds.values, timing->rounds.count, &timing->seconds);
}

gb_status folding_start(results *all) {
    return visit_measured(all, start_rounds);
}

gb_status folding_finish(results *all) {
    return visit_measured(all, finish_rounds);
}

/* A timing is as good as its worst process. */
static gb_status fold_timing(results *all, timing_result *kept, const timing_result *latest,
                             uint64_t pair) {
    if (kept->status == STATUS_OK && latest->status == STATUS_OK)
        return series_append(all, &kept->rounds, &latest->seconds.value, 1);
    if (kept->status == STATUS_OK && latest->status == STATUS_ABSENT) {
        kept->status = STATUS_SKIPPED;
        return results_text(all, &kept->reason, "left out in pair %" PRIu64, pair);
    }
    if (latest->status <= STATUS_OK || latest->status <= kept->status)
        return GB_OK;
    kept->status = latest->status;
    kept->optional = latest->optional;
    return results_text(all, &kept->reason, "in pair %" PRIu64 ": %s", pair, latest->reason);
}

/* What the first process lacked has no whole set of pairs and stays absent, unless it goes wrong.
 */
static gb_status fold_list(results *all, timing_list *kept, const timing_list *latest,
                           uint64_t pair) {
    for (size_t i = 0; i < latest->count; i++) {
        timing_result late = timing_blank(NULL, STATUS_ABSENT);
        if (timings_find(kept, latest->items[i].name))
            continue;
        GB_TRY(results_text(all, &late.name, "%s", latest->items[i].name));
        GB_TRY(timings_put(all, kept, &late));
    }
    for (size_t i = 0; i < kept->count; i++) {
        timing_result *timing = &kept->items[i];
        const timing_result *again = timings_get(latest, timing->name);
        GB_TRY(fold_timing(all, timing, again, pair));
        /* A timing that failed as a whole names no implementations, and its reason holds for all.
         */
        bool as_a_whole = again->implementations.count == 0 && again->status > STATUS_OK;
        for (size_t j = 0; as_a_whole && j < timing->implementations.count; j++)
            GB_TRY(fold_timing(all, &timing->implementations.items[j], again, pair));
        GB_TRY(fold_list(all, &timing->implementations, &again->implementations, pair));
    }
    return GB_OK;
}

gb_status folding_add(results *all, const results *latest, uint64_t pair) {
    static const timing_list none = {0};
    all->complete = all->complete && latest->complete;
    for (size_t i = 0; i < latest->case_count; i++) {
        case_result late = {0};
        if (results_find_case(all, latest->cases[i].id))
            continue;
        GB_TRY(results_text(all, &late.id, "%s", latest->cases[i].id));
        GB_TRY(results_put_case(all, &late));
    }
    for (size_t i = 0; i < all->case_count; i++) {
        const case_result *measured = results_find_case(latest, all->cases[i].id);
        GB_TRY(fold_list(all, &all->cases[i].timings, measured ? &measured->timings : &none, pair));
    }
    return GB_OK;
}
