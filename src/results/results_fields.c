#include "results/results_fields.h"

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
    FIELD(timing_result, speedup, FIELD_ESTIMATE, FIELD_OPTIONAL),
    FIELD(timing_result, error, FIELD_NUMBER, FIELD_NULLABLE),
    FIELD(timing_result, tolerance, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, gflops, FIELD_NUMBER, FIELD_OPTIONAL),
    FIELD(timing_result, gbytes_per_second, FIELD_NUMBER, FIELD_OPTIONAL),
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
