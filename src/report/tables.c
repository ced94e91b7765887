#include "report/tables.h"

#include "report/answer.h"
#include "report/columns.h"
#include "report/notes.h"
#include "report/numbers.h"
#include "results/released.h"

#include <math.h>
#include <string.h>

/* A longer name would widen its column. */
enum { MAX_NAME_IN_HEADING = 12 };
/* More would be too wide to read, and continue in further tables. */
enum { MAX_RUNS_SIDE_BY_SIDE = 3 };

static const char paper_group[] = "2010 paper";

static void number_table(document *page, document_block *table, int number) {
    table->number = number;
    table->lead = document_format(page, "Table %d.", number);
}

/* The geometric mean of the CPU's and the GPU's times, whose columns are to share a unit; or NaN.
 */
static double typical_seconds(const outline *all, const section *part) {
    double sum = 0, count = 0;
    for (size_t run = 0; run < all->run_count; run++) {
        const char *sides[] = {TIMING_CPU, section_headline(part, run)};
        for (size_t i = 0; i < 2 * part->row_count; i++) {
            double seconds = seconds_of(timing_at(part, i / 2, run, sides[i % 2]));
            sum += seconds > 0 ? log(seconds) : 0;
            count += seconds > 0;
        }
    }
    return count > 0 ? exp(sum / count) : NAN;
}

static bool is_other_library(const builder *at, const char *name) {
    for (const char *const *usual = released_libraries(at->part->workload); *usual; usual++)
        if (strcmp(*usual, name) == 0)
            return false;
    return results_fact(at->measured, name) != NULL;
}

/* "CPU (mkl)", where one of several implementations was the fastest in every row, or where the only
 * one is not the usual library. */
static const char *with_winner(const builder *at, const char *heading, const char *timing) {
    const char *winner = NULL;
    for (size_t row = 0; row < at->part->row_count; row++) {
        const char *name = winner_of(at, timing_at(at->part, row, at->run, timing)).text;
        if (winner && name && strcmp(winner, name) != 0)
            return heading;
        winner = name ? name : winner;
    }
    bool has_rivals = section_rivals(at->page, at->part, at->run, timing).count > 0;
    bool is_named = winner && (has_rivals ? strlen(winner) <= MAX_NAME_IN_HEADING
                                          : is_other_library(at, winner));
    return is_named ? document_format(at->page, "%s (%s)", heading, winner) : heading;
}

static void add_time(const builder *at, const char *heading, const char *timing) {
    add_column(at, with_winner(at, heading, timing), time_or_missing, timing);
}

/* One run alone has room to say which speedup is which; otherwise its name is the group. */
static void add_known_columns(builder at, bool alone) {
    const char *headline = section_headline(at.part, at.run);
    bool has_cpu = section_has(at.part, at.run, TIMING_CPU);
    bool has_gpu = section_has_gpu(at.part, at.run);
    bool has_resident = section_has(at.part, at.run, TIMING_GPU_RESIDENT);
    if (has_cpu || !has_gpu)
        add_time(&at, "CPU", TIMING_CPU);
    if (section_has(at.part, at.run, headline))
        add_time(&at, timing_is(headline, TIMING_GPU) ? "GPU" : headline, headline);
    if (has_resident && !has_cpu)
        add_column(&at, TIMING_GPU_RESIDENT, time_of, TIMING_GPU_RESIDENT);
    at.group = alone ? "Speedup" : at.group;
    add_column(&at, alone ? "end to end" : "Speedup", headline_speedup, headline);
    if (has_resident && has_cpu)
        add_column(&at, alone ? "resident" : "Resident", speedup_or_status, TIMING_GPU_RESIDENT);
    at.group = NULL;
    if (alone && !has_gpu) {
        add_column(&at, "Threads", threads_of, TIMING_CPU);
        add_column(&at, "GFLOP/s", gflops_of, TIMING_CPU);
        add_column(&at, "GB/s", gbytes_of, TIMING_CPU);
    }
}

static void add_run_columns(const builder *at, bool alone) {
    const name_list *tried = &at->part->runs[at->run].timings;
    if (section_has_known(at->part, at->run))
        add_known_columns(*at, alone);
    else
        for (size_t i = 0; i < tried->count; i++)
            add_time(at, tried->items[i], tried->items[i]);
    if (alone)
        add_worst_error(at);
}

static void add_implementation_table(document *page, const outline *all, const section *part) {
    document_block *before = page->last;
    builder at = begin_table(page, part, NULL);
    at.typical_seconds = typical_seconds(all, part);
    for (at.run = 0; at.run < all->run_count; at.run++) {
        const name_list *tried = &part->runs[at.run].timings;
        for (size_t i = 0; i < tried->count; i++)
            if (section_features(part, at.run, tried->items[i]))
                add_race(at, about_run(page, all, at.run, timing_label(tried->items[i])),
                         tried->items[i]);
    }
    document_close_table(page, before);
}

static void add_published(const builder *at, const char *heading, size_t offset, const char *unit,
                          int decimals) {
    table_column *column = table_add_column(at->page, at->table, at->group, heading, ALIGN_RIGHT);
    if (column && at->page->has_column_units && *unit == ' ') {
        column->unit = unit + 1;
        unit = "";
    }
    for (size_t row = 0; row < at->part->row_count; row++) {
        const char *published = (const char *)at->part->rows[row].published;
        double value = published ? *(const double *)(published + offset) : 0;
        if (value > 0)
            column_set(column, row,
                       plain_cell(decimals
                                      ? document_format(at->page, "%.*f%s", decimals, value, unit)
                                      : document_format(at->page, "%g%s", value, unit)));
    }
}

static void add_metric_table(document *page, const outline *all, const section *part) {
    document_block *main_table = page->last;
    builder at = begin_table(page, part, NULL);
    for (at.run = 0; at.run < all->run_count; at.run++) {
        for (size_t i = 0; i < part->metric_count; i++) {
            at.metric = &part->metrics[i];
            if (!at.metric->headline)
                continue;
            at.group = about_run(page, all, at.run, at.metric->label);
            add_column(&at, "CPU", metric_of, metric_source(&at, false));
            add_column(&at, "GPU", metric_of, metric_source(&at, true));
        }
    }
    at.group = "2010 paper, training rows";
    add_published(&at, "CPU", offsetof(published_row, cpu_accuracy), "%", 2);
    add_published(&at, "GPU", offsetof(published_row, gpu_accuracy), "%", 2);
    document_close_table(page, main_table);
}

static void add_ratio_table(document *page, const outline *all, const section *part) {
    document_block *before = page->last;
    builder at = begin_table(page, part, NULL);
    for (at.run = 1; at.run < all->run_count; at.run++) {
        at.group = document_format(page, "Time on %s ÷ on %s", all->names[at.run], all->names[0]);
        add_ratio_to_first(&at, "CPU", TIMING_CPU);
        add_ratio_to_first(&at, "GPU", TIMING_GPU);
        add_ratio_to_first(&at, "Resident", TIMING_GPU_RESIDENT);
    }
    document_close_table(page, before);
}

void add_main_table(document *page, const outline *all, const section *part) {
    builder at = begin_table(page, part, part->title);
    at.typical_seconds = typical_seconds(all, part);
    at.table->label = part->file_name;
    at.table->context = document_join(page, describe_setting(page, all, part), " ",
                                      describe_columns(page, all, part));
    if (part->published)
        number_table(page, at.table, part->published->number);
    for (at.run = 0; at.run < all->run_count; at.run++) {
        at.group = all->run_count > 1 ? all->names[at.run] : NULL;
        at.measured = &all->runs[at.run];
        add_run_columns(&at, all->run_count == 1);
    }
    at.group = paper_group;
    add_published(&at, "CPU", offsetof(published_row, cpu_seconds), " s", 0);
    add_published(&at, "GPU", offsetof(published_row, gpu_seconds), " s", 0);
    add_published(&at, "Speedup", offsetof(published_row, speedup), "×", 2);
    table_drop_empty_columns(at.table);
    if (all->run_count > MAX_RUNS_SIDE_BY_SIDE ||
        (all->run_count == 1 && !section_has_known(part, 0)))
        document_fold_table(page, 1);
    add_ratio_table(page, all, part);
    add_implementation_table(page, all, part);
    add_metric_table(page, all, part);
}

/* The rows are the paper's five sizes in order, and then last ÷ first. */
static void add_speedup_column(document *page, document_block *table, const char *heading,
                               const section *part, size_t run) {
    table_column *column =
        table_add_column(page, table, part->published->short_name, heading, ALIGN_RIGHT);
    estimate first = estimate_unknown(), last = first;
    for (size_t row = 0; row < part->row_count; row++) {
        if (!part->rows[row].published || !section_has(part, run, section_headline(part, run)))
            continue;
        size_t place = (size_t)(part->rows[row].published - part->published->rows);
        const timing_result *timing = timing_at(part, row, run, section_headline(part, run));
        table_cell cell = {format_speedup(page, timing->speedup), NULL,
                           race_of(timing->speedup) == RACE_WON ? TONE_STRONG : TONE_PLAIN};
        column_set(column, place, timing->status == STATUS_OK ? cell : seconds_cell(page, timing));
        first = place == 0 ? timing->speedup : first;
        last = place == PUBLISHED_ROWS - 1 ? timing->speedup : last;
    }
    const char *growth = format_digits(page, last.value / first.value, 2);
    column_set(column, PUBLISHED_ROWS,
               plain_cell(growth ? document_format(page, "%s×", growth) : NULL));
}

void add_speedup_table(document *page, const outline *all) {
    document_block *table = document_add_table(page, "Speedups side by side", PUBLISHED_ROWS + 1);
    number_table(page, table, SUMMARY_TABLE);
    table->label = "speedups";
    table->context = document_join(
        page, describe_setting(page, all, NULL), " ",
        "Speedup is CPU time ÷ GPU time, transfers included: above 1× the GPU wins, and a clear "
        "win is bold. The last row divides the largest size's speedup by the smallest's.");
    column_set(table_add_column(page, table, NULL, "", ALIGN_LEFT), PUBLISHED_ROWS,
               plain_cell("last÷first"));
    for (const section *part = all->sections; part < all->sections + all->section_count; part++) {
        const published_table *paper = part->published;
        if (!paper)
            continue;
        table_column *sizes = table_add_column(page, table, paper->short_name, "Size", ALIGN_RIGHT);
        for (size_t run = 0; run < all->run_count; run++)
            add_speedup_column(page, table, all->run_count > 1 ? all->names[run] : "Here", part,
                               run);
        table_column *then = table_add_column(page, table, paper->short_name, "2010", ALIGN_RIGHT);
        for (size_t row = 0; row < PUBLISHED_ROWS; row++) {
            column_set(sizes, row, plain_cell(paper->rows[row].size));
            column_set(then, row,
                       plain_cell(document_format(page, "%.2f×", paper->rows[row].speedup)));
        }
        column_set(then, PUBLISHED_ROWS, plain_cell(document_format(page, "%.2f×", paper->growth)));
    }
    table_drop_empty_columns(table);
    if (all->run_count > 1)
        document_fold_table(page, 1);
}
