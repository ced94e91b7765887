#include "harness/measure/peaks.h"

#include "base/clock.h"
#include "base/progress.h"
#include "compute/device/device.h"
#include "harness/elements.h"
#include "harness/isolate.h"

#include <math.h>
#include <stdlib.h>

enum { BURSTS = 6, FACT_NAME_SIZE = 48 };
/* A shorter call is limited by starting and waiting, and is not worth measuring the peaks for. */
static const double SHORTEST_RATED_CALL = 10e-6;

typedef struct {
    results *run;
    bool on_gpu;
    int gpu_index;
    gb_precision precision;
} survey;

static const char *fact_name(const survey *self, gb_resource resource, char name[FACT_NAME_SIZE]) {
    bool is_arithmetic = resource == GB_ARITHMETIC;
    snprintf(name, FACT_NAME_SIZE, "%s_peak_%s%s", self->on_gpu ? "gpu" : "cpu",
             is_arithmetic ? "gflops_" : "gbytes_per_second",
             is_arithmetic ? precision_names[self->precision] : "");
    return name;
}

/* In operations or bytes a second; NaN if it has not been measured. */
static double known_peak(const survey *self, gb_resource resource) {
    char name[FACT_NAME_SIZE];
    const char *value = results_fact(self->run, fact_name(self, resource, name));
    return value ? 1e9 * strtod(value, NULL) : NAN;
}

static gb_status measure_peak(const survey *self, gb_device *device, gb_resource resource) {
    double best = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        double amount = 0, start = clock_seconds();
        GB_TRY(GB_CALL(device, exercise, resource, self->precision, &amount));
        best = fmax(best, amount / (clock_seconds() - start));
    }
    char name[FACT_NAME_SIZE], value[FACT_NAME_SIZE];
    snprintf(value, sizeof value, "%.2f", 1e-9 * best);
    return results_set_fact(self->run, fact_name(self, resource, name), value, true);
}

static gb_status measure_peaks(void *context, case_result *unused) {
    const survey *self = context;
    gb_device *device = NULL;
    (void)unused;
    gb_status status = self->on_gpu ? gb_open_gpu(self->gpu_index, &device) : gb_open_cpu(&device);
    for (gb_resource each = GB_ARITHMETIC; each <= GB_MEMORY && status == GB_OK; each++)
        if (isnan(known_peak(self, each)))
            status = measure_peak(self, device, each);
    gb_close(device);
    return status;
}

/* Where a workload does not count them: each array must be read or written once, at least. */
static double bytes_moved(const gb_case *problem) {
    double bytes = 0;
    for (size_t i = 0; i < problem->array_count; i++) {
        const gb_array *array = problem->arrays[i];
        int passes = array->role == GB_IN_PLACE ? 2 : array->role != GB_SCRATCH;
        bytes += passes * (double)array_bytes(array, problem->precision);
    }
    return bytes;
}

/* The arithmetic follows the arrays where a workload has fixed their type. */
static gb_precision arithmetic_of(const gb_case *problem) {
    bool has_float = false, has_double = false;
    for (size_t i = 0; i < problem->array_count; i++) {
        gb_type type = problem->arrays[i]->type;
        if (type == GB_REAL || type == GB_COMPLEX)
            return problem->precision;
        has_float |= type == GB_FLOAT;
        has_double |= type == GB_DOUBLE;
    }
    return has_float == has_double ? problem->precision : has_double ? GB_F64 : GB_F32;
}

static bool has_rate(const timing_result *timing) {
    return timing->status == STATUS_OK && (timing->gflops > 0 || timing->gbytes_per_second > 0);
}

/* From each one's own rates, since a check may have counted for it. */
static void add_shares(const survey *self, const gb_case *problem, timing_result *timing) {
    for (size_t i = 0; i < timing->implementations.count; i++) {
        timing_result *each = &timing->implementations.items[i];
        double bytes_per_second = each->gbytes_per_second > 0
                                      ? 1e9 * each->gbytes_per_second
                                      : bytes_moved(problem) / each->seconds.value;
        double computing = 1e9 * fmax(each->gflops, 0) / known_peak(self, GB_ARITHMETIC);
        double moving = bytes_per_second / known_peak(self, GB_MEMORY);
        if (!has_rate(each) || !isfinite(computing + moving))
            continue;
        each->peak_share = fmax(computing, moving);
        each->limited_by = computing > moving ? LIMITED_BY_ARITHMETIC : LIMITED_BY_MEMORY;
    }
}

void peaks_add_shares(results *run, int gpu_index, const gb_case *problem, case_result *measured) {
    static const char *const without_transfers[] = {TIMING_CPU, TIMING_GPU_RESIDENT};
    if (problem->counts_are_nominal)
        return;
    for (size_t i = 0; i < GB_COUNT_OF(without_transfers); i++) {
        timing_result *timing = timings_find(&measured->timings, without_transfers[i]);
        survey self = {run, timing_uses_gpu(without_transfers[i]), gpu_index,
                       arithmetic_of(problem)};
        if (!timing || !has_rate(timing) || timing->seconds.value < SHORTEST_RATED_CALL)
            continue;
        if (isnan(known_peak(&self, GB_ARITHMETIC) + known_peak(&self, GB_MEMORY))) {
            progress_step("measuring the peak");
            (void)run_isolated(run, measure_peaks, &self, NULL); /* no peak, no share */
        }
        add_shares(&self, problem, timing);
    }
    case_derive(measured);
}
