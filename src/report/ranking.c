#include "report/ranking.h"

#include "analysis/fleet.h"
#include "base/host.h"
#include "report/numbers.h"

#include <math.h>
#include <string.h>

/* NULL when memory ran out, which the page remembers. */
static fleet_member *rank(document *page, const outline *all) {
    fleet_member *members = document_allocate(page, all->run_count, sizeof *members);
    if (members && fleet_rank(all->runs, all->run_count, members) != GB_OK)
        page->out_of_memory = true;
    return page->out_of_memory ? NULL : members;
}

enum { RANK, NAME, TIME, SLOW, WORST, WORST_TIME, STATE, COLUMNS };

static void fill_row(document *page, table_column *const *columns, size_t at, const char *name,
                     const fleet_member *member) {
    const char *texts[COLUMNS] = {[NAME] = name,
                                  [TIME] = format_change(page, member->relative),
                                  [STATE] = fleet_state_names[member->state]};
    if (fleet_is_ranked(member))
        texts[RANK] = document_format(page, "%zu", at + 1);
    if (member->slow > 0)
        texts[SLOW] = document_format(page, "%zu of %zu", member->slow, member->compared);
    if (member->worst.id) {
        texts[WORST] = document_format(page, "%s %s", member->worst.id, member->worst.timing);
        texts[WORST_TIME] = format_change(page, member->worst.relative);
    }
    for (int i = 0; i < COLUMNS; i++) {
        bool marked = member->state >= FLEET_SLOW && (i == NAME || i == STATE);
        column_set(columns[i], at, (table_cell){texts[i], NULL, marked ? TONE_BAD : TONE_PLAIN});
    }
}

static void add_ranking(document *page, const outline *all, const fleet_member *members) {
    static const char *const headings[COLUMNS] = {
        "rank", "node", "time", "slow timings", "worst timing", "its time", "state"};
    document_block *table = document_add_table(page, "Fleet ranking", all->run_count);
    table->label = "fleet";
    table_column *columns[COLUMNS];
    const char *marked = NULL;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] =
            table_add_column(page, table, NULL, headings[i],
                             i == NAME || i == WORST || i == STATE ? ALIGN_LEFT : ALIGN_RIGHT);
    for (size_t at = 0; at < all->run_count; at++) {
        fill_row(page, columns, at, all->names[members[at].run], &members[at]);
        if (members[at].state >= FLEET_SLOW)
            marked = document_join(page, marked, ", ", all->names[members[at].run]);
    }
    table_drop_empty_columns(table);
    table->context =
        document_format(page,
                        "Times are against the median of the nodes with the same hardware. "
                        "A timing is slow when its whole interval lies more than %g%% "
                        "above that median, and noisy when only its own median does.",
                        100 * FLEET_SLOW_SHARE);
    if (!page->has_full_captions)
        document_add(page, BLOCK_NOTE, NULL, table->context);
    if (marked)
        document_add(page, BLOCK_PARAGRAPH, "To check:", marked);
}

static bool is_one_machine(const results *a, const results *b) {
    static const char *const identity[] = {"name", "host", "gpu_index", "gpu_pci_address"};
    for (size_t i = 0; i < GB_COUNT_OF(identity); i++) {
        const char *first = results_fact(a, identity[i]), *second = results_fact(b, identity[i]);
        if (strcmp(first ? first : "", second ? second : "") != 0)
            return false;
    }
    return true;
}

void add_fleet_ranking(document *page, const outline *all) {
    if (all->run_count < 2 || (all->run_count == 2 && is_one_machine(all->runs, all->runs + 1)))
        return;
    const fleet_member *members = rank(page, all);
    for (size_t at = 0; members && at < all->run_count; at++)
        if (members[at].compared > 0) {
            add_ranking(page, all, members);
            return;
        }
}

gb_status report_write_fleet(FILE *out, const report_input *input) {
    document page = {0};
    outline all = outline_of(&page, input);
    const fleet_member *members = rank(&page, &all);
    if (members)
        add_ranking(&page, &all, members);
    return document_finish(&page, out, document_write_text);
}
