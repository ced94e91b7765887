/* One implementation on one loaded case. Each of these runs it in processes of its own, so that it
 * can harm no other. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/measure/timing.h"
#include "machine/audit.h"

/* Runs it once, and keeps its results in job->expected. */
gb_status trial_run_as_reference(const timing_job *job);

/* Times and checks it, and adds it to each of the `timings` (a bit for each) in `measured`. */
gb_status trial_take_timings(const timing_job *job, auditor *audit, unsigned timings,
                             case_result *measured);

/* gpu-first and its CPU baseline: the first call of a new process, sampled for about `max_time`. */
gb_status trial_time_first_call(const timing_job *job, double max_time, timing_result *timing);

/* A timing that has no time. Its reason is copied. */
gb_status timing_give_up(results *run, timing_result *timing, timing_status status,
                         const char *reason);

#endif
