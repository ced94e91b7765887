#include "report/verdicts.h"

#include "report/numbers.h"

#include <math.h>

static table_cell time_cell(document *page, const timing_result *timing) {
    return (table_cell){.text = timing->status == STATUS_OK ? format_seconds(page, timing->seconds)
                                                            : NULL};
}

static table_cell verdict_cell(verdict found) {
    cell_tone tone = found == VERDICT_REGRESSED || found >= VERDICT_MISSING ? TONE_BAD
                     : found == VERDICT_IMPROVED                            ? TONE_STRONG
                                                                            : TONE_PLAIN;
    return (table_cell){.text = verdict_names[found], .tone = tone};
}

static const char *shown_timing(const comparison_row *row) {
    return row->has_rivals ? row->label : row->timing;
}

enum { CASE, TIMING, BASE, NEW, CHANGE, INTERVAL, THRESHOLD, VERDICT, COLUMNS };

static void fill_row(document *page, table_column *const *columns, size_t at,
                     const comparison_row *row) {
    const char *threshold =
        isfinite(row->threshold) ? document_format(page, "%g%%", 100 * row->threshold) : NULL;
    column_set(columns[CASE], at, (table_cell){.text = row->id});
    column_set(columns[TIMING], at, (table_cell){.text = shown_timing(row)});
    column_set(columns[BASE], at, time_cell(page, row->base));
    column_set(columns[NEW], at, time_cell(page, row->changed));
    column_set(columns[CHANGE], at, (table_cell){.text = format_change(page, row->ratio.value)});
    column_set(columns[INTERVAL], at,
               (table_cell){.text = format_change_interval(page, row->ratio)});
    column_set(columns[THRESHOLD], at, (table_cell){.text = threshold});
    column_set(columns[VERDICT], at, verdict_cell(row->verdict));
}

static void add_table(document *page, const comparison *made) {
    static const char *const headings[COLUMNS] = {"case",   "timing",   "base",      "new",
                                                  "change", "interval", "threshold", "verdict"};
    document_block *table = document_add_table(page, NULL, made->row_count);
    table_column *columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = table_add_column(page, table, NULL, headings[i],
                                      i <= TIMING || i == VERDICT ? ALIGN_LEFT : ALIGN_RIGHT);
    for (size_t at = 0; at < made->row_count; at++)
        fill_row(page, columns, at, &made->rows[at]);
    table_drop_empty_columns(table);
}

static void add_reasons(document *page, const comparison *made) {
    for (const comparison_row *row = made->rows; row < made->rows + made->row_count; row++) {
        const char *reason = row->reason;
        if (row->verdict == VERDICT_INCONCLUSIVE && !reason)
            reason = document_format(page, "the smallest slowdown that could have been seen is %s",
                                     format_change(page, 1 + row->detectable));
        if (reason && row->verdict != VERDICT_NEW)
            document_add(page, BLOCK_ITEM,
                         document_format(page, "%s %s:", row->id, shown_timing(row)), reason);
    }
}

const char *format_fact_change(document *page, const fact_change *change) {
    return document_format(page, "%s: %s → %s", change->name, change->base ? change->base : "none",
                           change->changed ? change->changed : "none");
}

static void add_changes(document *page, const comparison *made) {
    if (made->change_count > 0)
        document_add(page, BLOCK_PARAGRAPH, "Changed between the runs:", NULL);
    for (size_t i = 0; i < made->change_count; i++)
        document_add(page, BLOCK_ITEM, NULL, format_fact_change(page, &made->changes[i]));
}

static void add_outcome(document *page, const comparison *made) {
    static const char *const leads[] = {
        "Passed:", "Regressed:", "Not passed under --strict:", "Failed:", "Refused:"};
    const char *counts = NULL;
    for (verdict each = 0; each < VERDICT_COUNT; each++)
        if (made->counts[each] > 0)
            counts = document_join(
                page, counts, ", ",
                document_format(page, "%zu %s", made->counts[each], verdict_names[each]));
    if (made->failure)
        counts = document_join(page, counts, "; ", made->failure);
    document_add(page, BLOCK_PARAGRAPH, leads[made->outcome], document_format(page, "%s.", counts));
}

static const char *describe_method(document *page, const comparison *made) {
    if (made->pairs == 0)
        return "A positive change is slower.";
    return document_format(page,
                           "A positive change is slower. The intervals come from %s%zu pairs and "
                           "hold together with 95%% confidence%s.",
                           made->sequential ? "up to " : "", made->pairs,
                           made->sequential ? ", wherever the gate stops (confidence sequences)"
                                            : "");
}

static gb_status write_page(FILE *out, const comparison *made, document_writer *write) {
    document page = {0};
    document_add(&page, BLOCK_ITEM, "Base:", made->base_name);
    document_add(&page, BLOCK_ITEM, "New:", made->new_name);
    if (made->row_count > 0) {
        add_table(&page, made);
        add_reasons(&page, made);
        document_add(&page, BLOCK_NOTE, NULL, describe_method(&page, made));
    }
    add_changes(&page, made);
    for (size_t i = 0; i < made->store.warning_count; i++)
        document_add(&page, BLOCK_NOTE, NULL, made->store.warnings[i].message);
    add_outcome(&page, made);
    return document_finish(&page, out, write);
}

gb_status verdicts_write_table(FILE *out, const void *content) {
    return write_page(out, content, document_write_text);
}

gb_status verdicts_write_markdown(FILE *out, const void *content) {
    return write_page(out, content, document_write_markdown);
}
