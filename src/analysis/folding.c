#include "analysis/folding.h"

#include "base/status.h"
#include "results/decided.h"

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

typedef struct {
    results *all;
    uint64_t pair;
    bool faults_only;
} folding;

/* A timing is as good as its worst process. */
static gb_status fold_status(const folding *self, timing_result *kept,
                             const timing_result *latest) {
    if (self->faults_only && latest->status <= STATUS_OK)
        return GB_OK;
    if (kept->status == STATUS_OK && latest->status == STATUS_OK)
        return series_append(self->all, &kept->rounds, &latest->seconds.value, 1);
    if (kept->status == STATUS_OK && latest->status == STATUS_ABSENT) {
        kept->status = STATUS_SKIPPED;
        return results_text(self->all, &kept->reason, "left out in pair %" PRIu64, self->pair);
    }
    if (latest->status <= STATUS_OK || latest->status <= kept->status)
        return GB_OK;
    kept->status = latest->status;
    kept->optional = latest->optional;
    return results_text(self->all, &kept->reason, "in pair %" PRIu64 ": %s", self->pair,
                        latest->reason);
}

/* What the first process lacked has no whole set of pairs and stays absent, unless it goes wrong.
 */
static gb_status add_latecomers(results *all, timing_list *kept, const timing_list *latest) {
    for (size_t i = 0; i < latest->count; i++) {
        timing_result late = timing_blank(NULL, STATUS_ABSENT);
        if (timings_find(kept, latest->items[i].name))
            continue;
        GB_TRY(results_text(all, &late.name, "%s", latest->items[i].name));
        GB_TRY(timings_put(all, kept, &late));
    }
    return GB_OK;
}

static gb_status fold_timing(const folding *self, timing_result *kept,
                             const timing_result *latest) {
    /* A timing that failed as a whole names no implementations, and its reason holds for all. */
    bool as_a_whole = latest->implementations.count == 0 && latest->status > STATUS_OK;
    GB_TRY(fold_status(self, kept, latest));
    GB_TRY(add_latecomers(self->all, &kept->implementations, &latest->implementations));
    for (size_t i = 0; i < kept->implementations.count; i++) {
        timing_result *each = &kept->implementations.items[i];
        GB_TRY(fold_status(
            self, each, as_a_whole ? latest : timings_get(&latest->implementations, each->name)));
    }
    return GB_OK;
}

gb_status folding_add(results *all, const results *latest, uint64_t pair, const char *decided) {
    static const case_result none = {0};
    all->complete = all->complete && latest->complete;
    for (size_t i = 0; i < latest->case_count; i++) {
        case_result late = {0};
        if (results_find_case(all, latest->cases[i].id))
            continue;
        GB_TRY(results_text(all, &late.id, "%s", latest->cases[i].id));
        GB_TRY(results_put_case(all, &late));
    }
    for (case_result *kept = all->cases; kept < all->cases + all->case_count; kept++) {
        const case_result *measured = results_find_case(latest, kept->id);
        const timing_list *again = &(measured ? measured : &none)->timings;
        GB_TRY(add_latecomers(all, &kept->timings, again));
        for (size_t i = 0; i < kept->timings.count; i++) {
            timing_result *timing = &kept->timings.items[i];
            folding self = {all, pair, is_decided(decided, kept->id, timing->name)};
            GB_TRY(fold_timing(&self, timing, timings_get(again, timing->name)));
        }
    }
    return GB_OK;
}
