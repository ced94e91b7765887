/* Taking one timing of one implementation on one loaded case. Each kind of timing has a file of its
 * own, and they share the bound call. */
#ifndef HARNESS_TIMING_H
#define HARNESS_TIMING_H

#include "harness/measure/array_set.h"
#include "harness/measure/entrants.h"
#include "harness/measure/reference.h"
#include "harness/measure/sampler.h"

typedef struct {
    const planned_case *planned;
    const entrant *entrant;
    const reference_outputs *expected;
    int gpu_index;
    results *run; /* owns the samples, and takes warnings */

    /* In the process that runs the implementation. */
    gb_device *device;
    gb_device *cpu; /* whose caches --cache cold evicts */
    array_set host;
    timing_result *timing;
} timing_job;

/* Each finds job->host restored, samples the call, and leaves there the results of a call that
 * found the outputs poisoned. */
gb_status time_cpu(const timing_job *job);
gb_status time_cpu_serial(const timing_job *job);
gb_status time_gpu(const timing_job *job);
gb_status time_gpu_plain(const timing_job *job);
gb_status time_gpu_pinned(const timing_job *job);
gb_status time_gpu_resident(const timing_job *job);

/* An implementation, with its arrays in one place. */
typedef struct bound_call {
    const timing_job *job;
    gb_call call;
    bool is_set_up;
    bool is_for_reference; /* which gets a poison of its own */
    array_set given;       /* where its caller keeps them; unallocated for job->host */
    array_set staged;      /* on the card, where the harness transfers them; else unallocated */
    gb_status (*perform)(struct bound_call *self); /* one whole call, as it is timed */
} bound_call;

/* On job->host. */
bound_call call_unplaced(const timing_job *job);
/* Allocates, and puts the inputs in place. Needs call_close() also after a failure. */
gb_status call_open(bound_call *self, const timing_job *job, array_place place);
/* Gives `status` back unless that is GB_OK. */
gb_status call_close(bound_call *self, gb_status status);

/* Tears down an earlier set-up first. 0 threads leaves the device's as they are. */
gb_status call_set_up(bound_call *self, int threads, double plan_seconds);
void call_tear_down(bound_call *self);

/* The implementation alone, waited for. */
gb_status call_run(bound_call *self);
/* What precedes each call, untimed: restoring in-place arrays, and evicting the caches. */
gb_status call_prepare(bound_call *self);
sample_source call_source(bound_call *self);

/* Poisons the outputs and arms the guards, wherever they are. */
gb_status call_poison(bound_call *self);
/* Checks the guards, and brings the results to job->host. */
gb_status call_collect(bound_call *self);

/* One untimed call between those two. */
gb_status call_once_poisoned(bound_call *self);
/* The rest of a process's first call: call_open() has just uploaded the inputs. */
gb_status call_finish_first(bound_call *self);

/* Samples by the case's settings, into job->timing. */
gb_status call_sample(bound_call *self, size_t calls_per_sample);
/* Warms up, poisons, samples and collects. */
gb_status call_time(bound_call *self);

#endif
