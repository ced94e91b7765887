/* A workload as the harness holds it: what its author filled in, checked and completed. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "base/options.h"
#include "gpubench_workload.h"
#include "harness/builder.h"
#include "results/results.h"

/* A workload's options fill an array of these, one for each row. */
typedef union {
    bool flag;
    uint64_t whole;
    double real;
    const char *text;
    int choice;
} option_value;

typedef struct workload {
    gb_workload view; /* first, so that the author's pointer leads here */
    pointer_list implementations, options, metrics;
    const option *option_rows;
    option_value *command_options; /* for a command that runs this workload alone */
    workload_description described;
    const char *(*launch_error)(void);
    const char *source;     /* the user's file; NULL for a built-in workload */
    uint64_t code_checksum; /* of that file and what it was built from */
    struct workload *next;
    builder build;
} workload;

/* `kind` starts zeroed. GB_INVALID says what the author has left out or got wrong. */
gb_status workload_define(workload *kind, const gb_workload_entry *entry, const char *default_name);

static inline const gb_implementation *workload_implementation(const workload *kind, size_t index) {
    return kind->implementations.items[index];
}

/* The one that the others are compared with, or NULL. Of two with its name, the CPU's. */
const gb_implementation *workload_reference(const workload *kind);
bool workload_has_side(const workload *kind, gb_side side);

/* Its options at their defaults. NULL comes with the message set. */
option_value *workload_new_options(const workload *kind, arena *owner);

#endif
