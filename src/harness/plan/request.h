/* What the user asked to have measured, as options that the command line and suites share. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/workload.h"

enum { MAX_WORKLOADS = 16, MAX_OPTION_GROUPS = MAX_WORKLOADS + 8 };

typedef struct {
    unsigned timings; /* timing_bit() of each */
    uint64_t threads; /* 0: the best of a few counts */
    uint64_t repeats; /* 0: as many samples as the interval needs */
    double max_time, plan_time;
} measure_settings;

typedef struct {
    const char *sizes;
    text_list inputs;
    unsigned precisions;
    uint64_t seed;
    measure_settings measure;
    _Alignas(max_align_t) char parameters[MAX_WORKLOADS][PARAMETER_BYTES]; /* by all_workloads */
} request;

/* These fill a `request`. */
extern const option size_options[], input_options[], data_options[], timing_options[],
    sampling_options[];

/* Adds a group to a list that has room for MAX_OPTION_GROUPS and starts zeroed. */
void groups_add(option_group *groups, const option *rows, void *target);
/* The workload's own parameters; those of all workloads for NULL. */
void groups_add_parameters(option_group *groups, request *asked, const workload *kind);
/* Every option that describes runs of that workload. */
void groups_add_request(option_group *groups, request *asked, const workload *kind);

const char *request_parameters(const request *asked, const workload *kind);

#endif
