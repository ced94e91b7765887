#include "report/notes.h"

#include <string.h>

enum { MAX_LISTED_ROWS = 10 };

const char *about_run(document *page, const outline *all, size_t run, const char *text) {
    return text && all->run_count > 1 ? document_join(page, all->names[run], ": ", text) : text;
}

static bool run_has(const outline *all, size_t run, const char *kind) {
    for (size_t i = 0; i < all->section_count; i++)
        if (section_has(&all->sections[i], run, kind))
            return true;
    return false;
}

static bool any_run_has(const outline *all, const char *kind) {
    for (size_t run = 0; run < all->run_count; run++)
        if (run_has(all, run, kind))
            return true;
    return false;
}

/* NULL if a GPU was used, or if none was asked for. */
static const char *why_no_gpu(const outline *all, size_t run) {
    const results *found = &all->runs[run];
    const char *reason = NULL, *recorded = results_fact(found, "no_gpu_reason");
    for (const char *const *next = timing_names + 2, *kind = *next; kind; kind = *++next) {
        if (run_has(all, run, kind))
            return NULL;
        for (size_t i = 0; i < found->case_count && !reason; i++)
            if (case_timing(&found->cases[i], kind)->status == STATUS_UNAVAILABLE)
                reason = case_timing(&found->cases[i], kind)->reason;
    }
    return reason && recorded ? recorded : reason;
}

static const char *describe_machine(document *page, const results *run) {
    const char *cpu = results_fact(run, "cpu"), *gpu = results_fact(run, "gpu");
    const char *cores = results_fact(run, "usable_cores");
    if (cpu)
        cpu = cores ? document_format(page, "CPU: %s (%s core%s).", cpu, cores,
                                      strcmp(cores, "1") == 0 ? "" : "s")
                    : document_format(page, "CPU: %s.", cpu);
    return document_join(page, cpu, " ", gpu ? document_format(page, "GPU: %s.", gpu) : NULL);
}

void add_introduction(document *page, const outline *all, bool with_reason) {
    for (size_t run = 0; run < all->run_count; run++) {
        const char *machine = about_run(page, all, run, describe_machine(page, &all->runs[run]));
        const char *reason = why_no_gpu(all, run);
        if (machine)
            document_add(page, BLOCK_PARAGRAPH, NULL, machine);
        if (reason && !with_reason)
            document_add(page, BLOCK_PARAGRAPH, NULL, "No GPU was measured.");
        else if (reason)
            document_add(page, BLOCK_PARAGRAPH, about_run(page, all, run, "No GPU was measured:"),
                         reason);
        if (!all->runs[run].complete)
            document_add(page, BLOCK_PARAGRAPH,
                         about_run(page, all, run, "This run is incomplete."),
                         "It ended early, and only the cases that it finished are shown.");
        else if (!all->runs[run].case_count && !all->runs[run].crossover_count)
            document_add(page, BLOCK_PARAGRAPH, NULL,
                         about_run(page, all, run, "This run has no cases."));
    }
}

static bool same_problem(const timing_result *a, const timing_result *b) {
    return a->status == b->status && a->reason && b->reason && strcmp(a->reason, b->reason) == 0;
}

/* "gpu, gpu-plain at 800, 1000", or NULL if an earlier timing had the problem, and so told of it.
 */
static const char *list_affected(document *page, const section *part, size_t run,
                                 const timing_result *problem) {
    const char *sizes = NULL, *names = NULL;
    unsigned kinds = 0, row_count = 0;
    for (size_t row = 0; row < part->row_count; row++) {
        bool affected = false;
        for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next) {
            const timing_result *timing = timing_at(part, row, run, kind);
            if (!same_problem(timing, problem))
                continue;
            if (!kinds && timing != problem)
                return NULL;
            if (!(kinds & timing_bit(kind)))
                names = document_join(page, names, ", ", kind);
            kinds |= timing_bit(kind);
            affected = true;
        }
        if (affected && row_count++ < MAX_LISTED_ROWS)
            sizes = document_join(page, sizes, ", ", part->rows[row].label);
    }
    if (row_count > MAX_LISTED_ROWS)
        sizes = document_format(page, "%s and %u more", sizes, row_count - MAX_LISTED_ROWS);
    return document_join(page, names, " at ", sizes);
}

void add_problems(document *page, const outline *all, const section *part, size_t run) {
    static const char *const leads[] = {[STATUS_UNAVAILABLE] = "Unavailable:",
                                        [STATUS_SKIPPED] = "Skipped:",
                                        [STATUS_FAILED] = "Failed:",
                                        [STATUS_WRONG] = "Wrong result:"};
    bool explained = why_no_gpu(all, run) != NULL;
    for (size_t row = 0; row < part->row_count; row++) {
        for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next) {
            const timing_result *timing = timing_at(part, row, run, kind);
            if (timing->status <= STATUS_OK ||
                (timing->status == STATUS_UNAVAILABLE && explained && timing_uses_gpu(kind)))
                continue;
            const char *affected = list_affected(page, part, run, timing);
            if (affected)
                document_add(page, BLOCK_ITEM, about_run(page, all, run, leads[timing->status]),
                             document_join(page, affected, ": ", timing->reason));
        }
    }
}

void add_misprints(document *page, const section *part) {
    const double time_rounding = 0.0005, speedup_rounding = 0.01;
    for (size_t i = 0; i < part->row_count; i++) {
        const published_row *row = part->rows[i].published;
        if (!row)
            continue;
        double most = (row->cpu_seconds + time_rounding) / (row->gpu_seconds - time_rounding);
        double least = (row->cpu_seconds - time_rounding) / (row->gpu_seconds + time_rounding);
        if (row->speedup > most + speedup_rounding || row->speedup < least - speedup_rounding)
            document_add(page, BLOCK_NOTE, NULL,
                         document_format(page,
                                         "At %s the paper prints a speedup of %.2f, but its own "
                                         "times give %g ÷ %g = %.2f.",
                                         row->size, row->speedup, row->cpu_seconds,
                                         row->gpu_seconds, row->cpu_seconds / row->gpu_seconds));
    }
}

void add_crossovers(document *page, const outline *all) {
    for (size_t run = 0; run < all->run_count; run++) {
        for (size_t i = 0; i < all->runs[run].crossover_count; i++) {
            const crossover_result *found = &all->runs[run].crossovers[i];
            const char *lead = document_format(page, "Crossover of %s (%s), %s:", found->workload,
                                               found->precision, found->timing);
            document_add(page, BLOCK_ITEM, about_run(page, all, run, lead), found->summary);
        }
    }
}

bool has_warnings(const outline *all) {
    for (size_t run = 0; run < all->run_count; run++)
        if (all->runs[run].warning_count)
            return true;
    return false;
}

void add_warnings(document *page, const outline *all) {
    document_add(page, BLOCK_HEADING, NULL, "Warnings");
    if (!has_warnings(all))
        document_add(page, BLOCK_PARAGRAPH, NULL, "None.");
    for (size_t run = 0; run < all->run_count; run++) {
        for (size_t i = 0; i < all->runs[run].warning_count; i++) {
            const warning *each = &all->runs[run].warnings[i];
            document_add(page, BLOCK_ITEM,
                         about_run(page, all, run, document_format(page, "%s:", each->code)),
                         each->message);
        }
    }
}

void add_warning_codes(document *page, const outline *all) {
    for (size_t run = 0; run < all->run_count; run++) {
        const warning *warnings = all->runs[run].warnings;
        const char *codes = NULL;
        for (size_t i = 0; i < all->runs[run].warning_count; i++) {
            size_t first = 0;
            while (strcmp(warnings[first].code, warnings[i].code) != 0)
                first++;
            codes = first == i ? document_join(page, codes, ", ", warnings[i].code) : codes;
        }
        if (codes)
            document_add(page, BLOCK_PARAGRAPH, about_run(page, all, run, "Warnings:"), codes);
    }
}

void add_legend(document *page, const outline *all) {
    const char *text = "Times are medians; ± covers the 95% interval (given six samples or more).";
    if (any_run_has(all, TIMING_GPU))
        text = document_join(page, text, " ",
                             "Speedup is CPU time ÷ GPU time: above 1× the GPU wins. The GPU's "
                             "time is end to end, transfers included.");
    if (any_run_has(all, TIMING_GPU_RESIDENT))
        text = document_join(page, text, " ",
                             "Resident is the speedup with the data already on the card.");
    text = document_join(page, text, " ",
                         "Error is the largest of any timing, against a double-precision check.");
    if (all->section_count)
        document_add(page, BLOCK_NOTE, NULL, text);
}

void add_glossary(document *page, const outline *all) {
    const char *text = NULL;
    for (const char *const *next = timing_names + 1, *kind = *next; kind; kind = *++next)
        if (!timing_is(kind, TIMING_GPU) && any_run_has(all, kind))
            text = document_join(
                page, text, " ",
                document_format(page, "%s: %s.", kind, known_timings[timing_rank(kind)].meaning));
    if (text)
        document_add(page, BLOCK_NOTE, NULL, text);
}

void add_machine_table(document *page, const outline *all) {
    for (const results *run = all->runs; run < all->runs + all->run_count; run++) {
        const char *caption = all->run_count > 1 ? all->names[run - all->runs] : NULL;
        document_block *table = document_add_table(page, caption, run->fact_count);
        table_column *names = table_add_column(page, table, NULL, "Fact", ALIGN_LEFT);
        table_column *values = table_add_column(page, table, NULL, "Value", ALIGN_LEFT);
        for (size_t row = 0; row < run->fact_count; row++) {
            const char *value = run->facts[row].value;
            column_set(names, row, (table_cell){.text = run->facts[row].name});
            column_set(values, row, (table_cell){.text = value && *value ? value : "none"});
        }
    }
}

void add_method(document *page, const outline *all) {
    document_add(page, BLOCK_PARAGRAPH, NULL,
                 "Both sides compute from the same input. Times are wall-clock medians, taken with "
                 "the device synchronised and without reading files. Each timing's output is "
                 "checked against an independent computation in double precision, and a speedup is "
                 "given only where both sides passed. The GPU is said to win where the speedup's "
                 "whole 95% interval is above 1×, or, with too few samples for an interval, where "
                 "the speedup is above 1.1×. An interval covers the noise within this run, not the "
                 "differences between runs.");
    for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next)
        if (any_run_has(all, kind))
            document_add(page, BLOCK_ITEM, document_format(page, "%s:", kind),
                         document_format(page, "%s.", known_timings[timing_rank(kind)].meaning));
}
