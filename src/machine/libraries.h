/* The CPU libraries on this machine. Each is examined in a process of its own, so that none is
 * loaded into this one, and a broken one harms nothing. */
#ifndef MACHINE_LIBRARIES_H
#define MACHINE_LIBRARIES_H

#include "base/options.h"
#include "compute/providers/catalogue.h"
#include "results/results.h"

typedef struct cpu_library {
    const char *name;  /* of its implementations and its facts; no two share one */
    const char *file;  /* for gb_use_library() */
    unsigned routines; /* by GB_OFFERS; after a failure, what it might have offered */
    bool is_default;
    bool optional;       /* found, and neither a default nor asked for */
    const char *failure; /* why it cannot be used, or NULL */
    struct cpu_library *next;
} cpu_library;

typedef struct {
    text_list files;    /* to try beside those that are found */
    bool with_warnings; /* also compute with each, and record its warnings and any failure */
} library_search;

/* Fills a library_search. */
extern const option library_options[];

/* Records their facts in `run`, which owns the list. The defaults come first. GB_INVALID says that
 * one of the files does not exist. */
gb_status libraries_survey(results *run, const library_search *search, cpu_library **first);

/* From a workload's "blas", "lapack", "fft" or "sparse". */
gb_status routines_named(const char *name, gb_routines *routines);

/* Adds the warnings of the library that has just served those routines on the device. */
gb_status library_audit(results *run, gb_device *cpu, gb_routines routines);

/* Warns of a faster library for those routines that is not in the list. */
gb_status libraries_advise(results *run, const cpu_library *first, gb_routines routines);

#endif
