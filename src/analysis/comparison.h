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

/* What an interval rests on: see analysis/change.h and analysis/sequential.h. */
typedef enum {
    BASIS_NONE,
    BASIS_PAIRS,
    BASIS_SEQUENTIAL,
    BASIS_ROUNDS,
    BASIS_ONE_ROUND
} comparison_basis;

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_REGRESSED,
    OUTCOME_INCONCLUSIVE, /* only under --strict */
    OUTCOME_FAILED,
    OUTCOME_REFUSED /* nothing was judged */
} comparison_outcome;

enum { DIFFERENT_HARDWARE = 1, DIFFERENT_DATA = 2 };

/* Each list ends with NULL. */
extern const char *const verdict_names[], *const basis_names[], *const outcome_names[];
extern const char *const difference_names[];

typedef struct {
    const char *timings; /* those to judge, with commas between them; NULL is all */
    unsigned allowed;    /* DIFFERENT_HARDWARE, DIFFERENT_DATA */
    thresholds thresholds;
    double margin; /* added to a threshold where a run has one round */
    bool strict;
    comparison_basis pairing; /* where round i of both runs was measured back to back */
} comparison_rules;

typedef struct {
    const char *id;
    const char *timing;
    const char *implementation;          /* NULL where the row is of the timing as a whole */
    const char *label;                   /* TIMING, or TIMING/IMPLEMENTATION */
    bool has_rivals;                     /* the timing has more than this one implementation */
    const timing_result *base, *changed; /* never NULL, but may be absent */
    verdict verdict;
    const char *reason; /* where there is no interval */
    comparison_basis basis;
    size_t pairs;      /* that the interval rests on, which under a budget may not be all */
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
    bool sequential, unchecked;
    comparison_outcome outcome;
    const char *failure; /* of the new run as a whole or of a command, or a refusal's reason */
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

/* Whether more pairs could still settle that verdict, or any. */
bool verdict_is_open(const comparison_row *row);
bool comparison_is_open(const comparison *made);

/* matching.c. Lists the rows; those that have a basis are still to be judged. */
gb_status matching_list_rows(const results *base, const results *changed,
                             const comparison_rules *rules, comparison *made);
extern const char *const no_base_reasons[]; /* by timing_status */

/* differences.c. The facts that tell one kind of machine from another; then NULL. */
extern const char *const hardware_facts[];
/* Appends the facts that differ to a list that `owner` holds, but not such as always do. */
gb_status differences_of_facts(const results *base, const results *changed, results *owner,
                               fact_change **changes, size_t *count);
/* GB_INVALID names hardware or input data that differs and is not `allowed` to. */
gb_status differences_check(const results *base, const results *changed, unsigned allowed);
/* Lists the changed facts, and notes changed inputs and the new run's warnings. */
gb_status differences_list(const results *base, const results *changed, comparison *made);

#endif
