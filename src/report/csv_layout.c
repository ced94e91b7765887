/* The columns that a CSV file has only where a case needs them: for implementations, shares of the
 * peak, and timings and metrics that have no fixed column. */
#include "base/host.h"
#include "base/status.h"
#include "report/csv_fields.h"
#include "results/released.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { VALUE_NUMBER, VALUE_TEXT, VALUE_STATUS, VALUE_FLAG } value_type;

typedef struct {
    const char *name;
    value_type type;
    size_t offset;
    bool is_fixed; /* a known timing has a fixed column for it, or no use for one */
} timing_value;

#define AT(member) offsetof(timing_result, member)

static const timing_value values[] = {
    {"status", VALUE_STATUS, AT(status), true},
    {"seconds", VALUE_NUMBER, AT(seconds.value), true},
    {"low", VALUE_NUMBER, AT(seconds.low), true},
    {"high", VALUE_NUMBER, AT(seconds.high), true},
    {"speedup", VALUE_NUMBER, AT(speedup.value), true},
    {"speedup_low", VALUE_NUMBER, AT(speedup.low), true},
    {"speedup_high", VALUE_NUMBER, AT(speedup.high), true},
    {"error", VALUE_NUMBER, AT(error), true},
    {"gflops", VALUE_NUMBER, AT(gflops), true},
    {"gbytes_per_second", VALUE_NUMBER, AT(gbytes_per_second), true},
    {"threads", VALUE_NUMBER, AT(threads), true},
    {"implementation", VALUE_TEXT, AT(implementation), false},
    {"reference", VALUE_FLAG, AT(reference), false},
    {"peak_share", VALUE_NUMBER, AT(peak_share), false},
    {"limited_by", VALUE_TEXT, AT(limited_by), false}};

typedef struct csv_column {
    const char *timing, *implementation; /* NULL for the timing itself */
    const timing_value *value;
    const char *metric; /* in place of a value */
    const char *heading;
} csv_column;

typedef struct {
    const char *text;
    double number;
} csv_cell;

static csv_cell cell_of(const csv_column *column, const timing_result *stored) {
    if (column->metric)
        return (csv_cell){NULL, figures_find(&stored->quality, column->metric)};
    timing_result shown = csv_shown(stored);
    const void *member = (const char *)&shown + column->value->offset;
    switch (column->value->type) {
    case VALUE_NUMBER:
        return (csv_cell){NULL, *(const double *)member};
    case VALUE_TEXT:
        return (csv_cell){*(const char *const *)member, NAN};
    case VALUE_STATUS:
        return (csv_cell){shown.status ? status_names[shown.status] : NULL, NAN};
    default:
        return (csv_cell){*(const bool *)member ? "true" : NULL, NAN};
    }
}

void layout_fields(csv_line *line, const csv_layout *layout, const case_result *measured) {
    for (size_t i = 0; i < layout->count; i++) {
        const csv_column *column = &layout->columns[i];
        const timing_result *timing = case_timing(measured, column->timing);
        if (column->implementation)
            timing = timings_get(&timing->implementations, column->implementation);
        csv_cell cell = cell_of(column, timing);
        if (cell.text)
            text_field(line, NULL, column->heading, cell.text);
        else
            number_field(line, NULL, column->heading, cell.number);
    }
}

static gb_status reserve_fixed_headings(csv_layout *layout) {
    char *line = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&line, &length);
    if (out)
        csv_write_header(out, &(csv_layout){.with_projections = true});
    char *rest = out && fclose(out) == 0 ? arena_print(&layout->memory.owned, "%s", line) : NULL;
    free(line);
    if (!rest)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    for (const char *heading; (heading = strsep(&rest, ",\n"));)
        GB_TRY(name_index_add(&layout->headings, &layout->memory.owned, heading, 0));
    return GB_OK;
}

/* A metric may be called "seconds", and a timing "gpu_plain": a heading that is taken is numbered.
 */
static gb_status choose_heading(csv_layout *layout, csv_column *column, const char *name) {
    arena *memory = &layout->memory.owned;
    const char *by = column->implementation;
    char *plain =
        arena_print(memory, "%s_%s%s%s", column->timing, by ? by : "", by ? "_" : "", name);
    for (size_t i = 0; plain && column->timing[i]; i++)
        plain[i] = (char)(plain[i] == '-' ? '_' : plain[i]);
    if (layout->headings.count == 0)
        GB_TRY(reserve_fixed_headings(layout));
    column->heading = plain;
    for (size_t n = 2; column->heading && name_index_kept(&layout->headings, column->heading); n++)
        column->heading = arena_print(memory, "%s_%zu", plain, n);
    return column->heading ? name_index_add(&layout->headings, memory, column->heading, 0)
                           : GB_NO_MEMORY;
}

static gb_status add_column(csv_layout *layout, csv_column column, const timing_result *timing) {
    csv_cell cell = cell_of(&column, timing);
    if (!cell.text && !isfinite(cell.number))
        return GB_OK;
    const char *name = column.metric ? column.metric : column.value->name;
    const char *by = column.implementation;
    char *key = NULL;
    if (asprintf(&key, "%zu %d %d %s%s%s", strlen(column.timing), by ? (int)strlen(by) : -1,
                 column.metric != NULL, column.timing, by ? by : "", name) < 0)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    bool is_new = !name_index_kept(&layout->keys, key);
    const char *kept = is_new ? arena_print(&layout->memory.owned, "%s", key) : NULL;
    free(key);
    if (!is_new)
        return GB_OK;
    GB_TRY(kept ? name_index_add(&layout->keys, &layout->memory.owned, kept, 0) : GB_NO_MEMORY);
    GB_TRY(choose_heading(layout, &column, name));
    return results_append(&layout->memory, &layout->columns, &layout->count, &column, 1,
                          sizeof column);
}

static bool has_fixed_column(const char *timing, const char *metric) {
    const char *const *fixed = released_csv_metrics;
    while (*fixed && strcmp(*fixed, metric) != 0)
        fixed++;
    return *fixed && (timing_is(timing, TIMING_CPU) || timing_is(timing, TIMING_GPU));
}

/* A known timing's metric is left to the column of cpu or gpu, where that has it too. */
static bool is_shown_elsewhere(const case_result *measured, const char *timing,
                               const char *metric) {
    const char *main = timing_uses_gpu(timing) ? TIMING_GPU : TIMING_CPU;
    return has_fixed_column(timing, metric) ||
           (timing_rank(timing) < KNOWN_TIMINGS && !timing_is(timing, main) &&
            isfinite(figures_find(&case_timing(measured, main)->quality, metric)));
}

static gb_status add_timing(csv_layout *layout, const case_result *measured, const char *name,
                            const char *by, const timing_result *timing) {
    bool is_known = !by && timing_rank(name) < KNOWN_TIMINGS;
    for (const timing_value *value = values; value < values + GB_COUNT_OF(values); value++)
        if (!is_known || !value->is_fixed)
            GB_TRY(add_column(layout, (csv_column){name, by, value, NULL, NULL}, timing));
    for (size_t i = 0; i < timing->quality.count; i++) {
        const char *metric = timing->quality.items[i].name;
        if (by || !is_shown_elsewhere(measured, name, metric))
            GB_TRY(add_column(layout, (csv_column){name, by, NULL, metric, NULL}, timing));
    }
    return GB_OK;
}

gb_status csv_layout_add(csv_layout *layout, const case_result *measured) {
    for (size_t i = 0; i < measured->timings.count; i++) {
        const timing_result *timing = &measured->timings.items[i];
        timing_list rivals = timing_rivals(timing);
        GB_TRY(add_timing(layout, measured, timing->name, NULL, timing));
        for (size_t j = 0; j < rivals.count; j++)
            GB_TRY(
                add_timing(layout, measured, timing->name, rivals.items[j].name, &rivals.items[j]));
    }
    return GB_OK;
}

void csv_layout_free(csv_layout *layout) {
    results_free(&layout->memory);
    *layout = (csv_layout){0};
}
