/* A built-in workload's case, loaded and run on the CPU in this process, for tests of its check. */
#ifndef TESTS_LOADED_CASE_H
#define TESTS_LOADED_CASE_H

#include "harness/measure/timing.h"

typedef struct {
    case_spec spec;
    case_problem data;
    array_set host;
    const char *paths[2];
    results owner;
} loaded_case;

/* `second` may be NULL. `options` is NULL, or names and values in turn and then NULL. */
loaded_case *case_load_files(const char *workload_name, gb_precision precision, const char *first,
                             const char *second, const char *const *options);
void case_run(loaded_case *self);
gb_outcome case_judge(loaded_case *self);
void case_free(loaded_case *self);

/* Array `index`, counted from the end if negative. `bytes` may be NULL. */
void *case_array(const loaded_case *self, int index, size_t *bytes);

static inline bool outcome_passed(gb_outcome outcome) {
    return !outcome.failed && outcome.comparisons > 0;
}

#endif
