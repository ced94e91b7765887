/* What a check found. */
#ifndef HARNESS_OUTCOME_H
#define HARNESS_OUTCOME_H

#include "base/status.h"
#include "gpubench_workload.h"
#include "results/results.h"

/* Starts zeroed, but for its owner. */
struct gb_outcome {
    results *owner;   /* of the metrics and the method */
    gb_status status; /* of keeping those */
    size_t comparisons;
    bool failed;
    double error, tolerance;
    char reason[GB_MESSAGE_SIZE];
    figure_list metrics;
    const char *method;
    double operations, bytes; /* 0 unless the check counted them */
};

/* Fails it for a reason that is more than an error above its tolerance. */
void outcome_fail(gb_outcome *outcome, double error, double tolerance, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
