#include "report/trends.h"

#include "report/numbers.h"
#include "report/verdicts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FULL_HASH = 40, SHORT_HASH = 12 };

const char *trends_run_label(document *page, const history_run *run) {
    const char *name = history_run_name(run);
    size_t digits = strspn(name, "0123456789abcdef");
    return digits < FULL_HASH ? name
                              : document_format(page, "%.*s%s", SHORT_HASH, name, name + digits);
}

static const char *counted(document *page, size_t count, const char *noun) {
    return document_format(page, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static const char *format_level(document *page, double seconds) {
    static const double THREE_DIGITS = 0.005;
    return format_seconds(
        page, (estimate){seconds, seconds * (1 - THREE_DIGITS), seconds * (1 + THREE_DIGITS)});
}

static const history_run *first_run(const history_change *change) {
    return change->line->points[change->after->first].run;
}

/* The first `left` columns hold words. */
static document_block *start_table(document *page, size_t rows, const char *const *headings,
                                   size_t left) {
    document_block *table = document_add_table(page, NULL, rows);
    for (size_t i = 0; headings[i]; i++)
        table_add_column(page, table, NULL, headings[i], i < left ? ALIGN_LEFT : ALIGN_RIGHT);
    return table;
}

static void fill_row(document_block *table, size_t row, const table_cell *cells) {
    for (table_column *column = table->columns; column; column = column->next)
        column_set(column, row, *cells++);
}

static void add_changes(document *page, const history *all, const history_change *changes,
                        size_t count) {
    static const char *const headings[] = {"revision", "case",   "timing",   "before",
                                           "after",    "change", "interval", NULL};
    document_block *table = start_table(page, count, headings, 3);
    for (size_t i = 0; i < count; i++) {
        const stretch *after = changes[i].after;
        cell_tone tone = changes[i].is_alarm || (!all->recent_runs && after->ratio.value > 1)
                             ? TONE_BAD
                             : TONE_PLAIN;
        fill_row(table, i,
                 (table_cell[]){{.text = trends_run_label(page, first_run(&changes[i]))},
                                {.text = changes[i].line->subject->id},
                                {.text = changes[i].line->subject->label},
                                {.text = format_level(page, after[-1].seconds)},
                                {.text = format_level(page, after->seconds)},
                                {.text = format_change(page, after->ratio.value), .tone = tone},
                                {.text = format_change_interval(page, after->ratio)}});
    }
}

/* One new driver can move every line, and is named once. */
static void add_causes(document *page, const history_change *changes, size_t count) {
    name_index said = {0};
    for (const history_change *each = changes; each < changes + count; each++)
        for (size_t i = 0; i < each->together_count; i++) {
            const char *text = document_format(page, "Changed at %s too: %s",
                                               trends_run_label(page, first_run(each)),
                                               format_fact_change(page, &each->together[i]));
            if (name_index_kept(&said, text))
                continue;
            page->out_of_memory |= name_index_add(&said, &page->memory.owned, text, 0) != GB_OK;
            document_add(page, BLOCK_ITEM, NULL, text);
        }
}

static void add_lines(document *page, const history_line *lines, size_t count) {
    static const char *const headings[] = {"case",          "timing", "runs",     "first level",
                                           "present level", "change", "last run", NULL};
    document_block *table = start_table(page, count, headings, 2);
    for (size_t i = 0; i < count; i++) {
        const history_line *line = &lines[i];
        double first = line->stretches->seconds,
               last = line->stretches[line->stretch_count - 1].seconds;
        fill_row(table, i,
                 (table_cell[]){
                     {.text = line->subject->id},
                     {.text = line->subject->label},
                     {.text = document_format(page, "%zu", line->point_count)},
                     {.text = line->stretch_count > 1 ? format_level(page, first) : NULL},
                     {.text = format_level(page, last)},
                     {.text = line->stretch_count > 1 ? format_change(page, last / first) : NULL},
                     {.text = format_level(page,
                                           line->points[line->point_count - 1].reading->seconds)}});
    }
    table_drop_empty_columns(table);
}

static void add_plots(document *page, const history *all, const history_line *lines, size_t count) {
    for (int with_steps = 1; with_steps >= 0; with_steps--)
        for (const history_line *line = lines; line < lines + count; line++)
            if ((line->change_count > 0) == with_steps)
                document_add(
                    page, BLOCK_FIGURE, NULL,
                    document_format(page, "%s %s", line->subject->id, line->subject->label))
                    ->svg = trends_plot(page, all, line);
}

static void add_machine(document *page, const history *all, const history_line *lines, size_t count,
                        bool with_plots) {
    const history_machine *machine = lines->machine;
    const history_line *last = &lines[count - 1];
    size_t change_count = last->first_change + last->change_count - lines->first_change;
    document_add(page, BLOCK_HEADING, NULL, machine->name);
    document_add(page, BLOCK_PARAGRAPH, NULL,
                 document_format(
                     page, "%s from %s to %s, with %s%s", counted(page, machine->run_count, "run"),
                     trends_run_label(page, &all->runs[machine->first]),
                     trends_run_label(page, &all->runs[machine->last]),
                     change_count ? counted(page, change_count, "lasting step") : "no lasting step",
                     change_count ? ":" : "."));
    if (change_count > 0) {
        add_changes(page, all, all->changes + lines->first_change, change_count);
        add_causes(page, all->changes + lines->first_change, change_count);
    }
    if (with_plots)
        add_plots(page, all, lines, count);
    document_add(page, BLOCK_PARAGRAPH, NULL, "Every timing:");
    add_lines(page, lines, count);
}

static void add_notes(document *page, const history *all) {
    document_add(
        page, BLOCK_NOTE, NULL,
        document_format(page,
                        "A positive change is slower. A step is named by its first run, shows once "
                        "%d or more runs have kept the new level, and has a 95%% interval.",
                        STEP_FEWEST_RUNS));
    for (size_t i = 0; i < all->store.warning_count; i++)
        document_add(page, BLOCK_NOTE, NULL, all->store.warnings[i].message);
    for (size_t i = 0; i < all->skipped_count; i++)
        document_add(page, BLOCK_ITEM, "Skipped:", all->skipped[i].reason);
    if (all->recent_runs)
        document_add(page, BLOCK_PARAGRAPH, all->alarm_count ? "Regressed:" : "Passed:",
                     document_format(page, "%s in the last %" PRIu64 " runs.",
                                     all->alarm_count ? counted(page, all->alarm_count, "slowdown")
                                                      : "no slowdown",
                                     all->recent_runs));
}

static gb_status write_page(FILE *out, const history *all, document_writer *write) {
    bool is_html = write == document_write_html;
    document page = {.title = is_html ? "Performance history" : NULL};
    for (size_t first = 0, end = 0; first < all->line_count; first = end) {
        while (end < all->line_count && all->lines[end].machine == all->lines[first].machine)
            end++;
        add_machine(&page, all, &all->lines[first], end - first, is_html);
    }
    if (is_html)
        document_add(
            &page, BLOCK_NOTE, NULL,
            "In a plot, a dot is a run, a ring is one beyond the axis, and a line is a level.");
    add_notes(&page, all);
    return document_finish(&page, out, write);
}

gb_status trends_write_table(FILE *out, const void *content) {
    return write_page(out, content, document_write_text);
}

gb_status trends_write_markdown(FILE *out, const void *content) {
    return write_page(out, content, document_write_markdown);
}

gb_status trends_write_html(FILE *out, const void *content) {
    return write_page(out, content, document_write_html);
}
