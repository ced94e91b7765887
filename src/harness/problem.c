/* The helpers that workload.h offers to workloads. */
#include "base/capacity.h"
#include "base/checksum.h"
#include "base/host.h"
#include "base/status.h"
#include "harness/workload.h"

#include <math.h>
#include <stdlib.h>

static gb_status add_array(problem *target, problem_array array) {
    if (!array.data)
        return GB_NO_MEMORY;
    if (target->array_count == MAX_ARRAYS) {
        free(array.data);
        return gb_fail(GB_FAILED, "a problem has at most %d arrays", MAX_ARRAYS);
    }
    target->arrays[target->array_count++] = array;
    return GB_OK;
}

gb_status problem_add_input(problem *target, void *data, size_t bytes, bool stays_on_host) {
    return add_array(target, (problem_array){data, bytes, false, stays_on_host});
}

gb_status problem_add_output(problem *target, size_t bytes, bool stays_on_host) {
    /* The allocation would succeed, and the process be killed on touching it. */
    GB_TRY(io_check_memory("the result", (double)bytes));
    return add_array(target,
                     (problem_array){gb_host_allocate(bytes, 1), bytes, true, stays_on_host});
}

void problem_add_to_checksum(problem *target, const void *data, size_t bytes) {
    target->checksum = io_checksum(target->checksum, data, bytes);
}

void problem_release(const workload *kind, problem *loaded) {
    for (size_t i = 0; i < loaded->array_count; i++)
        free(loaded->arrays[i].data);
    if (loaded->reference)
        (kind->release ? kind->release : free)(loaded->reference);
    *loaded = (problem){0};
}

void check_within(check_outcome *outcome, const char *what, double error, double tolerance) {
    outcome->error = error;
    outcome->tolerance = tolerance;
    outcome->passed = error <= tolerance;
    if (outcome->passed)
        return;
    if (isfinite(error))
        snprintf(outcome->reason, sizeof outcome->reason, "%s is %.3g, above the tolerance %.3g",
                 what, error, tolerance);
    else
        snprintf(outcome->reason, sizeof outcome->reason,
                 "%s is not finite: the output holds NaN or infinity, or was not written", what);
}

void check_add_quality(check_outcome *outcome, const char *name, double value) {
    if (outcome->quality_count == MAX_QUALITY)
        return;
    named_value *added = &outcome->quality[outcome->quality_count++];
    snprintf(added->name, sizeof added->name, "%s", name);
    added->value = value;
}
