/* Your own function as a gpubench workload. `gpubench new NAME.cu` writes an example, and
 * workloads.md in the manual explains it. The built-in workloads use this header too.
 *
 * A workload states its arrays, and brings any number of implementations for the CPU and for the
 * card. gpubench allocates every struct here, with the defaults that the comments give, and later
 * releases only append members. So a workload that is built today keeps loading.
 *
 * Texts are not copied. The gb_add_... functions never give NULL: a failure inside one is reported
 * when your function returns. */
#ifndef GPUBENCH_WORKLOAD_H
#define GPUBENCH_WORKLOAD_H

#include "gpubench.h"
#include "gpubench_inputs.h"
#include "gpubench_support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A case: one size, in one precision, with one choice of options ------------------------------ */

typedef enum {
    GB_INPUT,    /* only read */
    GB_OUTPUT,   /* poisoned beforehand, so that every element must be written */
    GB_IN_PLACE, /* read and overwritten; restored before each call, untimed */
    GB_SCRATCH   /* working memory, which is neither transferred nor checked */
} gb_role;

typedef enum {
    GB_REAL,    /* double in f64, else float */
    GB_COMPLEX, /* pairs of those */
    GB_FLOAT,
    GB_DOUBLE,
    GB_INT8,
    GB_UINT8,
    GB_INT16,
    GB_UINT16,
    GB_INT32,
    GB_UINT32,
    GB_INT64,
    GB_UINT64,
    GB_BYTES /* your own structs, counted in bytes */
} gb_type;

typedef struct gb_array {
    const char *name;
    gb_role role;
    gb_type type;
    size_t rows, columns; /* row-major */
    /* Small, and passed as a host array even when the others are on the card. */
    bool stays_on_host;
    /* Generated values are uniform from `low` up to, and not including, `high`: by default -1 to 1,
     * or 0 to 100 for integers. */
    double low, high;
    /* Or they come from here. Threads call it in any order, so draw with gb_random(key, ...). */
    double (*generate)(const gb_case *problem, uint64_t key, size_t row, size_t column);
    /* The input's values, on the host, from `load` onwards. An input that is added in `load` has no
     * file, so set this to memory that the case owns. */
    void *data;
} gb_array;

struct gb_case {
    /* "500x20" has two dimensions. Up to the workload's `dimensions` the last number is repeated,
     * so that "500" serves as 500x500. */
    const size_t *size;
    size_t dimensions;
    gb_precision precision;
    uint64_t seed;
    size_t input_count;       /* of the user's own files; 0 where the data is generated */
    const char *const *paths; /* of the files, the user's or generated; set for `load` */
    size_t path_count;
    gb_array *const *arrays; /* in the order added */
    size_t array_count;
    gb_device *cpu; /* set for `load` */

    /* For `declare` or `load` to set. */
    double operations, bytes; /* of one call: floating-point operations, and memory traffic */
    bool counts_are_nominal;  /* they give a rate, but no share of the device's peak */
    bool near_peak;           /* warn if the CPU is far from its cores' arithmetic rate */
    double memory;            /* host bytes beyond the declared arrays, to refuse a case early */
    void *state;              /* yours. What a call changes in it, no other implementation sees */
};

/* An input or in-place array that is added in `declare` is generated as a text file, or read from
 * the user's --input files in the order added. */
GB_API gb_array *gb_add_array(gb_case *problem, const char *name, gb_role role, gb_type type,
                              size_t rows, size_t columns);

/* Zeroed memory that lives as long as the case. NULL comes with the message set. */
GB_API void *gb_case_allocate(gb_case *problem, size_t count, size_t element_size);

/* For a workload that reads files itself: the size that they turned out to have, and the values
 * that identify them in results. */
GB_API gb_status gb_set_size(gb_case *problem, const size_t *size, size_t dimensions);
GB_API void gb_add_to_checksum(gb_case *problem, const void *data, size_t bytes);

/* An option's value: the number, 0 or 1 for a flag, the index of a choice, or NaN for no such
 * option. The text is NULL unless it was given or has a default. */
GB_API double gb_option_value(const gb_case *problem, const char *name);
GB_API const char *gb_option_text(const gb_case *problem, const char *name);

/* Implementations ----------------------------------------------------------------------------- */

typedef struct gb_call {
    const gb_case *problem;
    const size_t *size;         /* the case's */
    void *const *arrays;        /* in the order added, at `where` unless they stay on the host */
    gb_location where;          /* GB_DEVICE for a GPU implementation, but see takes_host_arrays */
    struct CUstream_st *stream; /* the cudaStream_t to launch on */
    int threads;                /* to use on the CPU. OpenMP's default is set to it */
    gb_device *device;          /* for libgpubench's operations, on the side being timed */
    double plan_seconds;        /* how long `set_up` may search; at 0 it should not search at all */
    void *state;                /* for `set_up` to set */
} gb_call;

/* GB_UNSUPPORTED skips the timing, and any other failure fails it: `return gb_fail(...)`. */
typedef gb_status gb_function(const gb_call *call);

typedef enum { GB_ON_CPU, GB_ON_GPU } gb_side;

typedef struct gb_implementation {
    const char *name; /* unique on its side */
    gb_side side;
    gb_function *run; /* the timed call. It need not wait for its kernels */
    /* Optional: plans and handles, made once the inputs are in place, and again for each thread
     * count. Only gpu-plain and gpu-first time it. GB_NOT_CONVERGED says that a search was cut
     * short. */
    gb_status (*set_up)(gb_call *call);
    void (*tear_down)(gb_call *call);
    /* On the card: `run` also takes arrays at GB_HOST, moves them itself, and returns only when its
     * work is done, as libgpubench's operations do. It gets no stream. */
    bool takes_host_arrays;
    /* On the CPU: the kind of library that it calls through `device`, such as "blas" or "fft". It
     * is then timed with each such library that is present. */
    const char *routines;
} gb_implementation;

/* Checks -------------------------------------------------------------------------------------- */

/* Passes if at least one gb_check_within() was made, and none failed. */
typedef struct gb_outcome gb_outcome;

/* Whether `error` is within `tolerance`, which NaN never is. `what` names the error in the reason.
 * The result keeps the first error that failed, or else the one nearest to its tolerance. */
GB_API bool gb_check_within(gb_outcome *outcome, double error, double tolerance, const char *what,
                            ...) __attribute__((format(printf, 4, 5)));
/* A figure that is stored with the timing, such as an accuracy or a count of steps. */
GB_API void gb_set_metric(gb_outcome *outcome, const char *name, double value);
/* The case's `operations` and `bytes` for this call, where they depend on how it went. */
GB_API void gb_set_counts(gb_outcome *outcome, double operations, double bytes);
/* The method that ran, where the implementation chooses one. A remark may follow a colon, as in
 * "dense: the matrix is too full", and is printed under the table. */
GB_API void gb_set_method(gb_outcome *outcome, const char *method);

/* The workload -------------------------------------------------------------------------------- */

typedef enum {
    GB_OPTION_FLAG,
    GB_OPTION_WHOLE,
    GB_OPTION_REAL,
    GB_OPTION_TEXT,
    GB_OPTION_CHOICE
} gb_option_type;

/* A case's id names each option that is not at its default. */
typedef struct gb_option {
    const char *name; /* without the dashes */
    gb_option_type type;
    const char *initial; /* the default as a user would type it, or NULL */
    const char *help, *value_name;
    char letter;                /* a short form, or 0 */
    double min, max;            /* by default none, but that a whole number is not negative */
    bool above_min;             /* min itself is refused */
    const char *const *choices; /* ends with NULL */
    /* Makes a text option another way to list sizes: it stands in for --sizes, with this in the
     * place of the workload's `accept_size`, and may also give --input its size. */
    gb_status (*accept_size)(size_t *size, size_t *dimensions);
} gb_option;

/* Six digits; a whole number; a share, as 25.00%; two digits and an exponent. */
typedef enum { GB_AS_NUMBER, GB_AS_COUNT, GB_AS_PERCENT, GB_AS_ERROR } gb_metric_format;

/* How tables show a metric. One that is not described is kept, and shown under its name. */
typedef struct gb_metric {
    const char *name, *label;
    gb_metric_format format;
    bool headline; /* beside the times, and not only among the details; true by default */
} gb_metric;

typedef struct gb_workload {
    const char *name;  /* begins the ids of its cases; by default the file's */
    const char *title; /* heads its table */
    const char *size_label, *size_help, *input_help, *example; /* for the table and for --help */
    const char *result_label;  /* what the metrics are of: "model" gives "The CPU's model" */
    const char *default_sizes; /* as for --sizes */
    size_t dimensions;         /* the most that a size may have; by default 1 */
    unsigned precisions;       /* 1 << GB_F32 | 1 << GB_F64; by default the default one alone */
    gb_precision default_precision; /* GB_F32 */
    const char *search_range; /* "LOW:HIGH" for crossover; by default up to the default sizes */
    double doubling_cost;     /* at most how much longer twice the size takes; by default 8 */
    double time_limit;        /* seconds before a call counts as hung: 60, or 0 for never */

    /* Adds the arrays, or refuses the case. It must be quick, and may be called for other sizes. */
    gb_status (*declare)(gb_case *problem);

    /* Outputs are compared with those of the implementation of this name. Integers must be equal.
     * Other values may differ by `tolerance` times the larger of the expected value's magnitude and
     * the median magnitude in its array. */
    const char *reference;
    double tolerance;
    /* Instead, or besides: your own check and metrics. The call's arrays are on the host. */
    gb_status (*check)(const gb_call *call, gb_outcome *outcome);

    /* Optional. Refuses a size, or rewrites it in its one stored form, with no more dimensions. */
    gb_status (*accept_size)(size_t *size, size_t *dimensions);
    /* Optional. Prepares what every implementation shares, once the inputs are read, and may add
     * arrays. GB_INVALID blames the input. It makes no CUDA call, since implementations run in
     * forked processes. `release` frees what it made, also after a failure, unless the process
     * ends. */
    gb_status (*load)(gb_case *problem);
    void (*release)(gb_case *problem);
    /* Above 0, `declare` adds files instead of inputs, `load` reads them, and up to so many of the
     * user's make one case. For those `declare` gets no size, and its files are passed over. */
    size_t files_per_case;

    /* For a table's caption: sentences on what is computed, and what `check` takes as the error,
     * such as "the relative residual". */
    const char *note, *error_label;
} gb_workload;

GB_API gb_implementation *gb_add_implementation(gb_workload *workload, const char *name,
                                                gb_side side, gb_function *run);
GB_API gb_option *gb_add_option(gb_workload *workload, const char *name, gb_option_type type,
                                const char *initial, const char *help);
GB_API gb_metric *gb_add_metric(gb_workload *workload, const char *name, const char *label,
                                gb_metric_format format);

/* What gpubench looks for in a shared object. It refuses one from a later header than its own. */
typedef struct gb_workload_entry {
    unsigned version;
    size_t size; /* of the structs that can grow, together */
    void (*define)(gb_workload *workload);
    const char *(*launch_error)(void); /* each object has a CUDA runtime of its own to ask */
} gb_workload_entry;

#define GB_WORKLOAD_VERSION 1
#define GB_WORKLOAD_SIZE                                                                           \
    (sizeof(gb_workload) + sizeof(gb_implementation) + sizeof(gb_option) + sizeof(gb_case) +       \
     sizeof(gb_metric) + sizeof(gb_array) + sizeof(gb_file) + sizeof(gb_call) +                    \
     sizeof(gb_workload_entry))

#ifndef GB_WORKLOAD_SYMBOL
#define GB_WORKLOAD_SYMBOL gb_workload_entry_point
#endif
GB_API extern const gb_workload_entry GB_WORKLOAD_SYMBOL;

static inline const char *gb_launch_error(void) {
#ifdef CUDART_VERSION
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
#else
    return NULL;
#endif
}

/* Heads the function that fills in the workload: GB_WORKLOAD(workload) { workload->title = ... } */
#define GB_WORKLOAD(name)                                                                          \
    static void gb_define_workload(gb_workload *);                                                 \
    const gb_workload_entry GB_WORKLOAD_SYMBOL = {GB_WORKLOAD_VERSION, GB_WORKLOAD_SIZE,           \
                                                  gb_define_workload, gb_launch_error};            \
    static void gb_define_workload(gb_workload *name) /* NOLINT(bugprone-macro-parentheses) */

#ifdef __cplusplus
}
#endif

#endif
