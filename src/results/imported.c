#include "results/imported.h"

#include "base/json.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMESAKES = 100 };

const cJSON *imported_member(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *imported_text(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(imported_member(object, name));
}

double imported_number(const cJSON *object, const char *name) {
    double value = cJSON_GetNumberValue(imported_member(object, name));
    return isfinite(value) ? value : NAN;
}

const char *imported_tool(const results *run) {
    return results_fact(run, "measured_by");
}

gb_status imported_begin(results *run, const char *tool) {
    const char *message = NULL;
    run->complete = true;
    GB_TRY(results_set_fact(run, "measured_by", tool, false));
    GB_TRY(results_text(run, &message,
                        "These figures are unchecked: %s took the times, and nothing shows that "
                        "the results were right.",
                        tool));
    return results_add_warning(run, WARNING_UNCHECKED, message);
}

gb_status imported_add_case(results *run, const char *workload, const char *size,
                            case_result **added) {
    case_result measured = {.precision = PRECISION_UNKNOWN};
    if (run->case_count >= RESULTS_MAX_RECORDS)
        return gb_fail(GB_INVALID, "there are more than %d benchmarks", RESULTS_MAX_RECORDS);
    GB_TRY(results_text(run, &measured.workload, "%s", workload));
    for (int namesake = 1; !measured.id || results_find_case(run, measured.id); namesake++) {
        char number[16] = "";
        if (namesake > MAX_NAMESAKES)
            return gb_fail(GB_INVALID, "more than %d benchmarks share a name", MAX_NAMESAKES);
        if (namesake > 1)
            snprintf(number, sizeof number, " #%d", namesake);
        GB_TRY(results_text(run, &measured.size, "%s%s", size ? size : "-", number));
        GB_TRY(results_text(run, &measured.id, "%s%s%s", workload, size ? "/" : "",
                            size ? measured.size : number));
    }
    GB_TRY(results_put_case(run, &measured));
    *added = &run->cases[run->case_count - 1];
    return GB_OK;
}

estimate imported_mean(double mean, double deviation, double count) {
    if (!(count >= 2 && deviation >= 0))
        return (estimate){mean, NAN, NAN};
    size_t degrees = (size_t)fmin(count - 1, STUDENT_MAX_DEGREES);
    double reach = student_quantile(0.05, degrees) * deviation / sqrt(count);
    double factor = exp(reach / mean); /* on a log scale, so that the lower end stays positive */
    return mean / factor > 0 && isfinite(mean * factor)
               ? (estimate){mean, mean / factor, mean * factor}
               : (estimate){mean, NAN, NAN};
}
