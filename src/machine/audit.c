#include "machine/audit.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "machine/nvml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double WIDE_SPREAD = 0.1, DRIFT = 1.25;
static const double LOAD_PERIOD = 0.25;   /* the kernel counts in hundredths of a second */
static const double NVML_PERIOD = 1.1;    /* over which the driver may average utilisation */
static const double SHARE_OF_PEAK = 0.25; /* threads that share a core get about half each */

gb_status audit_warn(results *run, warning_scope scope, const char *code, const char *format, ...) {
    for (size_t i = 0; scope == ABOUT_RUN && i < run->warning_count; i++)
        if (strcmp(run->warnings[i].code, code) == 0)
            return GB_OK;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprint(&run->owned, format, arguments);
    va_end(arguments);
    interrupt_hold();
    gb_status status = message ? results_add_warning(run, code, message) : GB_NO_MEMORY;
    interrupt_release();
    return status;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static gb_status audit_variable(results *run, const char *setting) {
    const char *value = strchr(setting, '=');
    if (!value || !value[1] || (strcmp(value, "=0") == 0 && !starts_with(setting, "NVIDIA_TF32")))
        return GB_OK;
    if (starts_with(setting, "NVIDIA_TF32_OVERRIDE=") || starts_with(setting, "CUBLAS_EMULAT"))
        return audit_warn(run, ABOUT_CASE, "precision-env",
                          "%s changes the arithmetic that cuBLAS uses, so a product's speedup may "
                          "be several times too high or too low for its precision" GB_REMEDY
                          "unset it",
                          setting);
    if (starts_with(setting, "CUDA_LAUNCH_BLOCKING=") || starts_with(setting, "OMP_THREAD_LIMIT="))
        return audit_warn(run, ABOUT_CASE, "speed-env",
                          "%s holds the %s back, so speedups are too %s" GB_REMEDY "unset it",
                          setting, *setting == 'C' ? "GPU" : "CPU",
                          *setting == 'C' ? "low" : "high");
    return GB_OK;
}

static gb_status audit_card_use(const auditor *audit, bool we_were_idle) {
    card_state card;
    if (!nvml_read_card(results_fact(audit->run, "gpu_pci_address"), &card))
        return GB_OK;
    if (card.utilisation < 10 || !(we_were_idle || card.processes > 1))
        return GB_OK;
    return audit_warn(audit->run, ABOUT_RUN, "busy-gpu",
                      "another program keeps the card %u%% busy, so GPU times are too long and "
                      "speedups too low, by up to a half" GB_REMEDY "see nvidia-smi for what it is",
                      card.utilisation);
}

gb_status audit_start(auditor *audit, results *run) {
    *audit = (auditor){run, read_load(), clock_seconds(), 0};
    for (char **setting = environ; *setting; setting++)
        GB_TRY(audit_variable(run, *setting));
    return audit_card_use(audit, false);
}

gb_status audit_before_timing(auditor *audit, const char *kind) {
    if (clock_seconds() - audit->load.at > LOAD_PERIOD) /* reading files is not worth watching */
        audit->load = read_load();
    return timing_uses_gpu(kind) && clock_seconds() - audit->gpu_idle_since > NVML_PERIOD
               ? audit_card_use(audit, true)
               : GB_OK;
}

static gb_status audit_load(auditor *audit) {
    if (clock_seconds() - audit->load.at < LOAD_PERIOD)
        return GB_OK;
    load_reading before = audit->load;
    audit->load = read_load();
    int usable = gb_usable_cores();
    double taken = cores_taken(before, audit->load, usable);
    if (!(taken > fmax(0.3, 0.1 * usable)))
        return GB_OK;
    return audit_warn(audit->run, ABOUT_RUN, "busy-machine",
                      "other programs used %.1f of the %d cores, so CPU times are too long and "
                      "speedups too high, by %.0f%% or more" GB_REMEDY "run on an idle machine",
                      taken, usable, 100 * fmin(taken / usable, 1));
}

gb_status audit_after_timing(auditor *audit, const char *kind) {
    GB_TRY(audit_load(audit));
    if (!timing_uses_gpu(kind))
        return GB_OK;
    audit->gpu_idle_since = clock_seconds();
    card_state card;
    if (!nvml_read_card(results_fact(audit->run, "gpu_pci_address"), &card))
        return GB_OK;
    const char *rating = results_fact(audit->run, "gpu_rated_mhz");
    unsigned rated_mhz = rating ? (unsigned)strtoul(rating, NULL, 10) : 0;
    const char *cause = throttle_cause(&card, &rated_mhz);
    if (!cause)
        return GB_OK;
    return audit_warn(audit->run, ABOUT_RUN, "gpu-throttled",
                      "the card was slowed to %u of %u MHz by %s, so speedups are up to that much "
                      "too low" GB_REMEDY "check its cooling and power with nvidia-smi -q",
                      card.clock_mhz, rated_mhz, cause);
}

/* With too few samples for an interval, their range stands in. */
static double spread_of(const timing_result *timing) {
    estimate range = timing->seconds;
    for (size_t i = 0; isnan(timing->seconds.low) && i < timing->samples.count; i++) {
        range.low = fmin(range.low, timing->samples.values[i]);
        range.high = fmax(range.high, timing->samples.values[i]);
    }
    return estimate_spread(range);
}

static gb_status audit_intervals(results *run, const case_result *measured) {
    const char *widest = NULL;
    double spread = WIDE_SPREAD;
    for (size_t i = 0; i < measured->timings.count; i++) {
        const timing_result *timing = &measured->timings.items[i];
        if (timing->status == STATUS_OK && spread_of(timing) > spread) {
            widest = timing->name;
            spread = spread_of(timing);
        }
    }
    if (!widest)
        return GB_OK;
    return audit_warn(run, ABOUT_CASE, "wide-interval",
                      "%s of %s is known only to within %.0f%%, so a speedup from it may be off by "
                      "as much either way" GB_REMEDY "raise --max-time",
                      widest, measured->id, 100 * spread);
}

static gb_status audit_rate(auditor *audit, const audited_case *asked,
                            const case_result *measured) {
    const timing_result *cpu = case_timing(measured, TIMING_CPU);
    if (audit->core_rate == 0)
        audit->core_rate = measure_core_rate();
    int usable = gb_usable_cores();
    double cores = asked->threads ? fmin(usable, (double)asked->threads) : usable;
    double peak = audit->core_rate * cores / (asked->precision == GB_F64 ? 2 : 1);
    if (cpu->gflops >= SHARE_OF_PEAK * peak)
        return GB_OK;
    return audit_warn(
        audit->run, ABOUT_RUN, "cpu-rate",
        "the CPU reached %.0f GFLOP/s in %s, where its cores can do %.0f, so speedups "
        "may be about %.0f times too high" GB_REMEDY
        "look for other load, a power-saving mode or a slow BLAS",
        cpu->gflops, measured->id, peak, 0.6 * peak / cpu->gflops);
}

/* Neighbours on the same host, or a power limit, can slow the cores without showing as load. */
static gb_status audit_drift(results *run, const case_result *measured) {
    const timing_result *cpu = case_timing(measured, TIMING_CPU);
    double trial = INFINITY;
    for (size_t i = 0; i < cpu->thread_trials.count; i++)
        trial = fmin(trial, cpu->thread_trials.items[i].value);
    if (!(cpu->seconds.low > DRIFT * trial))
        return GB_OK;
    return audit_warn(run, ABOUT_CASE, "cpu-drift",
                      "the CPU took %.0f%% longer for %s than in its trial a moment before, so its "
                      "speedups may be too high by as much" GB_REMEDY
                      "run again, on a machine whose cores are not shared",
                      100 * (cpu->seconds.value / trial - 1), measured->id);
}

static gb_status audit_threads(results *run, uint64_t threads) {
    int usable = gb_usable_cores();
    if (threads == 0 || threads == (uint64_t)usable)
        return GB_OK;
    return audit_warn(run, ABOUT_RUN, "cpu-threads",
                      "--threads %d was set on %d usable cores, so the CPU may be below its best "
                      "and speedups too high" GB_REMEDY "leave --threads out",
                      (int)threads, usable);
}

gb_status audit_case(auditor *audit, const audited_case *asked, const case_result *measured) {
    const timing_result *cpu = case_timing(measured, TIMING_CPU);
    bool has_speedup = false;
    for (size_t i = 0; i < measured->timings.count; i++)
        has_speedup |= timing_uses_gpu(measured->timings.items[i].name) &&
                       isfinite(measured->timings.items[i].speedup.value);
    if (has_speedup || asked->threads > (uint64_t)gb_usable_cores())
        GB_TRY(audit_threads(audit->run, asked->threads));
    if (has_speedup)
        GB_TRY(audit_drift(audit->run, measured));
    if (cpu->status == STATUS_OK && asked->near_peak)
        GB_TRY(audit_rate(audit, asked, measured));
    return audit_intervals(audit->run, measured);
}
