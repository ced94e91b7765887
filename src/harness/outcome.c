#include "harness/outcome.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

void outcome_fail(gb_outcome *outcome, double error, double tolerance, const char *format, ...) {
    outcome->comparisons++;
    if (outcome->failed)
        return;
    outcome->failed = true;
    outcome->error = error;
    outcome->tolerance = tolerance;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->reason, sizeof outcome->reason, format, arguments);
    va_end(arguments);
}

static double share_used(double error, double tolerance) {
    return tolerance > 0 ? error / tolerance : -INFINITY;
}

bool gb_check_within(gb_outcome *outcome, double error, double tolerance, const char *what, ...) {
    if (error <= tolerance && isfinite(error)) {
        bool is_nearer =
            outcome->comparisons++ == 0 ||
            share_used(error, tolerance) > share_used(outcome->error, outcome->tolerance);
        if (is_nearer && !outcome->failed)
            outcome->error = error, outcome->tolerance = tolerance;
        return true;
    }
    char subject[GB_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, what);
    vsnprintf(subject, sizeof subject, what, arguments);
    va_end(arguments);
    if (isfinite(error))
        outcome_fail(outcome, error, tolerance, "%s is %.3g, above the tolerance %.3g", subject,
                     error, tolerance);
    else
        outcome_fail(outcome, error, tolerance,
                     "%s is not finite: the output holds NaN or infinity, or was not written",
                     subject);
    return false;
}

void gb_set_metric(gb_outcome *outcome, const char *name, double value) {
    for (size_t i = 0; i < outcome->metrics.count; i++)
        if (strcmp(outcome->metrics.items[i].name, name) == 0) {
            outcome->metrics.items[i].value = value;
            return;
        }
    if (outcome->status == GB_OK)
        outcome->status = figures_add(outcome->owner, &outcome->metrics, name, value);
}

void gb_set_counts(gb_outcome *outcome, double operations, double bytes) {
    outcome->operations = operations;
    outcome->bytes = bytes;
}

void gb_set_method(gb_outcome *outcome, const char *method) {
    if (outcome->status == GB_OK)
        outcome->status = results_text(outcome->owner, &outcome->method, "%s", method);
}
