/* What the user asked to have measured, as options that the command line and suites share. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/workload.h"
#include "io/table_options.h"

enum { MAX_OPTION_GROUPS = 24 };

enum { CACHE_WARM, CACHE_COLD };

typedef struct {
    unsigned timings; /* a bit for each of known_timings */
    uint64_t threads; /* 0: the best of a few counts */
    uint64_t repeats; /* 0: as many samples as the interval needs */
    double max_time, plan_time;
    double time_limit; /* 0: the workload's own */
    int cache;
    const char *implementations; /* names with commas between; NULL for all */
} measure_settings;

typedef struct {
    const char *sizes;
    text_list inputs;
    io_table_options table;
    unsigned precisions; /* 0: the workload's default */
    uint64_t seed;
    measure_settings measure;
} request;

/* These fill a `request`. */
extern const option size_options[], input_options[], data_options[], timing_options[],
    sampling_options[];

/* Adds a group to a list that has room for MAX_OPTION_GROUPS and starts zeroed. */
void groups_add(option_group *groups, const option *rows, void *target);
/* Every option that describes runs of any workload. */
void groups_add_request(option_group *groups, request *asked);

/* Adds the workload's own options, in `values` from workload_new_options(), to the other groups.
 * GB_INVALID if one of those has the same name. */
gb_status groups_add_workload(option_group *groups, const workload *kind, option_value *values);
/* Lets the options of all other workloads pass, unread. Add it last. */
void groups_add_other_workloads(option_group *groups);

#endif
