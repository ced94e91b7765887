/* The table "in detail": all that a section's main table leaves out. */
#include "report/columns.h"
#include "report/notes.h"
#include "report/tables.h"

#include <string.h>

static const name_list *tried(const builder *at) {
    return &at->part->runs[at->run].timings;
}

/* "resident" for gpu-resident, under a group that says the rest. */
static const char *short_name(const char *timing) {
    const char *dash = strchr(timing, '-');
    return dash && timing_rank(timing) < KNOWN_TIMINGS ? dash + 1 : timing;
}

static void add_metrics(builder at, const char *timing) {
    for (size_t i = 0; i < at.part->metric_count; i++) {
        at.metric = &at.part->metrics[i];
        add_column(&at, at.metric->label, metric_of, timing);
    }
}

static void add_other_timings(builder at) {
    for (size_t i = 0; i < tried(&at)->count; i++) {
        const char *name = tried(&at)->items[i];
        if (timing_is(name, TIMING_CPU) || timing_is(name, section_headline(at.part, at.run)))
            continue;
        at.group = name;
        if (section_has_known(at.part, at.run))
            add_column(&at, "Time", time_of, name);
        add_column(&at, "Card's clock", device_time_of, name);
        add_column(&at, "CPU's first", first_cpu_time_of, name);
        if (!timing_is(name, TIMING_GPU_RESIDENT))
            add_column(&at, "Speedup", speedup_of, name);
        if (timing_rank(name) == KNOWN_TIMINGS)
            add_metrics(at, name);
    }
}

static void add_by_timing(builder at, const char *group, cell_maker *make) {
    at.group = group;
    for (size_t i = 0; i < tried(&at)->count; i++)
        add_column(&at, short_name(tried(&at)->items[i]), make, tried(&at)->items[i]);
}

static void add_phases(builder at) {
    at.group = "Phases of " TIMING_GPU_PLAIN;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        at.metric = &(metric_description){.name = phase_names[phase]};
        add_column(&at, phase_names[phase], phase_of, TIMING_GPU_PLAIN);
    }
}

static void add_result(builder at, bool on_gpu) {
    at.group =
        document_format(at.page, "The %s's %s", on_gpu ? "GPU" : "CPU", at.part->result_label);
    add_column(&at, "Solver", solver_of, on_gpu ? section_headline(at.part, at.run) : TIMING_CPU);
    for (size_t i = 0; i < at.part->metric_count; i++) {
        at.metric = &at.part->metrics[i];
        if (!at.metric->headline)
            add_column(&at, at.metric->label, metric_of, metric_source(&at, on_gpu));
    }
}

static void compare_rivals(builder at, const char *what, cell_maker *make, const char *timing) {
    add_rivals(at, document_join(at.page, what, ", ", timing), make, timing);
}

/* Every timing's implementations get their times, and those of the main table the rest too. */
static void add_implementations(builder at, const char *timing) {
    if (section_rivals(at.page, at.part, at.run, timing).count == 0)
        return;
    if (!section_features(at.part, at.run, timing)) {
        add_race(at, document_join(at.page, "Time", ", ", timing), timing);
        return;
    }
    compare_rivals(at, "Speedup", speedup_of, timing);
    compare_rivals(at, "Threads", threads_of, timing);
    compare_rivals(at, "Share of peak", peak_share_of, timing);
    if (timing_is(timing, TIMING_GPU_RESIDENT) &&
        section_has(at.part, at.run, section_headline(at.part, at.run)))
        return; /* it computes the same */
    compare_rivals(at, "Error", error_of, timing);
    for (size_t i = 0; i < at.part->metric_count; i++) {
        at.metric = &at.part->metrics[i];
        compare_rivals(at, at.metric->label, metric_of, timing);
    }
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
        add_column(&at, "Threads", threads_of, TIMING_CPU);
    add_other_timings(at);
    if (!rates_shown || !section_has_known(part, run)) {
        add_by_timing(at, "GFLOP/s", gflops_of);
        add_by_timing(at, "GB/s", gbytes_of);
    }
    add_by_timing(at, "Share of peak", peak_share_of);
    add_phases(at);
    add_result(at, false);
    add_result(at, true);
    for (size_t i = 0; i < tried(&at)->count; i++)
        add_implementations(at, tried(&at)->items[i]);
    at.group = NULL;
    if (all->run_count > 1)
        add_worst_error(&at);
    document_close_table(page, before);
}
