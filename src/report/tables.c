#include "report/tables.h"

#include "base/host.h"
#include "report/notes.h"
#include "report/numbers.h"

#include <math.h>

static const char paper_group[] = "2010 paper";

/* The table being filled, and whose measurements go into the next column. */
typedef struct {
    document *page;
    document_block *table;
    const section *part;
    size_t run;
    const char *group;
} builder;

/* `name` picks among a timing's figures, for the cells that show one. */
typedef table_cell cell_maker(document *page, const case_result *measured, const char *kind,
                              const char *name);

static table_cell plain(const char *text) {
    return (table_cell){.text = text};
}

static table_column *add_column(const builder *at, const char *heading, cell_maker *make,
                                const char *kind, const char *name) {
    table_column *column = table_add_column(at->page, at->table, at->group, heading, ALIGN_RIGHT);
    for (size_t row = 0; row < at->part->row_count; row++)
        column_set(column, row, make(at->page, at->part->rows[row].cases[at->run], kind, name));
    return column;
}

#define CELL_MAKER(function)                                                                       \
    static table_cell function(document *page, const case_result *measured,                        \
                               __attribute__((unused)) const char *kind,                           \
                               __attribute__((unused)) const char *name)

CELL_MAKER(time_of) {
    return seconds_cell(page, case_timing(measured, kind));
}

CELL_MAKER(time_or_missing) {
    return case_timing(measured, kind)->status == STATUS_ABSENT
               ? (table_cell){"not run", NULL, TONE_MUTED}
               : seconds_cell(page, case_timing(measured, kind));
}

CELL_MAKER(speedup_of) {
    return speedup_cell(page, case_timing(measured, kind));
}

CELL_MAKER(headline_speedup) {
    table_cell cell = speedup_cell(page, case_timing(measured, kind));
    cell.tone = TONE_STRONG;
    return cell;
}

/* For a timing whose time has no column beside it to show a failure. */
CELL_MAKER(speedup_or_status) {
    const timing_result *timing = case_timing(measured, kind);
    return timing->status == STATUS_OK ? speedup_cell(page, timing) : seconds_cell(page, timing);
}

CELL_MAKER(worst_error) {
    double worst = NAN;
    bool wrong = false;
    for (const char *const *next = timing_names, *each = *next; each; each = *++next) {
        worst = fmax(worst, case_timing(measured, each)->error);
        wrong |= case_timing(measured, each)->status == STATUS_WRONG;
    }
    return wrong ? (table_cell){"wrong", NULL, TONE_BAD} : plain(format_error(page, worst));
}

CELL_MAKER(threads_of) {
    double threads = case_timing(measured, kind)->threads;
    return plain(threads > 0 ? document_format(page, "%.0f", threads) : NULL);
}

static table_cell rate_cell(document *page, const timing_result *timing, double rate) {
    return plain(timing->status == STATUS_OK && rate > 0 ? format_digits(page, rate, 3) : NULL);
}

CELL_MAKER(gflops_of) {
    return rate_cell(page, case_timing(measured, kind), case_timing(measured, kind)->gflops);
}

CELL_MAKER(gbytes_of) {
    return rate_cell(page, case_timing(measured, kind),
                     case_timing(measured, kind)->gbytes_per_second);
}

CELL_MAKER(phase_of) {
    const timing_result *timing = case_timing(measured, kind);
    double seconds = timing->status == STATUS_OK ? figures_find(&timing->phases, name) : NAN;
    return plain(seconds > 0 ? format_seconds(page, rough(seconds)) : NULL);
}

CELL_MAKER(device_time_of) {
    return plain(format_seconds(page, rough(case_timing(measured, kind)->device_seconds)));
}

CELL_MAKER(first_cpu_time_of) {
    return plain(format_seconds(page, case_timing(measured, kind)->cpu_seconds));
}

CELL_MAKER(percent_of) {
    double share = figures_find(&case_timing(measured, kind)->quality, name);
    return plain(isfinite(share) ? document_format(page, "%.2f%%", 100 * share) : NULL);
}

CELL_MAKER(count_of) {
    double count = figures_find(&case_timing(measured, kind)->quality, name);
    return plain(isfinite(count) ? document_format(page, "%.0f", count) : NULL);
}

CELL_MAKER(six_digits_of) {
    return plain(format_digits(page, figures_find(&case_timing(measured, kind)->quality, name), 6));
}

CELL_MAKER(gap_of) {
    return plain(format_error(page, figures_find(&case_timing(measured, kind)->quality, name)));
}

CELL_MAKER(solver_of) {
    const char *solver = case_timing(measured, kind)->solver;
    return plain(solver && *solver ? document_format(page, "%s", solver) : NULL);
}

static builder begin_table(document *page, const section *part, const char *caption) {
    builder at = {page, document_add_table(page, caption, part->row_count), part, 0, NULL};
    table_column *sizes = table_add_column(page, at.table, NULL, part->size_label,
                                           part->parameters_vary ? ALIGN_LEFT : ALIGN_RIGHT);
    for (size_t row = 0; row < part->row_count; row++)
        column_set(sizes, row, plain(part->rows[row].label));
    return at;
}

static void number_table(document *page, document_block *table, int number) {
    table->number = number;
    table->lead = document_format(page, "Table %d.", number);
}

/* One run alone has room to say which speedup is which; otherwise its name is the group. */
static void add_run_columns(builder *at, bool alone) {
    const char *headline = section_headline(at->part, at->run);
    bool has_cpu = section_has(at->part, at->run, TIMING_CPU);
    bool has_gpu = section_has_gpu(at->part, at->run);
    bool has_headline = section_has(at->part, at->run, headline);
    bool has_resident = section_has(at->part, at->run, TIMING_GPU_RESIDENT);
    if (has_cpu || !has_gpu)
        add_column(at, "CPU", time_or_missing, TIMING_CPU, NULL);
    if (has_headline)
        add_column(at, timing_is(headline, TIMING_GPU) ? "GPU" : headline, time_or_missing,
                   headline, NULL);
    if (has_resident && !has_cpu)
        add_column(at, "gpu-resident", time_of, TIMING_GPU_RESIDENT, NULL);
    at->group = alone ? "Speedup" : at->group;
    add_column(at, alone ? "end to end" : "Speedup", headline_speedup, headline, NULL);
    if (has_resident && has_cpu)
        add_column(at, alone ? "resident" : "Resident", speedup_or_status, TIMING_GPU_RESIDENT,
                   NULL);
    at->group = NULL;
    if (alone && !has_gpu) {
        add_column(at, "Threads", threads_of, TIMING_CPU, NULL);
        add_column(at, "GFLOP/s", gflops_of, TIMING_CPU, NULL);
        add_column(at, "GB/s", gbytes_of, TIMING_CPU, NULL);
    }
    if (alone)
        add_column(at, "Error", worst_error, TIMING_CPU, NULL);
}

static void add_published(const builder *at, const char *heading, size_t offset, const char *unit,
                          int decimals) {
    table_column *column = table_add_column(at->page, at->table, at->group, heading, ALIGN_RIGHT);
    for (size_t row = 0; row < at->part->row_count; row++) {
        const char *published = (const char *)at->part->rows[row].published;
        double value = published ? *(const double *)(published + offset) : 0;
        if (value > 0)
            column_set(column, row,
                       plain(decimals ? document_format(at->page, "%.*f%s", decimals, value, unit)
                                      : document_format(at->page, "%g%s", value, unit)));
    }
}

static void add_accuracy_table(document *page, const outline *all, const section *part) {
    static const struct {
        const char *name, *group;
        cell_maker *make;
    } kinds[] = {{"accuracy", "Accuracy, held out", percent_of},
                 {"training_accuracy", "Accuracy, training rows", percent_of},
                 {"mean_squared_error", "Squared error, held out", six_digits_of},
                 {"training_mean_squared_error", "Squared error, training rows", six_digits_of}};
    document_block *main_table = page->last;
    builder at = begin_table(page, part, NULL);
    for (at.run = 0; at.run < all->run_count; at.run++) {
        for (size_t i = 0; i < GB_COUNT_OF(kinds); i++) {
            at.group = about_run(page, all, at.run, kinds[i].group);
            add_column(&at, "CPU", kinds[i].make, TIMING_CPU, kinds[i].name);
            add_column(&at, "GPU", kinds[i].make, section_headline(part, at.run), kinds[i].name);
        }
    }
    at.group = "2010 paper, training rows";
    add_published(&at, "CPU", offsetof(published_row, cpu_accuracy), "%", 2);
    add_published(&at, "GPU", offsetof(published_row, gpu_accuracy), "%", 2);
    document_close_table(page, main_table);
}

void add_main_table(document *page, const outline *all, const section *part) {
    builder at = begin_table(page, part, part->title);
    if (part->published)
        number_table(page, at.table, part->published->number);
    for (at.run = 0; at.run < all->run_count; at.run++) {
        at.group = all->run_count > 1 ? all->names[at.run] : NULL;
        add_run_columns(&at, all->run_count == 1);
    }
    at.group = paper_group;
    add_published(&at, "CPU", offsetof(published_row, cpu_seconds), " s", 0);
    add_published(&at, "GPU", offsetof(published_row, gpu_seconds), " s", 0);
    add_published(&at, "Speedup", offsetof(published_row, speedup), "×", 2);
    table_drop_empty_columns(at.table);
    add_accuracy_table(page, all, part);
}

static void add_other_timings(builder *at) {
    for (const char *const *next = timing_names + 1, *kind = *next; kind; kind = *++next) {
        if (timing_is(kind, section_headline(at->part, at->run)) ||
            !section_has(at->part, at->run, kind))
            continue;
        at->group = kind;
        add_column(at, "Time", time_of, kind, NULL);
        add_column(at, "Card's clock", device_time_of, kind, NULL);
        add_column(at, "CPU's first", first_cpu_time_of, kind, NULL);
        if (!timing_is(kind, TIMING_GPU_RESIDENT))
            add_column(at, "Speedup", speedup_of, kind, NULL);
    }
}

static void add_rates(builder *at) {
    for (int unit = 0; unit < 2; unit++) {
        at->group = unit ? "GB/s" : "GFLOP/s";
        for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next) {
            const char *name = kind;
            add_column(at, name[3] ? name + 4 : name, unit ? gbytes_of : gflops_of, kind, NULL);
        }
    }
}

static void add_model(builder *at, const char *group, const char *kind) {
    at->group = group;
    add_column(at, "Solver", solver_of, kind, NULL);
    add_column(at, "SVs", count_of, kind, "support_vectors");
    add_column(at, "Objective", six_digits_of, kind, "objective");
    add_column(at, "KKT gap", gap_of, kind, "kkt_gap");
}

void add_details(document *page, const outline *all, const section *part, size_t run) {
    document_block *before = page->last;
    const char *caption = document_format(page, "%s, in detail", part->title);
    builder at = begin_table(page, part, about_run(page, all, run, caption));
    bool rates_shown = all->run_count == 1 && !section_has_gpu(part, run);
    at.table->is_minor = true;
    at.run = run;
    at.group = TIMING_CPU;
    if (!rates_shown)
        add_column(&at, "Threads", threads_of, TIMING_CPU, NULL);
    add_other_timings(&at);
    if (!rates_shown)
        add_rates(&at);
    at.group = "Phases of gpu-plain";
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        add_column(&at, phase_names[phase], phase_of, TIMING_GPU_PLAIN, phase_names[phase]);
    add_model(&at, "The CPU's model", TIMING_CPU);
    add_model(&at, "The GPU's model", section_headline(part, run));
    at.group = NULL;
    if (all->run_count > 1)
        add_column(&at, "Error", worst_error, TIMING_CPU, NULL);
    document_close_table(page, before);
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
        table_cell cell = {format_speedup(page, timing->speedup), NULL, TONE_STRONG};
        column_set(column, place, timing->status == STATUS_OK ? cell : seconds_cell(page, timing));
        first = place == 0 ? timing->speedup : first;
        last = place == PUBLISHED_ROWS - 1 ? timing->speedup : last;
    }
    column_set(column, PUBLISHED_ROWS, plain(format_digits(page, last.value / first.value, 2)));
}

void add_speedup_table(document *page, const outline *all) {
    document_block *table = document_add_table(page, "Speedups side by side", PUBLISHED_ROWS + 1);
    number_table(page, table, SUMMARY_TABLE);
    column_set(table_add_column(page, table, NULL, "", ALIGN_LEFT), PUBLISHED_ROWS,
               plain("last÷first"));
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
            column_set(sizes, row, plain(paper->rows[row].size));
            column_set(then, row, plain(document_format(page, "%.2f×", paper->rows[row].speedup)));
        }
        column_set(then, PUBLISHED_ROWS, plain(document_format(page, "%.2f", paper->growth)));
    }
    table_drop_empty_columns(table);
    if (all->run_count > 1)
        document_fold_table(page, 1);
}
