#include "report/notes.h"

#include <string.h>

const char *about_run(document *page, const outline *all, size_t run, const char *text) {
    return text && all->run_count > 1 ? document_join(page, all->names[run], ": ", text) : text;
}

static bool any_run_has(const outline *all, const char *timing) {
    return names_have(&all->timings, timing);
}

const char *describe_cpu(document *page, const results *run) {
    const char *cpu = results_fact(run, "cpu"), *cores = results_fact(run, "usable_cores");
    if (!cpu)
        return NULL;
    return cores ? document_format(page, "CPU: %s (%s core%s).", cpu, cores,
                                   strcmp(cores, "1") == 0 ? "" : "s")
                 : document_format(page, "CPU: %s.", cpu);
}

const char *describe_machine(document *page, const results *run) {
    const char *gpu = results_fact(run, "gpu");
    return document_join(page, describe_cpu(page, run), " ",
                         gpu ? document_format(page, "GPU: %s.", gpu) : NULL);
}

void add_introduction(document *page, const outline *all, bool with_reason) {
    for (size_t run = 0; run < all->run_count; run++) {
        const char *machine = about_run(page, all, run, describe_machine(page, &all->runs[run]));
        const char *reason = all->summaries[run].why_no_gpu;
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
        for (size_t i = 0; i < all->runs[run].warning_count; i++)
            document_add(page, BLOCK_ITEM, NULL,
                         about_run(page, all, run, all->runs[run].warnings[i].message));
    }
}

/* The first of each kind, without its remedy. */
void add_short_warnings(document *page, const outline *all) {
    for (size_t run = 0; run < all->run_count; run++) {
        name_list codes = {0};
        for (size_t i = 0; i < all->runs[run].warning_count; i++) {
            const warning *each = &all->runs[run].warnings[i];
            const char *remedy = strstr(each->message, ". Remedy: ");
            if (names_have(&codes, each->code))
                continue;
            names_add(page, &codes, each->code);
            document_add(page, BLOCK_PARAGRAPH, about_run(page, all, run, "Warning:"),
                         remedy ? document_format(page, "%.*s.", (int)(remedy - each->message),
                                                  each->message)
                                : each->message);
        }
    }
}

void add_legend(document *page, const outline *all) {
    if (all->section_count)
        document_add(page, BLOCK_NOTE, NULL, describe_columns(page, all, NULL));
}

void add_glossary(document *page, const outline *all) {
    const char *text = NULL;
    for (const known_timing *each = known_timings; each < known_timings + KNOWN_TIMINGS; each++)
        if (!timing_is(each->name, TIMING_CPU) && !timing_is(each->name, TIMING_GPU) &&
            any_run_has(all, each->name))
            text = document_join(page, text, " ",
                                 document_format(page, "%s: %s.", each->name, each->meaning));
    if (all->together.has_peak_shares)
        text = document_join(page, text, " ",
                             "Share of peak: of the device's measured arithmetic rate or memory "
                             "bandwidth, whichever limits the work; data that stays in a cache can "
                             "pass 100%.");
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

static const char *describe_checks(const outline *all) {
    if (!all->together.has_errors)
        return "No check of any output is recorded.";
    return all->together.has_unchecked
               ? "Each timing's output is checked, except where a table's notes say otherwise, and "
                 "no speedup is given where either side failed its check."
               : "Each timing's output is checked, and a speedup is given only where both sides "
                 "passed.";
}

void add_method(document *page, const outline *all) {
    document_add(
        page, BLOCK_PARAGRAPH, NULL,
        document_format(page,
                        "Both sides compute from the same input. Times are wall-clock medians, "
                        "taken with the device synchronised and without reading files. %s The GPU "
                        "is said to win where the speedup's whole 95%% interval is above 1×, or, "
                        "with too few samples for an interval, where the speedup is above 1.1×. An "
                        "interval covers the noise within this run, not the differences between "
                        "runs.",
                        describe_checks(all)));
    for (const known_timing *each = known_timings; each < known_timings + KNOWN_TIMINGS; each++)
        if (any_run_has(all, each->name))
            document_add(page, BLOCK_ITEM, document_format(page, "%s:", each->name),
                         document_format(page, "%s.", each->meaning));
}
