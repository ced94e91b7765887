/* The implementations that a case times. */
#ifndef HARNESS_ENTRANTS_H
#define HARNESS_ENTRANTS_H

#include "harness/plan/cases.h"
#include "machine/libraries.h"

typedef struct {
    const char *name; /* in results */
    const gb_implementation *code;
    bool optional;              /* found, not asked for: its failure does not fail the run */
    const cpu_library *library; /* that serves its routines; NULL for the default, or for none */
} entrant;

/* From now on, an implementation that names routines stands for one with each of these libraries
 * that has them. */
void entrants_use_libraries(const cpu_library *first);
/* Warns of each faster library that the case's implementations would use, were it there. */
gb_status entrants_advise(const planned_case *planned, results *run);

/* Those of one side that --implementations leaves, as `entrant`s that live as long as `owner`. */
gb_status entrants_list(const planned_case *planned, gb_side side, arena *owner,
                        pointer_list *entrants);

/* Refuses a name in --implementations that none of the cases has. */
gb_status entrants_check_names(const case_list *list);

/* The seconds after which its call has hung, or 0 for never. Where none was asked for, a library
 * other than the defaults still gets a limit, from the CPU's best time so far. */
double entrant_time_limit(const entrant *self, double asked, double best_seconds);

/* The device that it runs on. */
gb_status entrant_open(const entrant *self, int gpu_index, gb_device **device);

#endif
