#include "report/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In decimal, as printing does, so that 9.996 is known to become 10.0 before its unit is chosen. */
static double round_to(double value, int digits, int *exponent) {
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const char *mark = strchr(text, 'e');
    *exponent = mark ? (int)strtol(mark + 1, NULL, 10) : 0;
    return strtod(text, NULL);
}

const char *format_digits(document *page, double value, int significant_digits) {
    if (!isfinite(value))
        return NULL;
    int exponent = 0;
    double rounded = round_to(value, significant_digits, &exponent);
    if (exponent < -4 || exponent > 8)
        return document_format(page, "%.*fe%d", significant_digits - 1, rounded / pow(10, exponent),
                               exponent);
    int decimals = significant_digits - 1 - exponent;
    return document_format(page, "%.*f", decimals > 0 ? decimals : 0, rounded);
}

double estimate_reach(estimate measured) {
    return fmax(measured.high - measured.value, measured.value - measured.low);
}

/* A third digit is shown while the interval reaches less than 30 of its units. */
static int digits_for(estimate measured) {
    return estimate_reach(measured) < 0.3 * pow(10, floor(log10(measured.value))) ? 3 : 2;
}

estimate rough(double value) {
    return (estimate){value, NAN, NAN};
}

time_unit time_unit_for(estimate seconds) {
    static const time_unit units[] = {{"s", 1}, {"ms", 1e3}, {"µs", 1e6}, {"ns", 1e9}};
    int exponent = 0, unit = 0;
    round_to(seconds.value, digits_for(seconds), &exponent);
    for (; exponent < 0 && unit < 3; exponent += 3)
        unit++;
    return units[unit];
}

const char *format_seconds(document *page, estimate seconds) {
    time_unit unit = time_unit_for(seconds);
    const char *digits = format_digits(page, unit.per_second * seconds.value, digits_for(seconds));
    return digits ? document_format(page, "%s %s", digits, unit.name) : NULL;
}

const char *format_speedup(document *page, estimate speedup) {
    const char *digits = format_digits(page, speedup.value, digits_for(speedup));
    return digits ? document_format(page, "%s×", digits) : NULL;
}

/* Rounded up, so that what is printed covers the interval. */
const char *format_spread(document *page, estimate measured) {
    double percent = 100 * estimate_reach(measured) / measured.value - 1e-9;
    if (!isfinite(percent))
        return NULL;
    return percent <= 0.9 ? document_format(page, "±%.1f%%", fmax(ceil(10 * percent), 1) / 10)
                          : document_format(page, "±%.0f%%", ceil(percent));
}

const char *format_share(document *page, double share) {
    if (!isfinite(share))
        return NULL;
    return share > 0 && share < 0.005 ? "<1%" : document_format(page, "%.0f%%", 100 * share);
}

const char *format_change(document *page, double ratio) {
    double percent = 100 * (ratio - 1);
    if (!isfinite(percent))
        return NULL;
    if (fabs(percent) < 0.05) /* which would be printed as -0.0 */
        percent = 0;
    return document_format(page, "%+.*f%%", fabs(percent) < 99.95, percent);
}

const char *format_error(document *page, double error) {
    if (!isfinite(error) || error == 0)
        return error == 0 ? "0" : NULL;
    int exponent = 0;
    double rounded = round_to(error, 1, &exponent);
    return document_format(page, "%.0fe%d", rounded / pow(10, exponent), exponent);
}

const char *format_metric(document *page, double value, const char *format) {
    enum { METRIC_DIGITS = 6 };
    const double longest = 1e15; /* beyond it, digits before the point are noise */
    bool fits = format && fabs(value) < longest;
    if (fits && strcmp(format, METRIC_PERCENT) == 0)
        return document_format(page, "%.2f%%", 100 * value);
    if (fits && strcmp(format, METRIC_COUNT) == 0)
        return document_format(page, "%.0f", value);
    if (fits && strcmp(format, METRIC_ERROR) == 0)
        return format_error(page, value);
    return format_digits(page, value, METRIC_DIGITS);
}

/* A wide interval is lopsided, and "±300%" would suggest negative times; so its ends are given. */
static const char *format_interval(document *page, estimate measured, double scale) {
    const char *low = format_digits(page, scale * measured.low, 2);
    const char *high = format_digits(page, scale * measured.high, 2);
    return low && high && estimate_reach(measured) > measured.value / 2
               ? document_format(page, "(%s–%s)", low, high)
               : format_spread(page, measured);
}

table_cell seconds_cell(document *page, const timing_result *timing) {
    if (timing->status == STATUS_ABSENT)
        return (table_cell){0};
    if (timing->status != STATUS_OK)
        return (table_cell){status_names[timing->status], NULL,
                            timing->status >= STATUS_FAILED ? TONE_BAD : TONE_MUTED};
    double scale = time_unit_for(timing->seconds).per_second;
    return (table_cell){format_seconds(page, timing->seconds),
                        format_interval(page, timing->seconds, scale), TONE_PLAIN};
}

table_cell speedup_cell(document *page, const timing_result *timing) {
    if (timing->status != STATUS_OK)
        return (table_cell){0};
    return (table_cell){format_speedup(page, timing->speedup),
                        format_interval(page, timing->speedup, 1), TONE_PLAIN};
}

const char *format_change_interval(document *page, estimate ratio) {
    if (!isfinite(ratio.low + ratio.high))
        return NULL;
    return document_format(page, "%s to %s", format_change(page, ratio.low),
                           format_change(page, ratio.high));
}

table_cell cell_in_unit(document *page, estimate seconds, time_unit unit) {
    return (table_cell){format_digits(page, unit.per_second * seconds.value, digits_for(seconds)),
                        format_interval(page, seconds, unit.per_second), TONE_PLAIN};
}
