#include "report/outline.h"

#include "base/options.h"
#include "report/projection.h"
#include "results/imported.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_IN_PATH = 64 };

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
        [GB_TF32] = "TF32 on the GPU (10-bit mantissa), single precision on the CPU",
        [GB_SPLIT32] = "single precision, split into halves on the GPU"};
    if (strcmp(precision, PRECISION_UNKNOWN) == 0)
        return NULL;
    int known = choice_index(precision_names, precision);
    return known < 0 || (size_t)known >= sizeof labels / sizeof *labels
               ? document_format(page, "precision %s", precision)
               : labels[known];
}

static bool is_plain_word(const char *text, const char *marks) {
    size_t length = 0;
    while ((isascii(text[length]) && isalnum((unsigned char)text[length])) ||
           (length > 0 && text[length] && strchr(marks, text[length])))
        length++;
    return length > 0 && length < MAX_NAME_IN_PATH && !text[length];
}

/* A name in a result file is not trusted with a path. */
static const char *file_name_of(document *page, const case_result *measured, size_t number) {
    return is_plain_word(measured->workload, "-_") && is_plain_word(measured->precision, "")
               ? document_format(page, "%s-%s", measured->workload, measured->precision)
               : document_format(page, "workload%zu", number);
}

static const char *or_else(const char *text, const char *otherwise) {
    return text && *text ? text : otherwise;
}

/* What tells the sections, and then the rows, apart while they are being gathered. */
typedef struct {
    name_list sections;
    name_index rows;
} gathered;

static section *section_for(document *page, outline *all, gathered *keys, size_t run,
                            const case_result *measured) {
    const char *key = document_format(page, "%zu %s%s", strlen(measured->workload),
                                      measured->workload, measured->precision);
    size_t place = names_add(page, &keys->sections, key);
    if (place == all->section_count && !page->out_of_memory) {
        const workload_description *known = results_workload(&all->runs[run], measured->workload);
        const char *name = or_else(known->title, measured->workload);
        section added = {
            .workload = measured->workload,
            .precision = measured->precision,
            .name = name,
            .size_label = or_else(known->size_label, "size"),
            .result_label = or_else(known->result_label, "result"),
            .error_label = or_else(known->error_label, NULL),
            .note = or_else(known->note, NULL),
            .title = document_join(page, name, ", ", precision_label(page, measured->precision)),
            .file_name = file_name_of(page, measured, place + 1),
            .published = all->is_paper ? published_table_of(measured) : NULL};
        document_append(page, &all->sections, &all->section_count, &added, sizeof added);
    }
    return page->out_of_memory ? NULL : &all->sections[place];
}

/* The timings and their implementations, sharing all else with `stored`. */
static timing_list copy_timings(document *page, timing_list stored) {
    timing_list copy = {0};
    if (stored.count > 0 &&
        (copy.items = document_allocate(page, stored.count, sizeof *copy.items)))
        for (; copy.count < stored.count; copy.count++) {
            timing_result *each = &copy.items[copy.count];
            *each = stored.items[copy.count];
            each->implementations = copy_timings(page, each->implementations);
        }
    return copy;
}

static void keep_stored_speedups(timing_list *derived, timing_list stored) {
    for (size_t i = 0; i < derived->count; i++) {
        timing_result *each = &derived->items[i];
        bool allowed = each->speedup.value > 0 || timing_is(each->name, TIMING_GPU_FIRST);
        if (allowed && stored.items[i].speedup.value > 0)
            each->speedup = stored.items[i].speedup;
        keep_stored_speedups(&each->implementations, stored.items[i].implementations);
    }
}

/* Another program's file may lack a speedup, or keep one although the CPU's result was wrong. */
static const case_result *with_sound_speedups(document *page, const case_result *stored) {
    case_result *copy = document_allocate(page, 1, sizeof *copy);
    if (!copy)
        return stored;
    *copy = *stored;
    copy->timings = copy_timings(page, stored->timings);
    case_compute_speedups(copy);
    keep_stored_speedups(&copy->timings, stored->timings);
    return copy;
}

static void add_row(document *page, const outline *all, section *part,
                    const case_result *measured) {
    static const case_result missing = {0};
    outline_row row = {.id = measured->id,
                       .size = measured->size,
                       .parameters = parameters_of(page, measured),
                       .magnitude = magnitude_of(measured->size),
                       .published = part->published ? published_row_of(measured) : NULL,
                       .cases = document_allocate(page, all->run_count, sizeof(void *))};
    for (size_t run = 0; row.cases && run < all->run_count; run++)
        row.cases[run] = &missing;
    document_append(page, &part->rows, &part->row_count, &row, sizeof row);
}

static void place_case(document *page, outline *all, gathered *keys, size_t run,
                       const case_result *measured) {
    section *part = section_for(page, all, keys, run, measured);
    if (!part)
        return;
    const char *key = document_format(page, "%td %s", part - all->sections, measured->id);
    size_t row = part->row_count;
    if (!name_index_find(&keys->rows, key, &row)) {
        page->out_of_memory |= name_index_add(&keys->rows, &page->memory.owned, key, row) != GB_OK;
        add_row(page, all, part, measured);
    }
    if (!page->out_of_memory)
        part->rows[row].cases[run] = with_sound_speedups(page, measured);
}

/* A flag is named without its "=true". */
static const char *shown_parameters(document *page, const char *parameters) {
    static const char on[] = "=true";
    char *shown = parameters ? document_allocate(page, strlen(parameters) + 1, 1) : NULL;
    for (char *end = shown; end && *parameters;) {
        size_t length = strlen(on);
        if (strncmp(parameters, on, length) == 0 && strchr("/", parameters[length]))
            parameters += length;
        else
            *end++ = *parameters++;
    }
    return shown ? shown : parameters;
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
                            ? document_format(page, "%s (%s)", rows[i].size,
                                              shown_parameters(page, rows[i].parameters))
                            : rows[i].size;
    }
    if (!part->parameters_vary)
        part->title =
            document_join(page, part->title, ", ", shown_parameters(page, rows[0].parameters));
}

outline outline_of(document *page, const report_input *input) {
    outline all = {.runs = input->runs, .sources = input->sources, .run_count = input->count};
    gathered keys = {0};
    all.against = input->against;
    all.projections = projections_of(page, input);
    all.sections = document_allocate(page, 0, sizeof *all.sections); /* loops add to the pointer */
    all.names = document_allocate(page, input->count, sizeof *all.names);
    for (size_t run = 0; run < input->count && all.names; run++) {
        const char *suite = input->runs[run].suite;
        all.is_paper |= suite && strcmp(suite, "paper") == 0;
        all.is_live |= !source_of(input, run);
        all.names[run] = distinct_name(page, input, run);
    }
    for (size_t run = 0; run < input->count; run++)
        for (size_t i = 0; i < input->runs[run].case_count; i++)
            place_case(page, &all, &keys, run, &input->runs[run].cases[i]);
    for (size_t i = 0; i < all.section_count && !page->out_of_memory; i++)
        finish_section(page, &all.sections[i]);
    outline_survey(page, &all);
    return page->out_of_memory ? (outline){0} : all;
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
