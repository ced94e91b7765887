#include "report/columns.h"

#include "report/answer.h"
#include "report/numbers.h"

#include <math.h>
#include <string.h>

table_cell plain_cell(const char *text) {
    return (table_cell){.text = text};
}

/* 0.301 beside 6.33 reads better than 301 beside 6330, whose last zero looks like a digit. */
static const double LARGER_UNIT_BIAS = 5;

/* A column is made twice: first to learn the range of its times, and then in their unit. */
typedef struct column_times {
    double least, most;
    time_unit unit;
} column_times;

static table_cell time_cell(const builder *at, estimate seconds) {
    column_times *times = at->times;
    if (!times || !isfinite(seconds.value))
        return plain_cell(format_seconds(at->page, seconds));
    times->least = seconds.value > 0 ? fmin(times->least, seconds.value) : times->least;
    times->most = fmax(times->most, seconds.value);
    return cell_in_unit(at->page, seconds, times->unit);
}

table_cell time_of(const builder *at, const timing_result *timing) {
    return at->times && timing->status == STATUS_OK ? time_cell(at, timing->seconds)
                                                    : seconds_cell(at->page, timing);
}

table_cell time_or_missing(const builder *at, const timing_result *timing) {
    return timing->status == STATUS_ABSENT ? (table_cell){.text = "not run", .tone = TONE_MUTED}
                                           : time_of(at, timing);
}

table_cell speedup_of(const builder *at, const timing_result *timing) {
    return speedup_cell(at->page, timing);
}

table_cell headline_speedup(const builder *at, const timing_result *timing) {
    table_cell cell = speedup_of(at, timing);
    cell.tone = race_of(timing->speedup) == RACE_WON ? TONE_STRONG : TONE_PLAIN;
    return cell;
}

/* For a timing whose time has no column beside it to show a failure. */
table_cell speedup_or_status(const builder *at, const timing_result *timing) {
    return timing->status == STATUS_OK ? speedup_of(at, timing) : time_of(at, timing);
}

table_cell error_of(const builder *at, const timing_result *timing) {
    if (timing->reference && !timing_was_checked(timing))
        return (table_cell){.text = "reference", .tone = TONE_MUTED};
    return plain_cell(format_error(at->page, timing->error));
}

table_cell threads_of(const builder *at, const timing_result *timing) {
    return plain_cell(timing->threads > 0 ? document_format(at->page, "%.0f", timing->threads)
                                          : NULL);
}

static table_cell rate_cell(document *page, const timing_result *timing, double rate) {
    return plain_cell(timing->status == STATUS_OK && rate > 0 ? format_digits(page, rate, 3)
                                                              : NULL);
}

table_cell gflops_of(const builder *at, const timing_result *timing) {
    return rate_cell(at->page, timing, timing->gflops);
}

table_cell gbytes_of(const builder *at, const timing_result *timing) {
    return rate_cell(at->page, timing, timing->gbytes_per_second);
}

table_cell peak_share_of(const builder *at, const timing_result *timing) {
    if (timing->status != STATUS_OK || !(timing->peak_share > 0))
        return plain_cell(NULL);
    return (table_cell){.text = format_share(at->page, timing->peak_share),
                        .detail = timing->limited_by};
}

table_cell phase_of(const builder *at, const timing_result *timing) {
    double seconds =
        timing->status == STATUS_OK ? figures_find(&timing->phases, at->metric->name) : NAN;
    return seconds > 0 ? time_cell(at, rough(seconds)) : plain_cell(NULL);
}

table_cell device_time_of(const builder *at, const timing_result *timing) {
    return time_cell(at, rough(timing->device_seconds));
}

table_cell first_cpu_time_of(const builder *at, const timing_result *timing) {
    return time_cell(at, timing->cpu_seconds);
}

table_cell metric_of(const builder *at, const timing_result *timing) {
    return plain_cell(format_metric(at->page, figures_find(&timing->quality, at->metric->name),
                                    at->metric->format));
}

table_cell solver_of(const builder *at, const timing_result *timing) {
    const char *method = timing->solver ? timing->solver : "", *remark = strstr(method, ": ");
    if (remark)
        method = document_format(at->page, "%.*s", (int)(remark - method), method);
    return plain_cell(*method ? method : NULL);
}

table_cell winner_of(const builder *at, const timing_result *timing) {
    (void)at;
    return plain_cell(timing->status == STATUS_OK ? timing->implementation : NULL);
}

builder begin_table(document *page, const section *part, const char *caption) {
    builder at = {
        .page = page, .table = document_add_table(page, caption, part->row_count), .part = part};
    table_column *sizes = table_add_column(page, at.table, NULL, part->size_label,
                                           part->parameters_vary ? ALIGN_LEFT : ALIGN_RIGHT);
    for (size_t row = 0; row < part->row_count; row++)
        column_set(sizes, row, plain_cell(part->rows[row].label));
    return at;
}

static table_cell cell_at(const builder *at, cell_maker *make, size_t row, const char *timing,
                          const char *implementation) {
    const timing_result *whole = timing_at(at->part, row, at->run, timing);
    if (!implementation)
        return make(at, whole);
    table_cell cell = make(at, timings_get(&whole->implementations, implementation));
    if (make == time_of && whole->implementation &&
        strcmp(whole->implementation, implementation) == 0)
        cell.tone = TONE_STRONG;
    return cell;
}

/* An empty column is never made, since most of those that are tried are empty. */
static void fill_column(builder at, const char *heading, cell_maker *make, const char *timing,
                        const char *implementation) {
    column_times times = {INFINITY, 0, {NULL, 1}};
    at.times = at.page->has_column_units ? &times : NULL;
    for (size_t row = 0; at.times && row < at.part->row_count; row++)
        cell_at(&at, make, row, timing, implementation);
    double typical =
        at.typical_seconds > 0 ? at.typical_seconds : sqrt(times.least) * sqrt(times.most);
    if (times.most > 0)
        times.unit = time_unit_for(rough(LARGER_UNIT_BIAS * typical));
    table_column *column = NULL;
    for (size_t row = 0; row < at.part->row_count; row++) {
        table_cell cell = cell_at(&at, make, row, timing, implementation);
        if (cell.text && !column)
            column = table_add_column(at.page, at.table, at.group, heading, ALIGN_RIGHT);
        column_set(column, row, cell);
    }
    if (column)
        column->unit = times.unit.name;
}

void add_column(const builder *at, const char *heading, cell_maker *make, const char *timing) {
    fill_column(*at, heading, make, timing, NULL);
}

void add_ratio_to_first(const builder *at, const char *heading, const char *timing) {
    table_column *column = table_add_column(at->page, at->table, at->group, heading, ALIGN_RIGHT);
    for (size_t row = 0; row < at->part->row_count; row++) {
        const case_result *first = at->part->rows[row].cases[0],
                          *later = at->part->rows[row].cases[at->run];
        timing_result ratio = *case_timing(later, timing);
        if (case_timing(first, timing)->status != STATUS_OK ||
            (first->checksum && later->checksum && strcmp(first->checksum, later->checksum) != 0))
            continue;
        ratio.speedup = estimate_ratio(ratio.seconds, case_timing(first, timing)->seconds);
        column_set(column, row, speedup_of(at, &ratio));
    }
}

void add_worst_error(const builder *at) {
    table_column *column = table_add_column(at->page, at->table, at->group, "Error", ALIGN_RIGHT);
    for (size_t row = 0; row < at->part->row_count; row++) {
        const timing_list *timings = &at->part->rows[row].cases[at->run]->timings;
        double worst = NAN;
        bool wrong = false;
        for (size_t i = 0; i < timings->count; i++) {
            worst = fmax(worst, timings->items[i].error);
            wrong |= timings->items[i].status == STATUS_WRONG;
        }
        column_set(column, row,
                   wrong ? (table_cell){.text = "wrong", .tone = TONE_BAD}
                         : plain_cell(format_error(at->page, worst)));
    }
}

void add_rivals(builder at, const char *group, cell_maker *make, const char *timing) {
    name_list rivals = section_rivals(at.page, at.part, at.run, timing);
    at.group = group;
    for (size_t i = 0; i < rivals.count; i++)
        fill_column(at, rivals.items[i], make, timing, rivals.items[i]);
}

void add_race(builder at, const char *group, const char *timing) {
    at.group = group;
    add_rivals(at, group, time_of, timing);
    if (section_rivals(at.page, at.part, at.run, timing).count > 0)
        add_column(&at, "fastest", winner_of, timing);
}

static bool has_metric(const builder *at, const char *timing) {
    for (size_t row = 0; row < at->part->row_count; row++)
        if (isfinite(figures_find(&timing_at(at->part, row, at->run, timing)->quality,
                                  at->metric->name)))
            return true;
    return false;
}

const char *metric_source(const builder *at, bool on_gpu) {
    const char *usual = on_gpu ? section_headline(at->part, at->run) : TIMING_CPU;
    if (has_metric(at, usual))
        return usual;
    for (const char *const *name = timing_names; *name; name++)
        if (timing_uses_gpu(*name) == on_gpu && has_metric(at, *name))
            return *name;
    return usual;
}
