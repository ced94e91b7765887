/* What a file in bench/ gives the harness: its data, its one call, and its check.
 *
 * A workload lays a problem out as flat arrays and a pointer-free shape. That is all the harness
 * needs to poison outputs, to pin or upload arrays, and to hand the problem to a new process. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "base/options.h"
#include "gpubench.h"
#include "io/generate/generated.h"

enum {
    MAX_DIMENSIONS = 3,
    MAX_CASE_FILES = 4,
    MAX_ARRAYS = 8,
    MAX_QUALITY = 8,
    SHAPE_BYTES = 256,
    PARAMETER_BYTES = 256,
};

/* "500" has one dimension and "500x20x80" has three. */
typedef struct {
    size_t dimensions[MAX_DIMENSIONS];
    int count;
} case_size;

typedef struct workload workload;

/* One case as it was asked for. */
typedef struct {
    const workload *workload;
    case_size size; /* for the user's own files, `load` reports it */
    gb_precision precision;
    uint64_t seed;
    const char *inputs[MAX_CASE_FILES];                     /* the user's own files */
    size_t input_count;                                     /* 0: the data is generated */
    _Alignas(max_align_t) char parameters[PARAMETER_BYTES]; /* the workload's own struct */
} case_spec;

typedef struct {
    void *data; /* from gb_host_allocate(); the harness frees it */
    size_t bytes;
    bool is_output;     /* filled with NaN bytes (0xff) before every timing */
    bool stays_on_host; /* small, and passed as a host array even when the others are on the card */
} problem_array;

/* One case, loaded. */
typedef struct {
    _Alignas(max_align_t) char shape[SHAPE_BYTES]; /* the workload's own struct, without pointers */
    problem_array arrays[MAX_ARRAYS];
    size_t array_count;
    case_size size;
    uint64_t checksum; /* of the input as read; see problem_add_to_checksum() */
    double flops;      /* of one call, or 0 */
    double bytes;      /* that one call must read and write, where that says more than flops */
    bool near_peak;    /* a tuned library should come close to the cores' arithmetic rate */
    void *reference;   /* what the check needs besides; `release` frees it */
    gb_device *device; /* set for `check`: the side whose outputs it judges */
} problem;

/* Takes over `data`, also on failure. NULL, from an allocation that failed, gives GB_NO_MEMORY. */
gb_status problem_add_input(problem *target, void *data, size_t bytes, bool stays_on_host);
gb_status problem_add_output(problem *target, size_t bytes, bool stays_on_host);
void problem_add_to_checksum(problem *target, const void *data, size_t bytes);
void problem_release(const workload *kind, problem *loaded);

typedef struct {
    char name[32];
    double value;
} named_value;

/* What a check found. It starts zeroed, which counts as failed. */
typedef struct {
    bool passed;
    double error;     /* against the double-precision reference */
    double tolerance; /* the largest error that passes */
    char reason[256]; /* when it did not pass */
    char solver[40];  /* the method used, where there is a choice */
    named_value quality[MAX_QUALITY];
    size_t quality_count;
} check_outcome;

/* The larger, where NaN counts as larger than anything. */
static inline double worse_error(double a, double b) {
    return a > b || a != a ? a : b;
}

/* Records the error; `what` names it in the reason. NaN never passes. */
void check_within(check_outcome *outcome, const char *what, double error, double tolerance);
void check_add_quality(check_outcome *outcome, const char *name, double value);

/* bench/NAME.c defines `const workload NAME_workload`, and the build registers it. */
struct workload {
    const char *name;
    const char *title;         /* heads its table */
    const char *size_label;    /* heads the size column */
    const char *size_help;     /* what --sizes means */
    const char *input_help;    /* what --input means */
    const char *example;       /* a command line, for --help */
    const char *default_sizes; /* as for --sizes */
    const char *search_range;  /* "LOW:HIGH", for the crossover search */
    double doubling_cost;      /* at most how many times longer a case of twice the size takes */
    unsigned precisions;       /* a bit for each gb_precision that it runs in */
    size_t inputs_per_case;    /* 1: each --input is a case; more: up to so many make one case */
    const option *parameters;  /* fill case_spec.parameters; may be NULL */
    const char *routines;      /* of the library that the CPU side calls, or NULL */

    /* Refuses a size that makes no sense here, and rewrites the others in their one stored form. */
    gb_status (*accept_size)(case_size *size);
    /* Optional: refuses parameters that contradict each other or the source of the data. */
    gb_status (*accept_case)(const case_spec *spec);
    /* The files that a generated case reads, in the order that `load` gets them. */
    size_t (*recipes)(const case_spec *spec, io_recipe recipes[MAX_CASE_FILES]);
    /* Host memory for the arrays and the check of a generated case, to refuse it beforehand. */
    double (*memory_needed)(const case_spec *spec);
    /* Reads the files into `loaded`, which starts zeroed and is released also after a failure.
     * GB_INVALID blames the input. */
    gb_status (*load)(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded);
    /* Optional: makes plans, measuring candidates for about `seconds`. */
    gb_status (*plan)(gb_device *device, const void *shape, double seconds);
    /* The timed call. `arrays` are in the order added, and at `where` unless they stay on the host.
     */
    gb_status (*run)(gb_device *device, gb_location where, const void *shape, void *const *arrays);
    /* Judges the outputs now in loaded->arrays. A failing status means that it could not judge. */
    gb_status (*check)(problem *loaded, check_outcome *outcome);
    /* Optional: frees loaded->reference, which is otherwise passed to free(). */
    void (*release)(void *reference);
};

#endif
