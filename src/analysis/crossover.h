/* The search for the size from which the GPU pays. It knows sizes and ratios, and no workload. */
#ifndef ANALYSIS_CROSSOVER_H
#define ANALYSIS_CROSSOVER_H

#include "results/statistics.h"

/* Two timings are searched at once, from the same measurements: gpu and gpu-resident. */
enum { SEARCHED_TIMINGS = 2, MAX_RUNGS = 5 * 54 };

typedef struct {
    size_t size;
    bool measured;
    estimate speedups[SEARCHED_TIMINGS]; /* NaN where a timing gave none */
    double cost;                         /* seconds that measuring it took */
} rung;

/* Fills in the speedups and the cost. GB_NO_MEMORY says that the size is too large to try. */
typedef gb_status crossover_probe(void *context, rung *step);

typedef struct {
    size_t low, high;
    double budget;        /* seconds */
    double doubling_cost; /* as in a workload */
    crossover_probe *probe;
    void *context;
} crossover_plan;

typedef struct {
    rung rungs[MAX_RUNGS]; /* the sizes that may be tried, ascending */
    size_t count;
    double spent;
    const char *stopped_by; /* "the time budget" or "memory", if the search was cut short */
} crossover_search;

gb_status crossover_run(crossover_search *search, const crossover_plan *plan);

typedef enum {
    CROSSOVER_UNKNOWN, /* nothing was measured */
    CROSSOVER_ALWAYS,
    CROSSOVER_NEVER,
    CROSSOVER_BRACKET, /* it wins from some size on */
    CROSSOVER_WINDOW   /* it wins somewhere, but not at the largest size */
} crossover_outcome;

extern const char *const crossover_outcome_names[];

/* The GPU wins where its speedup's whole interval is above 1. Rungs that do not apply are NULL. */
typedef struct {
    crossover_outcome outcome;
    const rung *smallest, *largest, *best;
    const rung *first_win, *last_loss;
    const rung *lasting_win; /* the next after last_loss */
} crossover_finding;

crossover_finding crossover_find(const crossover_search *search, int timing);

void crossover_summarise(const crossover_search *search, const crossover_finding *found, int timing,
                         char *text, size_t size);

#endif
