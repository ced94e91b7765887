/* A verdict on each case and timing of a new run, against a base. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/thresholds.h"

typedef enum {
    VERDICT_REGRESSED,
    VERDICT_IMPROVED,
    VERDICT_SAME,
    VERDICT_INCONCLUSIVE,
    VERDICT_NEW, /* the base has no such timing */
    /* From here on, the new run is at fault. */
    VERDICT_MISSING,
    VERDICT_WRONG,
    VERDICT_FAILED,
    VERDICT_LOST_GPU,
    VERDICT_COUNT
} verdict;

/* What an interval rests on: see harness/change.h. */
typedef enum { BASIS_NONE, BASIS_PAIRS, BASIS_ROUNDS, BASIS_ONE_ROUND } comparison_basis;

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_REGRESSED,
    OUTCOME_INCONCLUSIVE, /* only under --strict */
    OUTCOME_FAILED
} comparison_outcome;

enum { DIFFERENT_HARDWARE = 1, DIFFERENT_DATA = 2 };

/* Each list ends with NULL. */
extern const char *const verdict_names[], *const basis_names[], *const outcome_names[];
extern const char *const difference_names[];

typedef struct {
    unsigned timings; /* timing_bit() of each timing to judge; 0 is all */
    unsigned allowed; /* DIFFERENT_HARDWARE, DIFFERENT_DATA */
    thresholds thresholds;
    double margin; /* added to a threshold where a run has one round */
    bool strict;
    bool paired; /* round i of both runs was measured back to back */
} comparison_rules;

typedef struct {
    const char *id;
    const char *timing;
    const timing_result *base, *changed; /* never NULL, but may be absent */
    verdict verdict;
    const char *reason; /* where there is no interval */
    comparison_basis basis;
    estimate ratio;    /* new time over base time */
    double threshold;  /* with the margin, if any */
    double detectable; /* the smallest slowdown that this noise would have let count as one */
} comparison_row;

typedef struct {
    const char *name, *base, *changed; /* a value may be NULL */
} fact_change;

/* Starts zeroed. It points into the runs that were compared, which must outlive it. */
typedef struct {
    const char *base_name, *new_name; /* files or commands */
    size_t pairs;                     /* 0 for stored results */
    comparison_outcome outcome;
    const char *failure; /* of the new run as a whole, or of a command */
    comparison_row *rows;
    fact_change *changes;
    size_t row_count, change_count, counts[VERDICT_COUNT];
    results store; /* owns the memory; its warnings are the notes for the reader */
} comparison;

/* GB_INVALID when the runs cannot be compared. A `failure` that is already set is kept. */
gb_status comparison_make(const results *base, const results *changed,
                          const comparison_rules *rules, comparison *made);
void comparison_free(comparison *made);

verdict verdict_of(estimate ratio, double threshold);

/* differences.c. GB_INVALID names hardware or input data that differs and is not `allowed` to. */
gb_status differences_check(const results *base, const results *changed, unsigned allowed);
/* Lists the changed facts, and notes changed inputs and the new run's warnings. */
gb_status differences_list(const results *base, const results *changed, comparison *made);

#endif
