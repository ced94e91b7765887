/* What a run found. Renderers and comparisons read this alone, so that a stored file behaves like
 * a live run. A number that is not known is NaN, and a text that is not known is NULL. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "base/arena.h"
#include "base/name_index.h"
#include "results/statistics.h"
#include "results/timing_names.h"

#include <stdio.h>

enum { RESULTS_SCHEMA = 1, RESULTS_MAX_RECORDS = 20000, RESULTS_MAX_BYTES = 256 << 20 };

/* Among those without a time, a later one is worse. */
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
extern const char *const status_names[], *const phase_names[];
extern const char *const precision_names[]; /* by gb_precision */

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
    struct timing_result *items; /* no two share a name; adding one may move them all */
    size_t count;
} timing_list;

#define LIMITED_BY_ARITHMETIC "arithmetic"
#define LIMITED_BY_MEMORY "memory"

/* A timing, or one implementation's part in it. */
typedef struct timing_result {
    const char *name; /* of the timing, or of the implementation */
    timing_status status;
    const char *reason;      /* unless ok */
    estimate seconds;        /* of one call: the median and its 95% interval */
    series samples;          /* seconds a call; with several rounds, those of all */
    series rounds;           /* with --rounds: each process's median */
    double calls_per_sample; /* above 1 where short calls were batched */
    double error, tolerance; /* both unknown where no check ran */
    bool reference;   /* the others were compared with this one, which has no error of its own */
    bool optional;    /* found, not asked for: its failure is reported, and does not fail the run */
    estimate speedup; /* the CPU's seconds over these, when both passed their check */
    double gflops, gbytes_per_second;
    double peak_share;      /* of the device's measured peak; above 1 where data stays in a cache */
    const char *limited_by; /* the peak in question: LIMITED_BY_ARITHMETIC or LIMITED_BY_MEMORY */
    double threads;         /* CPU timings */
    figure_list thread_trials; /* cpu: seconds by the thread counts tried */
    figure_list phases;        /* gpu-plain: median seconds by phase_names */
    double device_seconds;     /* gpu-resident: by the card's own clock */
    estimate cpu_seconds;      /* gpu-first: the CPU's first call, which its speedup is against */
    const char *solver;
    figure_list quality; /* the workload's metrics */
    /* Where a timing has implementations, all of the above is that of the fastest that passed. */
    const char *implementation; /* its name; NULL if none passed */
    timing_list implementations;
} timing_result;

typedef struct {
    const char *id; /* WORKLOAD/PRECISION/SIZE, then /NAME=VALUE for each non-default parameter */
    const char *workload, *size, *precision;
    const char *parameters; /* the id's last parts, "batch=8/input=a.txt"; NULL without any */
    const char *seed;       /* of generated data */
    const char *checksum;   /* of the input */
    timing_list timings;    /* the known ones in their order, then any others */
} case_result;

#define METRIC_NUMBER "number"   /* six digits; also any format that is not known */
#define METRIC_PERCENT "percent" /* of a share: 0.25 is shown as 25.00% */
#define METRIC_COUNT "count"
#define METRIC_ERROR "error" /* one digit and an exponent */

/* All but the name may be NULL, here and in a workload's description. */
typedef struct {
    const char *name, *label;
    const char *format;
    bool headline; /* shown beside the times, and not only among the details */
} metric_description;

typedef struct {
    const char *name, *title;
    const char *size_label;   /* heads the column of sizes: "rows" */
    const char *result_label; /* what the metrics are of: "model" gives "The CPU's model" */
    const metric_description *metrics;
    size_t metric_count;
    const char *error_label; /* what the check measures: "the relative residual" */
    const char *note;        /* sentences on what is computed */
} workload_description;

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
    workload_description *workloads;
    case_result *cases;
    crossover_result *crossovers;
    size_t fact_count, warning_count, workload_count, case_count, crossover_count;
    name_index fact_index, warning_index, workload_index, case_index;
    arena owned;
} results;

void results_free(results *run);

/* Zeroed memory that lives as long as `run`. NULL comes with the message set. */
void *results_allocate(results *run, size_t count, size_t element_size);
/* Adds to a list that nothing else allocates. `list` is the address of the pointer to its items. */
gb_status results_append(results *run, void *list, size_t *count, const void *items, size_t added,
                         size_t size);
/* A formatted text that lives as long as `run`, with ? for any byte that is not UTF-8. */
gb_status results_text(results *run, const char **text, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

gb_status mask_invalid_bytes(char *text);

/* These copy their texts. A fact or a workload replaces one of the same name; a repeated warning is
 * dropped. */
gb_status results_describe_workload(results *run, const workload_description *described);
gb_status results_set_fact(results *run, const char *name, const char *value, bool is_number);
gb_status results_add_warning(results *run, const char *code, const char *message);
gb_status figures_add(results *run, figure_list *list, const char *name, double value);
gb_status series_append(results *run, series *list, const double *values, size_t count);
/* These take over texts that `run` owns. A case replaces one of the same id. */
gb_status results_put_case(results *run, const case_result *measured);
gb_status results_add_crossover(results *run, const crossover_result *found);

const char *results_fact(const results *run, const char *name);
/* Never NULL: the run's own description, or the one that version 0.1.0 left out of its files, or
 * one in which all is unknown. */
const workload_description *results_workload(const results *run, const char *name);
/* In constant time. */
case_result *results_find_case(const results *run, const char *id);
double figures_find(const figure_list *list, const char *name);

/* timings.c. A timing in which every number is unknown. The name is not copied. */
timing_result timing_blank(const char *name, timing_status status);
/* Whether a check of its output ran. That is false of a reference, too. */
bool timing_was_checked(const timing_result *timing);
/* Its implementations or, where it names none, the timing itself. For reading only. */
timing_list timing_entrants(const timing_result *timing);

/* Never NULL: what is not there is blank, absent and named "". */
const timing_result *case_timing(const case_result *measured, const char *name);
const timing_result *timings_get(const timing_list *list, const char *name);
/* For changing one; NULL if it is not there. */
timing_result *timings_find(const timing_list *list, const char *name);

/* These add one, or replace that of the same name, and take over what `run` owns of it. */
gb_status timings_put(results *run, timing_list *list, const timing_result *named);
gb_status case_put_timing(results *run, case_result *measured, const timing_result *named);
/* Adds or replaces a deep copy of `named`, which may belong to another run, and derives the case.
 */
gb_status case_add_implementation(results *run, case_result *measured, const char *timing_name,
                                  const timing_result *named);
/* After a change. A timing that has implementations becomes the fastest that passed or, if none
 * did, the worst with its reason. Then the speedups are worked out. */
void case_derive(case_result *measured);
/* The speedups alone, each implementation's too. */
void case_compute_speedups(case_result *measured);

/* Deep copies, which `run` owns. */
gb_status timing_copy(results *run, const timing_result *from, timing_result *to);
gb_status case_copy(results *run, const case_result *from, case_result *to);

/* results_read.c and results_write.c. GB_INVALID names the source and what is wrong with it;
 * `run` starts zeroed, and is to be freed also after a failure. "-" is standard input. */
gb_status results_read(const char *path, results *run);
/* Without claiming the file as an input, since it is to be replaced. */
gb_status results_read_to_resume(const char *path, results *run);
gb_status results_parse(const char *source, const char *text, size_t length, results *run);
gb_status results_write_json(FILE *out, const results *run);
/* The same for a file that grows: its start with every case, or only the `latest`, and then what
 * follows the cases. Only one list of a file can grow, so the warnings that it lacks, those after
 * the first `warnings`, are stored with that case. */
gb_status results_write_json_news(FILE *out, const results *run, const case_result *latest,
                                  size_t warnings);
gb_status results_write_json_ending(FILE *out, const results *run);
/* Adds the facts alone, as the member "machine". */
struct cJSON;
gb_status results_add_machine_json(struct cJSON *root, const results *run);
/* Adds all that a result file holds. */
gb_status results_add_json(struct cJSON *root, const results *run);

#endif
