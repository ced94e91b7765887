/* What each section and each run holds, found once so that no renderer has to search the rows. */
#include "report/outline.h"

#include <math.h>

size_t names_add(document *page, name_list *list, const char *name) {
    size_t place = list->count;
    if (name_index_find(&list->index, name, &place) || page->out_of_memory)
        return place;
    document_append(page, &list->items, &list->count, &name, sizeof name);
    page->out_of_memory |= name_index_add(&list->index, &page->memory.owned, name, place) != GB_OK;
    return place;
}

bool names_have(const name_list *list, const char *name) {
    return name_index_kept(&list->index, name) != NULL;
}

const char *names_joined(document *page, const name_list *list) {
    const char *text = NULL;
    for (size_t i = 0; i < list->count; i++)
        text = document_join(page, text, ", ", list->items[i]);
    return text;
}

static bool was_tried(const timing_result *timing) {
    return timing->status != STATUS_ABSENT && timing->status != STATUS_UNAVAILABLE;
}

static void add_metric(document *page, section *part, name_list *seen, metric_description metric) {
    if (names_add(page, seen, metric.name) < part->metric_count)
        return;
    metric.label = metric.label && *metric.label ? metric.label : metric.name;
    document_append(page, &part->metrics, &part->metric_count, &metric, sizeof metric);
}

static void survey_timing(document *page, section *part, name_list *metrics, run_summary *summary,
                          const timing_result *timing) {
    for (size_t i = 0; i < timing->quality.count; i++)
        add_metric(page, part, metrics,
                   (metric_description){.name = timing->quality.items[i].name});
    part->has_errors |= isfinite(timing->error);
    part->has_rivals |= timing_rivals(timing).count > 0;
    summary->has_errors |= isfinite(timing->error);
    summary->has_peak_shares |= timing->status == STATUS_OK && timing->peak_share > 0;
    summary->has_unchecked |= timing->status == STATUS_OK && !timing_was_checked(timing);
    summary->has_rivals |= timing_rivals(timing).count > 0;
    summary->bad_count += timing->status >= STATUS_FAILED && timing_rivals(timing).count == 0;
    for (size_t i = 0; i < timing_rivals(timing).count; i++)
        survey_timing(page, part, metrics, summary, &timing->implementations.items[i]);
}

static void survey_run(document *page, outline *all, section *part, name_list *metrics,
                       size_t run) {
    run_summary *summary = &all->summaries[run];
    name_list found = {0}, *ordered = &part->runs[run].timings;
    for (size_t row = 0; row < part->row_count; row++) {
        const timing_list *timings = &part->rows[row].cases[run]->timings;
        for (size_t i = 0; i < timings->count; i++) {
            const timing_result *timing = &timings->items[i];
            survey_timing(page, part, metrics, summary, timing);
            if (was_tried(timing))
                names_add(page, &found, timing->name);
            else if (!summary->why_no_gpu && timing_uses_gpu(timing->name))
                summary->why_no_gpu = timing->reason;
        }
    }
    for (const char *const *name = timing_names; *name; name++)
        if (names_have(&found, *name))
            names_add(page, ordered, *name);
    for (size_t i = 0; i < found.count; i++) {
        names_add(page, ordered, found.items[i]);
        names_add(page, &all->timings, found.items[i]);
        part->runs[run].has_gpu |= timing_uses_gpu(found.items[i]);
    }
    summary->has_gpu |= part->runs[run].has_gpu;
}

static void survey_section(document *page, outline *all, section *part) {
    name_list metrics = {0};
    if (!(part->runs = document_allocate(page, all->run_count, sizeof *part->runs)))
        return;
    for (size_t run = 0; run < all->run_count; run++) {
        const workload_description *described = results_workload(&all->runs[run], part->workload);
        for (size_t i = 0; i < described->metric_count; i++)
            add_metric(page, part, &metrics, described->metrics[i]);
    }
    for (size_t run = 0; run < all->run_count; run++)
        survey_run(page, all, part, &metrics, run);
}

void outline_survey(document *page, outline *all) {
    all->summaries = document_allocate(page, all->run_count, sizeof *all->summaries);
    for (size_t i = 0; i < all->section_count && !page->out_of_memory; i++)
        survey_section(page, all, &all->sections[i]);
    for (size_t run = 0; run < all->run_count && !page->out_of_memory; run++) {
        run_summary *summary = &all->summaries[run];
        all->together.has_errors |= summary->has_errors;
        all->together.has_unchecked |= summary->has_unchecked;
        all->together.has_peak_shares |= summary->has_peak_shares;
        all->together.has_rivals |= summary->has_rivals;
        const char *recorded = results_fact(&all->runs[run], "no_gpu_reason");
        if (summary->has_gpu || (summary->why_no_gpu && recorded))
            summary->why_no_gpu = summary->has_gpu ? NULL : recorded;
    }
}

bool section_has(const section *part, size_t run, const char *timing) {
    return names_have(&part->runs[run].timings, timing);
}

bool section_has_gpu(const section *part, size_t run) {
    return part->runs[run].has_gpu;
}

bool section_has_known(const section *part, size_t run) {
    const name_list *tried = &part->runs[run].timings;
    return tried->count == 0 || timing_rank(tried->items[0]) < KNOWN_TIMINGS;
}

const char *section_headline(const section *part, size_t run) {
    static const char *const end_to_end[] = {TIMING_GPU, TIMING_GPU_PLAIN, TIMING_GPU_PINNED, NULL};
    for (const char *const *name = end_to_end; *name; name++)
        if (section_has(part, run, *name))
            return *name;
    return TIMING_GPU;
}

bool section_features(const section *part, size_t run, const char *timing) {
    return timing_is(timing, TIMING_CPU) || timing_is(timing, section_headline(part, run)) ||
           timing_is(timing, TIMING_GPU_RESIDENT) || !section_has_known(part, run);
}

name_list section_rivals(document *page, const section *part, size_t run, const char *timing) {
    name_list names = {0};
    for (size_t row = 0; row < part->row_count; row++) {
        const timing_result *found = timing_at(part, row, run, timing);
        for (size_t i = 0; was_tried(found) && i < found->implementations.count; i++)
            names_add(page, &names, found->implementations.items[i].name);
    }
    return names.count > 1 ? names : (name_list){0};
}

timing_list timing_rivals(const timing_result *timing) {
    bool several = timing->implementations.count > 1 && was_tried(timing);
    return several ? timing->implementations : (timing_list){0};
}
