#include "results/results_fields.h"

#include "base/status.h"

#define FIELD(owner, member, type, presence)                                                       \
    { #member, type, offsetof(owner, member), presence }

const field estimate_fields[] = {
    FIELD(estimate, value, FIELD_NUMBER, FIELD_NULLABLE),
    FIELD(estimate, low, FIELD_NUMBER, FIELD_NULLABLE),
    FIELD(estimate, high, FIELD_NUMBER, FIELD_NULLABLE),
    {0},
};

const field timing_fields[] = {
    FIELD(timing_result, reason, FIELD_TEXT, FIELD_OPTIONAL),
    {"seconds", FIELD_NUMBER, offsetof(timing_result, seconds.value), FIELD_NULLABLE},
    {"low", FIELD_NUMBER, offsetof(timing_result, seconds.low), FIELD_NULLABLE},
    {"high", FIELD_NUMBER, offsetof(timing_result, seconds.high), FIELD_NULLABLE},
    FIELD(timing_result, implementation, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(timing_result, speedup, FIELD_ESTIMATE, FIELD_OPTIONAL),
    FIELD(timing_result, error, FIELD_NUMBER, FIELD_NULLABLE),
    FIELD(timing_result, tolerance, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, reference, FIELD_FLAG, FIELD_OPTIONAL),
    FIELD(timing_result, optional, FIELD_FLAG, FIELD_OPTIONAL),
    FIELD(timing_result, gflops, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, gbytes_per_second, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, peak_share, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, limited_by, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(timing_result, threads, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, thread_trials, FIELD_FIGURES, FIELD_OPTIONAL),
    FIELD(timing_result, phases, FIELD_FIGURES, FIELD_OPTIONAL),
    FIELD(timing_result, device_seconds, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, cpu_seconds, FIELD_ESTIMATE, FIELD_OPTIONAL),
    FIELD(timing_result, solver, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(timing_result, quality, FIELD_FIGURES, FIELD_OPTIONAL),
    FIELD(timing_result, rounds, FIELD_SERIES, FIELD_OPTIONAL),
    FIELD(timing_result, calls_per_sample, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, samples, FIELD_SERIES, FIELD_NULLABLE),
    {0},
};

const field case_fields[] = {
    FIELD(case_result, id, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(case_result, workload, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(case_result, size, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(case_result, precision, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(case_result, parameters, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(case_result, seed, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(case_result, checksum, FIELD_TEXT, FIELD_OPTIONAL),
    {0},
};

const field warning_fields[] = {
    FIELD(warning, code, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(warning, message, FIELD_TEXT, FIELD_REQUIRED),
    {0},
};

const field crossover_fields[] = {
    FIELD(crossover_result, workload, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(crossover_result, precision, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(crossover_result, timing, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(crossover_result, outcome, FIELD_TEXT, FIELD_REQUIRED),
    FIELD(crossover_result, loses_at, FIELD_TEXT, FIELD_NULLABLE),
    FIELD(crossover_result, wins_at, FIELD_TEXT, FIELD_NULLABLE),
    FIELD(crossover_result, summary, FIELD_TEXT, FIELD_REQUIRED),
    {0},
};

const field workload_fields[] = {
    FIELD(workload_description, title, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(workload_description, size_label, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(workload_description, result_label, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(workload_description, error_label, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(workload_description, note, FIELD_TEXT, FIELD_OPTIONAL),
    {0},
};

const field metric_fields[] = {
    FIELD(metric_description, label, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(metric_description, format, FIELD_TEXT, FIELD_OPTIONAL),
    FIELD(metric_description, headline, FIELD_FLAG, FIELD_OPTIONAL),
    {0},
};

static gb_status own_text(results *run, const char **text) {
    return *text ? results_text(run, text, "%s", *text) : GB_OK;
}

static gb_status own_series(results *run, series *list) {
    series borrowed = *list;
    *list = (series){0};
    return series_append(run, list, borrowed.values, borrowed.count);
}

static gb_status own_figures(results *run, figure_list *list) {
    figure_list borrowed = *list;
    *list = (figure_list){0};
    for (size_t i = 0; i < borrowed.count; i++)
        GB_TRY(figures_add(run, list, borrowed.items[i].name, borrowed.items[i].value));
    return GB_OK;
}

gb_status fields_own(results *run, const field *fields, void *owner) {
    for (const field *row = fields; row->name; row++) {
        void *member = (char *)owner + row->offset;
        if (row->type == FIELD_TEXT)
            GB_TRY(own_text(run, member));
        else if (row->type == FIELD_SERIES)
            GB_TRY(own_series(run, member));
        else if (row->type == FIELD_FIGURES)
            GB_TRY(own_figures(run, member));
    }
    return GB_OK;
}
