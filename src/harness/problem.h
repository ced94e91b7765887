/* One case's data, from the workload's declaration of it to the loaded arrays. */
#ifndef HARNESS_PROBLEM_H
#define HARNESS_PROBLEM_H

#include "harness/plan/sizes.h"
#include "harness/workload.h"
#include "io/table_options.h"

/* One case as it was asked for. */
typedef struct {
    const workload *workload;
    case_size size; /* without dimensions where the user's files are to settle it */
    gb_precision precision;
    uint64_t seed;
    const char *const *inputs; /* the user's own files */
    size_t input_count;        /* 0: the data is generated */
    io_table_options table;
    const option_value *options;
} case_spec;

/* Starts zeroed, and must not move once declared. */
typedef struct {
    gb_case view; /* first, so that the author's pointer leads here */
    const case_spec *spec;
    case_size size;
    pointer_list arrays, files;
    pointer_list buffers; /* to free() */
    uint64_t checksum;    /* of the input as read */
    bool is_loaded;       /* so the workload's `release` is due */
    builder build;
} case_problem;

/* Asks the workload for its arrays and files at that size, in place of any that it gave before. */
gb_status problem_declare(case_problem *self, const case_spec *spec, const case_size *size);

/* Reads the files and lets the workload prepare the rest. GB_INVALID blames the input. */
gb_status problem_load(case_problem *self, const char *const *paths, size_t path_count);

void problem_release(case_problem *self);

/* Takes over memory from malloc(), also on failure. NULL is passed over. */
gb_status problem_keep(case_problem *self, void *memory);

/* Of the host, for the case and one implementation at a time. */
double problem_memory(const case_problem *self);

static inline bool array_is_read(const gb_array *array) {
    return array->role == GB_INPUT || array->role == GB_IN_PLACE;
}

static inline bool array_is_result(const gb_array *array) {
    return array->role == GB_OUTPUT || array->role == GB_IN_PLACE;
}

#endif
