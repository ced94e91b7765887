/* The outputs of a workload's reference implementation, and comparing others with them. */
#ifndef HARNESS_REFERENCE_H
#define HARNESS_REFERENCE_H

#include "harness/outcome.h"

/* The memory is shared with forked processes, so that one of them can fill it. Starts zeroed. */
typedef struct {
    const gb_case *problem;
    const char *name;
    double tolerance;
    char *memory; /* NULL where there is nothing to compare with */
    size_t bytes;
} reference_outputs;

gb_status reference_allocate(reference_outputs *expected);
void reference_free(reference_outputs *expected);

/* Refuses outputs that were left unwritten. */
gb_status reference_store(const reference_outputs *expected, void *const *arrays);
/* From here on, a stray write to them is a crash. */
gb_status reference_protect(const reference_outputs *expected);

/* A mismatch names the array, the index and both values. */
void reference_compare(const reference_outputs *expected, void *const *arrays, gb_outcome *outcome);

#endif
