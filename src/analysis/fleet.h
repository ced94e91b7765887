/* Ranks the nodes or cards of a cluster, one run each, against the median of their like. */
#ifndef ANALYSIS_FLEET_H
#define ANALYSIS_FLEET_H

#include "results/results.h"

/* A time is slow when its whole interval lies this far above the fleet's median. */
#define FLEET_SLOW_SHARE 0.10

/* From best to worst. */
typedef enum {
    FLEET_OK,
    FLEET_ALONE, /* no other run has its hardware and a case in common */
    FLEET_NOISY, /* a median lies that far above, but not all of its interval */
    FLEET_SLOW,
    FLEET_MISSING,
    FLEET_LOST_GPU,
    FLEET_FAILED,
    FLEET_WRONG
} fleet_state;

extern const char *const fleet_state_names[];

typedef struct {
    size_t run; /* an index into the runs */
    fleet_state state;
    size_t compared, slow; /* timings */
    double relative;       /* the geometric mean of its times over the medians; NaN when alone */
    struct {
        const char *id; /* NULL when alone */
        const char *timing;
        double relative; /* NaN for a timing that has no time */
    } worst;
} fleet_member;

/* Whether speed alone decides its place. */
static inline bool fleet_is_ranked(const fleet_member *member) {
    return member->state <= FLEET_SLOW && member->state != FLEET_ALONE;
}

/* Fills `count` members: the fastest first, those with a fault last. */
gb_status fleet_rank(const results *runs, size_t count, fleet_member *members);

#endif
