/* Runs two commands as pairs of fresh processes, and compares what they measured. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "analysis/comparison.h"

typedef enum { SIDE_BASE, SIDE_NEW, SIDE_COUNT } gate_side;

enum { GATE_MOST_PAIRS = 10000 };

typedef struct gate_plan {
    const char *commands[SIDE_COUNT]; /* for the shell */
    bool wall; /* they are timed as a whole; otherwise each prints a result file */
    uint64_t pairs;
    double budget;     /* seconds in which to go on adding pairs while a verdict is open, or 0 */
    uint64_t seed;     /* of the order within the pairs */
    double time_limit; /* of each process, in seconds; 0 is none */
    const char *keep;  /* a folder for each process's output, or NULL */
    void (*announce)(const struct gate_plan *plan, uint64_t pair, const char *side); /* or NULL */
} gate_plan;

/* Starts zeroed. Each run is its side's first, with every process's median in `rounds`. */
typedef struct {
    results runs[SIDE_COUNT];
    comparison verdicts;
} gate_findings;

/* A command that hangs or dies gives GB_OK and OUTCOME_FAILED, since that is a finding. */
gb_status gate_run(const gate_plan *plan, const comparison_rules *rules, gate_findings *found);
void gate_free(gate_findings *found);

/* The side that goes first in pair number `pair`, from 0. Each side does once in every two pairs,
 * so that an advantage of either place cancels. */
gate_side gate_first_side(uint64_t seed, uint64_t pair);

#endif
