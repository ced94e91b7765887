#include "report/outline.h"

#include "base/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *source_of(const report_input *input, size_t run) {
    return input->sources ? input->sources[run] : NULL;
}

const char *machine_name(const report_input *input, size_t run) {
    const results *found = &input->runs[run];
    const char *candidates[] = {results_fact(found, "name"), results_fact(found, "host"),
                                results_fact(found, "gpu"), source_of(input, run),
                                results_fact(found, "cpu")};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++)
        if (candidates[i] && *candidates[i])
            return candidates[i];
    return "this machine";
}

/* Runs of one machine go by their files, and by their places if those are the same too. */
static const char *distinct_name(document *page, const report_input *input, size_t run) {
    const char *name = machine_name(input, run), *source = source_of(input, run);
    bool name_shared = false, source_shared = !source;
    for (size_t other = 0; other < input->count; other++) {
        if (other == run || strcmp(machine_name(input, other), name) != 0)
            continue;
        const char *other_source = source_of(input, other);
        name_shared = true;
        source_shared = source_shared || !other_source || strcmp(other_source, source) == 0;
    }
    if (name_shared && source_shared)
        return document_format(page, "%s (%zu)", name, run + 1);
    return document_format(page, "%s", name_shared ? source : name);
}

static double magnitude_of(const char *size) {
    double product = 1;
    for (char *end = NULL;; size = end + 1) {
        product *= (double)strtoull(size, &end, 10);
        if (*end != 'x')
            return product;
    }
}

/* A file with the contract's fields alone has them in the id only. */
static const char *parameters_of(document *page, const case_result *measured) {
    if (measured->parameters)
        return measured->parameters;
    const char *start =
        document_format(page, "%s/%s/%s/", measured->workload, measured->precision, measured->size);
    return strncmp(measured->id, start, strlen(start)) == 0 ? measured->id + strlen(start) : NULL;
}

static int compare_texts(const char *a, const char *b) {
    return strverscmp(a ? a : "", b ? b : "");
}

static int compare_rows(const void *left, const void *right) {
    const outline_row *a = left, *b = right;
    int order = compare_texts(a->parameters, b->parameters);
    if (!order)
        order = (a->magnitude > b->magnitude) - (a->magnitude < b->magnitude);
    return order ? order : compare_texts(a->id, b->id);
}

static const char *precision_label(document *page, const char *precision) {
    static const char *const labels[] = {
        [GB_F32] = "single precision",
        [GB_F64] = "double precision",
        [GB_TF32] = "TF32 on the GPU (10-bit mantissa), single precision on the CPU"};
    int known = choice_index(precision_names, precision);
    return known < 0 ? document_format(page, "precision %s", precision) : labels[known];
}

/* A name in a result file is not trusted with a path. */
static const char *file_name_of(document *page, const case_result *measured, size_t number) {
    const char *name = measured->workload;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    int precision = choice_index(precision_names, measured->precision);
    bool safe = length > 0 && length < 64 && !name[length] && *name != '-' && precision >= 0 &&
                strcmp(precision_names[precision], measured->precision) == 0;
    return safe ? document_format(page, "%s-%s", name, measured->precision)
                : document_format(page, "workload%zu", number);
}

static section *section_for(document *page, outline *all, const results *run,
                            const case_result *measured) {
    for (section *part = all->sections; part < all->sections + all->section_count; part++)
        if (strcmp(part->workload, measured->workload) == 0 &&
            strcmp(part->precision, measured->precision) == 0)
            return part;
    const workload_description *known = results_workload(run, measured->workload);
    const char *name = known->title ? known->title : measured->workload;
    section *added = &all->sections[all->section_count++];
    *added = (section){
        .workload = measured->workload,
        .precision = measured->precision,
        .name = name,
        .size_label = known->size_label ? known->size_label : "size",
        .title = document_join(page, name, ", ", precision_label(page, measured->precision)),
        .file_name = file_name_of(page, measured, all->section_count),
        .published = all->is_paper ? published_table_of(measured) : NULL};
    return added;
}

/* Another program's file may lack a speedup, or keep one although the CPU's result was wrong. */
static const case_result *with_sound_speedups(document *page, const case_result *stored) {
    case_result *copy = document_allocate(page, 1, sizeof *copy);
    timing_result *timings = document_allocate(page, stored->timings.count, sizeof *timings);
    if (!copy || !timings)
        return stored;
    *copy = *stored;
    copy->timings.items = timings;
    for (size_t i = 0; i < stored->timings.count; i++) {
        timings[i] = stored->timings.items[i];
        timings[i].implementations = (timing_list){0};
    }
    case_compute_speedups(copy);
    for (size_t i = 0; i < stored->timings.count; i++) {
        bool allowed = timings[i].speedup.value > 0 || timing_is(timings[i].name, TIMING_GPU_FIRST);
        if (allowed && stored->timings.items[i].speedup.value > 0)
            timings[i].speedup = stored->timings.items[i].speedup;
    }
    return copy;
}

static void place_case(document *page, outline *all, size_t run, const case_result *measured,
                       const case_result *missing) {
    section *part = section_for(page, all, &all->runs[run], measured);
    outline_row *row = part->rows;
    if (!row)
        return;
    while (row < part->rows + part->row_count && strcmp(row->id, measured->id) != 0)
        row++;
    if (row == part->rows + part->row_count) {
        const case_result **cases = document_allocate(page, all->run_count, sizeof(void *));
        if (!cases)
            return;
        for (size_t other = 0; other < all->run_count; other++)
            cases[other] = missing;
        *row = (outline_row){.id = measured->id,
                             .size = measured->size,
                             .parameters = parameters_of(page, measured),
                             .magnitude = magnitude_of(measured->size),
                             .published = part->published ? published_row_of(measured) : NULL,
                             .cases = cases};
        part->row_count++;
    }
    row->cases[run] = with_sound_speedups(page, measured);
}

static void finish_section(document *page, section *part) {
    outline_row *rows = part->rows;
    qsort(rows, part->row_count, sizeof *rows, compare_rows);
    part->parameters_vary =
        compare_texts(rows[0].parameters, rows[part->row_count - 1].parameters) != 0;
    part->is_sweep = !part->parameters_vary;
    for (size_t i = 0; i < part->row_count; i++) {
        part->is_sweep &= rows[i].magnitude > (i ? rows[i - 1].magnitude : 0);
        rows[i].label = part->parameters_vary && rows[i].parameters
                            ? document_format(page, "%s (%s)", rows[i].size, rows[i].parameters)
                            : rows[i].size;
    }
    if (!part->parameters_vary)
        part->title = document_join(page, part->title, ", ", rows[0].parameters);
}

static void arrange_cases(document *page, outline *all, case_result *missing) {
    for (const results *run = all->runs; run < all->runs + all->run_count; run++)
        for (size_t i = 0; i < run->case_count; i++)
            section_for(page, all, run, &run->cases[i])->row_count++;
    for (section *part = all->sections; part < all->sections + all->section_count; part++) {
        part->rows = document_allocate(page, part->row_count, sizeof *part->rows);
        part->row_count = 0;
    }
    for (size_t run = 0; run < all->run_count; run++)
        for (size_t i = 0; i < all->runs[run].case_count; i++)
            place_case(page, all, run, &all->runs[run].cases[i], missing);
    for (size_t i = 0; i < all->section_count && !page->out_of_memory; i++)
        finish_section(page, &all->sections[i]);
}

outline outline_of(document *page, const report_input *input) {
    outline all = {.runs = input->runs, .sources = input->sources, .run_count = input->count};
    size_t case_count = 0;
    for (size_t run = 0; run < input->count; run++) {
        const char *suite = input->runs[run].suite;
        all.is_paper |= suite && strcmp(suite, "paper") == 0;
        all.is_live |= !source_of(input, run);
        case_count += input->runs[run].case_count;
    }
    case_result *missing = document_allocate(page, 1, sizeof *missing);
    all.sections = document_allocate(page, case_count, sizeof *all.sections);
    all.names = document_allocate(page, input->count, sizeof *all.names);
    for (size_t run = 0; run < input->count && all.names; run++)
        all.names[run] = distinct_name(page, input, run);
    if (!page->out_of_memory)
        arrange_cases(page, &all, missing);
    return page->out_of_memory ? (outline){0} : all;
}

bool section_has(const section *part, size_t run, const char *kind) {
    for (size_t row = 0; row < part->row_count; row++) {
        timing_status status = timing_at(part, row, run, kind)->status;
        if (status != STATUS_ABSENT && status != STATUS_UNAVAILABLE)
            return true;
    }
    return false;
}

bool section_has_gpu(const section *part, size_t run) {
    for (const char *const *next = timing_names + 2, *kind = *next; kind; kind = *++next)
        if (section_has(part, run, kind))
            return true;
    return false;
}

const char *section_headline(const section *part, size_t run) {
    static const char *const end_to_end[] = {TIMING_GPU, TIMING_GPU_PLAIN, TIMING_GPU_PINNED, NULL};
    for (const char *const *name = end_to_end; *name; name++)
        if (section_has(part, run, *name))
            return *name;
    return TIMING_GPU;
}

double seconds_of(const timing_result *timing) {
    return timing->status == STATUS_OK ? timing->seconds.value : NAN;
}

double phase_share(const case_result *measured, phase_kind phase) {
    const timing_result *plain = case_timing(measured, TIMING_GPU_PLAIN);
    double total = 0;
    for (int each = 0; each < PHASE_COUNT; each++)
        total += fmax(figures_find(&plain->phases, phase_names[each]), 0);
    if (plain->status != STATUS_OK || total <= 0)
        return NAN;
    return fmax(figures_find(&plain->phases, phase_names[phase]), 0) / total;
}
