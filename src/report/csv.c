#include "base/number.h"
#include "base/status.h"
#include "report/csv_fields.h"
#include "report/markup/escape.h"
#include "report/projection.h"
#include "results/released.h"

#include <math.h>

typedef void csv_columns(csv_line *line, const outline *all, const outline_row *row, size_t run);

/* Whether the value is wanted. */
static bool begin_field(csv_line *line, const char *prefix, const char *name) {
    fputs(line->column++ ? "," : "", line->out);
    if (!line->is_header)
        return true;
    for (const char *letter = prefix; letter && *letter; letter++)
        fputc(*letter == '-' ? '_' : *letter, line->out);
    fputs(prefix ? "_" : "", line->out);
    put_csv(line->out, name);
    return false;
}

void text_field(csv_line *line, const char *prefix, const char *name, const char *text) {
    if (begin_field(line, prefix, name))
        put_csv(line->out, text);
}

void number_field(csv_line *line, const char *prefix, const char *name, double value) {
    char digits[IO_NUMBER_SIZE];
    if (begin_field(line, prefix, name) && isfinite(value))
        fwrite(digits, 1, (size_t)(io_format_double(digits, value) - digits), line->out);
}

static void speedup_fields(csv_line *line, const char *prefix, estimate speedup) {
    number_field(line, prefix, "speedup", speedup.value);
    number_field(line, prefix, "speedup_low", speedup.low);
    number_field(line, prefix, "speedup_high", speedup.high);
}

timing_result csv_shown(const timing_result *stored) {
    timing_result shown =
        stored->status == STATUS_OK ? *stored : timing_blank(stored->name, stored->status);
    shown.error = stored->error;
    return shown;
}

static void timing_fields(csv_line *line, const case_result *measured, const char *name) {
    const timing_result *stored = case_timing(measured, name);
    timing_result shown = csv_shown(stored);
    text_field(line, name, "status", stored->status ? status_names[stored->status] : NULL);
    if (!timing_is(name, TIMING_CPU) && !timing_is(name, TIMING_GPU))
        number_field(line, name, "seconds", shown.seconds.value);
    number_field(line, name, "low", shown.seconds.low);
    number_field(line, name, "high", shown.seconds.high);
    if (!timing_is(name, TIMING_CPU) && !timing_is(name, TIMING_GPU))
        speedup_fields(line, name, shown.speedup);
    number_field(line, name, "error", stored->error);
    number_field(line, name, "gflops", shown.gflops);
    number_field(line, name, "gbytes_per_second", shown.gbytes_per_second);
    if (timing_is(name, TIMING_CPU))
        number_field(line, name, "threads", shown.threads);
    for (int phase = 0; timing_is(name, TIMING_GPU_PLAIN) && phase < PHASE_COUNT; phase++)
        number_field(line, name, phase_names[phase],
                     figures_find(&shown.phases, phase_names[phase]));
    if (timing_is(name, TIMING_GPU_RESIDENT))
        number_field(line, name, "device_seconds", shown.device_seconds);
    if (timing_is(name, TIMING_GPU_FIRST))
        number_field(line, name, "cpu_seconds", shown.cpu_seconds.value);
}

static void quality_fields(csv_line *line, const case_result *measured, const char *timing) {
    for (const char *const *name = released_csv_metrics; *name; name++)
        number_field(line, timing, *name,
                     figures_find(&case_timing(measured, timing)->quality, *name));
}

static void published_fields(csv_line *line, const published_row *row) {
    bool has_accuracy = row && row->cpu_accuracy > 0;
    number_field(line, "published", "cpu_seconds", row ? row->cpu_seconds : NAN);
    number_field(line, "published", "gpu_seconds", row ? row->gpu_seconds : NAN);
    number_field(line, "published", "speedup", row ? row->speedup : NAN);
    number_field(line, "published", "cpu_accuracy_percent", has_accuracy ? row->cpu_accuracy : NAN);
    number_field(line, "published", "gpu_accuracy_percent", has_accuracy ? row->gpu_accuracy : NAN);
}

static void projected_fields(csv_line *line, const outline *all, const char *id, size_t run) {
    const case_result *both = id ? results_find_case(&all->projections[run], id) : NULL;
    text_field(line, "projected", "against", both ? projected_card(all->against) : NULL);
    speedup_fields(line, "projected",
                   both ? case_timing(both, TIMING_GPU)->speedup : estimate_unknown());
    speedup_fields(line, "projected-resident",
                   both ? case_timing(both, TIMING_GPU_RESIDENT)->speedup : estimate_unknown());
}

static void case_columns(csv_line *line, const outline *all, const outline_row *row, size_t run) {
    const case_result *measured = row->cases[run];
    text_field(line, NULL, "workload", measured->workload);
    text_field(line, NULL, "size", measured->size);
    text_field(line, NULL, "precision", measured->precision);
    number_field(line, "cpu", "seconds", seconds_of(case_timing(measured, TIMING_CPU)));
    number_field(line, "gpu", "seconds", seconds_of(case_timing(measured, TIMING_GPU)));
    speedup_fields(line, NULL, case_timing(measured, TIMING_GPU)->speedup);
    text_field(line, NULL, "parameters", row->parameters);
    text_field(line, NULL, "id", measured->id);
    text_field(line, NULL, "machine", all->names[run]);
    text_field(line, NULL, "complete", all->runs[run].complete ? "true" : "false");
    for (const char *const *name = timing_names; *name; name++)
        timing_fields(line, measured, *name);
    quality_fields(line, measured, TIMING_CPU);
    quality_fields(line, measured, TIMING_GPU);
    published_fields(line, row->published);
}

static void speedup_columns(csv_line *line, const outline *all, const outline_row *row,
                            size_t run) {
    const case_result *measured = row->cases[run];
    text_field(line, NULL, "workload", measured->workload);
    text_field(line, NULL, "size", measured->size);
    speedup_fields(line, NULL, case_timing(measured, TIMING_GPU)->speedup);
    speedup_fields(line, TIMING_GPU_RESIDENT, case_timing(measured, TIMING_GPU_RESIDENT)->speedup);
    number_field(line, "published", "speedup", row->published ? row->published->speedup : NAN);
    text_field(line, NULL, "id", measured->id);
    text_field(line, NULL, "machine", all->names[run]);
}

static void write_line(csv_line line, csv_columns *columns, const csv_layout *layout,
                       const outline *all, const outline_row *row, size_t run) {
    columns(&line, all, row, run);
    layout_fields(&line, layout, row->cases[run]);
    if (layout->with_projections)
        projected_fields(&line, all, row->id, run);
    fputc('\n', line.out);
}

static void write_header(FILE *out, csv_columns *columns, const csv_layout *layout) {
    const outline nothing = {.runs = &(results){0}, .names = (const char *[]){""}};
    const outline_row row = {.cases = (const case_result *[]){&(case_result){0}}};
    write_line((csv_line){.out = out, .is_header = true}, columns, layout, &nothing, &row, 0);
}

static void write_rows(FILE *out, csv_columns *columns, const csv_layout *layout,
                       const outline *all, const section *part) {
    for (size_t run = 0; run < all->run_count; run++)
        for (const outline_row *row = part->rows; row < part->rows + part->row_count; row++)
            if (row->cases[run]->id)
                write_line((csv_line){.out = out}, columns, layout, all, row, run);
}

void csv_write_header(FILE *out, const csv_layout *layout) {
    write_header(out, case_columns, layout);
}

void csv_write_rows(FILE *out, const csv_layout *layout, const outline *all, const section *only) {
    for (size_t i = 0; i < (only ? 1 : all->section_count); i++)
        write_rows(out, case_columns, layout, all, only ? only : &all->sections[i]);
}

static gb_status lay_out(csv_layout *layout, const outline *all, const section *part) {
    for (size_t run = 0; run < all->run_count; run++)
        for (size_t row = 0; row < part->row_count; row++)
            GB_TRY(csv_layout_add(layout, part->rows[row].cases[run]));
    return GB_OK;
}

gb_status csv_write_cases(FILE *out, const outline *all, const section *only) {
    csv_layout layout = {.with_projections = all->projections != NULL};
    gb_status status = GB_OK;
    for (size_t i = 0; i < (only ? 1 : all->section_count) && status == GB_OK; i++)
        status = lay_out(&layout, all, only ? only : &all->sections[i]);
    if (status == GB_OK) {
        csv_write_header(out, &layout);
        csv_write_rows(out, &layout, all, only);
    }
    csv_layout_free(&layout);
    return status;
}

void csv_write_speedups(FILE *out, const outline *all) {
    const csv_layout no_more = {0};
    write_header(out, speedup_columns, &no_more);
    for (size_t i = 0; i < all->section_count; i++)
        if (all->sections[i].published)
            write_rows(out, speedup_columns, &no_more, all, &all->sections[i]);
}

gb_status report_write_csv(FILE *out, const report_input *input) {
    document memory = {0};
    outline all = outline_of(&memory, input);
    gb_status status = memory.out_of_memory ? GB_OK : csv_write_cases(out, &all, NULL);
    GB_TRY(document_free(&memory));
    return status;
}
