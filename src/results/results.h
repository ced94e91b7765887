/* What a run found. Renderers and comparisons read this alone, so that a stored file behaves like
 * a live run. A number that is not known is NaN, and a text that is not known is NULL. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "base/arena.h"
#include "results/statistics.h"

#include <stdio.h>

enum { RESULTS_SCHEMA = 1 };

typedef enum {
    TIMING_CPU,
    TIMING_CPU_SERIAL,
    TIMING_GPU,
    TIMING_GPU_PLAIN,
    TIMING_GPU_PINNED,
    TIMING_GPU_RESIDENT,
    TIMING_GPU_FIRST,
    TIMING_COUNT
} timing_kind;

typedef enum {
    STATUS_ABSENT, /* not asked for, and not stored */
    STATUS_OK,
    STATUS_UNAVAILABLE,
    STATUS_SKIPPED,
    STATUS_FAILED,
    STATUS_WRONG
} timing_status;

/* The steps of gpu-plain. */
typedef enum {
    PHASE_ALLOCATE,
    PHASE_PLAN,
    PHASE_UPLOAD,
    PHASE_COMPUTE,
    PHASE_DOWNLOAD,
    PHASE_FREE,
    PHASE_COUNT
} phase_kind;

/* Each list ends with NULL, so that it can serve as an option's choices. */
extern const char *const timing_names[], *const status_names[], *const phase_names[];
extern const char *const precision_names[]; /* by gb_precision */

static inline bool timing_uses_gpu(timing_kind kind) {
    return kind >= TIMING_GPU;
}

typedef struct {
    double *values;
    size_t count;
} series;

typedef struct {
    const char *name;
    double value;
} figure;

typedef struct {
    figure *items;
    size_t count;
} figure_list;

typedef struct {
    timing_status status;
    const char *reason;      /* unless ok */
    estimate seconds;        /* of one call: the median and its 95% interval */
    series samples;          /* seconds a call; with several rounds, those of all */
    series rounds;           /* with --rounds: each process's median */
    double calls_per_sample; /* above 1 where short calls were batched */
    double error, tolerance; /* against the double-precision reference */
    estimate speedup;        /* the CPU's seconds over these, when both passed their check */
    double gflops, gbytes_per_second;
    double threads;            /* CPU timings */
    figure_list thread_trials; /* cpu: seconds by the thread counts tried */
    figure_list phases;        /* gpu-plain: median seconds by phase_names */
    double device_seconds;     /* gpu-resident: by the card's own clock */
    estimate cpu_seconds;      /* gpu-first: the CPU's first call, which its speedup is against */
    const char *solver;
    figure_list quality; /* accuracy, training_accuracy, objective, kkt_gap, support_vectors */
} timing_result;

typedef struct {
    const char *id; /* WORKLOAD/PRECISION/SIZE, then /NAME=VALUE for each non-default parameter */
    const char *workload, *size, *precision;
    const char *parameters; /* the id's last parts, "batch=8/input=a.txt"; NULL without any */
    const char *seed;       /* of generated data */
    const char *checksum;   /* of the input */
    timing_result timings[TIMING_COUNT];
} case_result;

/* A property of the machine, the software or the run; docs/file-formats.md lists the names. */
typedef struct {
    const char *name;
    const char *value; /* NULL is stored as null: "gpu" on a machine without one */
    bool is_number;
} fact;

typedef struct {
    const char *code, *message;
} warning;

/* Where the search found that one timing starts to beat the CPU for good. */
typedef struct {
    const char *workload, *precision, *timing;
    const char *outcome;  /* "bracket", "always", "never", "window" or "unknown" */
    const char *loses_at; /* the largest size at which the GPU lost */
    const char *wins_at;  /* the next size measured, from which it always won */
    const char *summary;  /* the finding in a sentence or two */
} crossover_result;

/* Starts zeroed. It owns whatever results_allocate() and results_text() gave. */
typedef struct {
    bool complete;
    const char *suite; /* its name, where one was run: "paper" */
    fact *facts;
    warning *warnings;
    case_result *cases;
    crossover_result *crossovers;
    size_t fact_count, warning_count, case_count, crossover_count;
    arena owned;
} results;

void results_free(results *run);

/* Zeroed memory that lives as long as `run`. NULL comes with the message set. */
void *results_allocate(results *run, size_t count, size_t element_size);
/* A formatted text that lives as long as `run`, with ? for any byte that is not UTF-8. */
gb_status results_text(results *run, const char **text, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

gb_status mask_invalid_bytes(char *text);

/* These copy their texts. A fact replaces one of the same name; a repeated warning is dropped. */
gb_status results_set_fact(results *run, const char *name, const char *value, bool is_number);
gb_status results_add_warning(results *run, const char *code, const char *message);
gb_status figures_add(results *run, figure_list *list, const char *name, double value);
gb_status series_append(results *run, series *list, const double *values, size_t count);
/* These take over texts that `run` owns. A case replaces one of the same id. */
gb_status results_put_case(results *run, const case_result *measured);
gb_status results_add_crossover(results *run, const crossover_result *found);

const char *results_fact(const results *run, const char *name);
case_result *results_find_case(const results *run, const char *id);
double figures_find(const figure_list *list, const char *name);

/* A timing of that status in which every number is unknown. */
timing_result timing_blank(timing_status status);
/* Works out each timing's speedup from the seconds. */
void case_compute_speedups(case_result *measured);

/* results_read.c and results_write.c. GB_INVALID names the source and what is wrong with it;
 * `run` starts zeroed, and is to be freed also after a failure. "-" is standard input. */
gb_status results_read(const char *path, results *run);
gb_status results_parse(const char *source, const char *text, size_t length, results *run);
gb_status results_write_json(FILE *out, const results *run);
/* Adds the facts alone, as the member "machine". */
struct cJSON;
gb_status results_add_machine_json(struct cJSON *root, const results *run);

#endif
