/* Taking one timing of one loaded case. Each kind of timing has a file of its own. */
#ifndef HARNESS_TIMING_H
#define HARNESS_TIMING_H

#include "harness/measure/sampler.h"
#include "harness/plan/cases.h"
#include "results/results.h"

typedef struct {
    planned_case *planned;
    gb_device *cpu, *gpu;
    int gpu_index;
    results *run; /* owns the samples, and takes warnings */
    timing_result *timing;
} timing_job;

/* Each samples the workload's call and leaves the last outputs in the problem's arrays, which it
 * had poisoned after warming up. */
gb_status time_cpu(const timing_job *job);
gb_status time_cpu_serial(const timing_job *job);
gb_status time_gpu(const timing_job *job);
gb_status time_gpu_plain(const timing_job *job);
gb_status time_gpu_pinned(const timing_job *job);
gb_status time_gpu_resident(const timing_job *job);
gb_status time_gpu_first(const timing_job *job);

/* The workload's call, with its arrays in one place. */
typedef struct {
    const workload *kind;
    const void *shape;
    gb_device *device;
    gb_location where;
    void *arrays[MAX_ARRAYS];
} bound_call;

/* On the problem's own arrays. */
bound_call bind_call(const planned_case *planned, gb_device *device);
sample_source call_source(bound_call *call);

void poison_outputs(problem *loaded);

/* Samples by the case's settings, into job->timing. */
gb_status sample_timing(const timing_job *job, sample_source source, size_t calls_per_sample);
/* Warms up, poisons and samples a call on the problem's own arrays. */
gb_status time_in_place(const timing_job *job, gb_device *device);

#endif
