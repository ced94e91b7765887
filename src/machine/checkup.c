#include "machine/checkup.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/process.h"
#include "compute/device/device.h"
#include "compute/device/diagnosis.h"
#include "machine/audit.h"
#include "machine/machine.h"
#include "machine/nvml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BANDWIDTH_BYTES = 64 << 20, BANDWIDTH_TRIES = 4 };

static gb_status set_fact(results *found, const char *name, const char *value) {
    return results_set_fact(found, name, value, false);
}

/* Records the first line that a shell command prints, or null. */
static gb_status ask_shell(results *found, const char *name, const char *script) {
    const char *const words[] = {"/bin/sh", "-c", script, NULL};
    process_outcome outcome;
    GB_TRY(process_run(&(process_request){.words = words, .time_limit = 20}, &outcome));
    outcome.output[strcspn(outcome.output, "\n")] = '\0';
    gb_status status = set_fact(found, name, *outcome.output ? outcome.output : NULL);
    free(outcome.output);
    return status;
}

/* MATLAB is only looked for: starting it takes long, and may need a licence server. */
static gb_status find_programs(results *found) {
    GB_TRY(ask_shell(found, "nvcc",
                     "exec 2>/dev/null; PATH=$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin; "
                     "v=$(nvcc --version | sed -n 's/.*, V//p'); "
                     "[ -n \"$v\" ] && echo \"$v at $(command -v nvcc)\""));
    GB_TRY(ask_shell(found, "octave", "exec 2>/dev/null; octave-cli --version"));
    GB_TRY(ask_shell(found, "mkoctfile", "command -v mkoctfile"));
    GB_TRY(ask_shell(found, "matlab",
                     "exec 2>/dev/null; m=$(command -v matlab) && readlink -f \"$m\""));
    if (results_fact(found, "octave") && !results_fact(found, "mkoctfile"))
        return audit_warn(
            found, ABOUT_RUN, "no-mkoctfile",
            "Octave is here without mkoctfile, so 'make mex' cannot build for it" GB_REMEDY
            "install octave-dev");
    return GB_OK;
}

static gb_status try_operations(gb_device *gpu) {
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8};
    const float expected[][4] = {{6, 8, 10, 12}, {19, 22, 43, 50}, {4, 6, -2, -2}};
    float found[3][4] = {0};
    GB_TRY(gb_add(gpu, GB_HOST, GB_F32, 4, a, b, found[0]));
    GB_TRY(gb_matmul(gpu, GB_HOST, &(gb_matmul_shape){2, 2, 2, GB_F32}, a, b, found[1]));
    GB_TRY(gb_fft(gpu, GB_HOST, &(gb_fft_shape){2, 1, GB_F32, false}, a, found[2]));
    for (int i = 0; i < 12; i++)
        if (!(fabsf(found[i / 4][i % 4] - expected[i / 4][i % 4]) < 1e-4F))
            return gb_fail(GB_FAILED, "the card computed a wrong result" GB_REMEDY
                                      "look for errors in nvidia-smi -q and dmesg");
    return GB_OK;
}

/* By the driver's own copies. */
static gb_status measure_bandwidth(results *found, const char *name, gb_device *gpu, void *host,
                                   void *card) {
    double best[] = {INFINITY, INFINITY};
    memset(host, 1, BANDWIDTH_BYTES);
    for (int i = 0; i < 2 * BANDWIDTH_TRIES; i++) {
        bool up = i % 2 == 0;
        double start = clock_seconds();
        GB_TRY(GB_CALL(gpu, copy, up ? GB_UPLOAD : GB_DOWNLOAD, true, up ? card : host,
                       up ? host : card, BANDWIDTH_BYTES));
        best[i % 2] = fmin(best[i % 2], clock_seconds() - start);
    }
    char rates[64];
    snprintf(rates, sizeof rates, "%.1f GB/s up, %.1f GB/s down", 1e-9 * BANDWIDTH_BYTES / best[0],
             1e-9 * BANDWIDTH_BYTES / best[1]);
    return set_fact(found, name, rates);
}

static gb_status measure_link(results *found, gb_device *gpu) {
    void *ordinary = gb_host_allocate(BANDWIDTH_BYTES, 1), *pinned = NULL, *card = NULL;
    gb_status status =
        ordinary ? gb_allocate(gpu, GB_DEVICE, BANDWIDTH_BYTES, &card) : GB_NO_MEMORY;
    if (status == GB_OK)
        status = gb_allocate(gpu, GB_HOST, BANDWIDTH_BYTES, &pinned);
    if (status == GB_OK)
        status = measure_bandwidth(found, "pinned_bandwidth", gpu, pinned, card);
    if (status == GB_OK)
        status = measure_bandwidth(found, "pageable_bandwidth", gpu, ordinary, card);
    free(ordinary);
    gb_status freed_pinned = gb_free(gpu, GB_HOST, pinned),
              freed_card = gb_free(gpu, GB_DEVICE, card);
    return status != GB_OK ? status : freed_pinned != GB_OK ? freed_pinned : freed_card;
}

static gb_status describe_link(results *found) {
    card_state card;
    if (!nvml_read_card(results_fact(found, "gpu_pci_address"), &card) || card.link_lanes == 0)
        return GB_OK;
    char link[64];
    snprintf(link, sizeof link, "PCIe %u, %u lanes", card.link_generation, card.link_lanes);
    GB_TRY(set_fact(found, "pcie_link", link));
    if (card.link_lanes >= card.max_link_lanes)
        return GB_OK;
    return audit_warn(
        found, ABOUT_RUN, "pcie-link",
        "the card runs on %u of its %u PCIe lanes, which slows every transfer" GB_REMEDY
        "reseat it, or move it to a full-width slot",
        card.link_lanes, card.max_link_lanes);
}

static gb_status examine_card(results *found, auditor *audit, gb_device *gpu, bool *gpu_works) {
    *gpu_works = try_operations(gpu) == GB_OK;
    if (!*gpu_works || measure_link(found, gpu) != GB_OK)
        GB_TRY(audit_warn(found, ABOUT_RUN, "gpu-error", "%s", gb_last_error()));
    GB_TRY(
        set_fact(found, "test_kernel", *gpu_works ? "passed, as did cuBLAS and cuFFT" : "failed"));
    GB_TRY(describe_link(found));
    const char *watchdog = results_fact(found, "gpu_watchdog");
    if (watchdog && strcmp(watchdog, "on") == 0)
        GB_TRY(audit_warn(found, ABOUT_RUN, "watchdog",
                          "the card drives a display, which disturbs timings and ends any kernel "
                          "that takes over 2 s" GB_REMEDY
                          "use another card, or stop the display server for large products"));
    return audit_after_timing(audit, TIMING_GPU);
}

static gb_status examine(results *found, int gpu_index, const library_search *search,
                         cpu_library **libraries, gb_device **cpu, gb_device **gpu,
                         bool *gpu_works) {
    GB_TRY(gb_open_cpu(cpu));
    GB_TRY(machine_describe_host(found, *cpu));
    GB_TRY(machine_open_gpu(found, gpu_index, gpu));
    const gb_backend *plugin = NULL;
    const char *plugin_path = "";
    bool loads = gb_load_plugin(&plugin, &plugin_path) == GB_OK;
    GB_TRY(set_fact(found, "plugin", loads ? plugin_path : NULL));
    if (!*gpu)
        GB_TRY(audit_warn(found, ABOUT_RUN, loads ? "no-gpu" : "no-plugin", "%s",
                          results_fact(found, "no_gpu_reason")));
    GB_TRY(find_programs(found));
    auditor audit;
    GB_TRY(audit_start(&audit, found));
    GB_TRY(libraries_survey(found, search, libraries));
    GB_TRY(libraries_advise(found, *libraries, GB_BLAS_ROUTINES));
    GB_TRY(libraries_advise(found, *libraries, GB_FFT_ROUTINES));
    return *gpu ? examine_card(found, &audit, *gpu, gpu_works) : GB_OK;
}

gb_status checkup_run(results *found, int gpu_index, const library_search *search,
                      cpu_library **libraries, bool *gpu_works) {
    gb_device *cpu = NULL, *gpu = NULL;
    gb_status status = examine(found, gpu_index, search, libraries, &cpu, &gpu, gpu_works);
    gb_close(gpu);
    gb_close(cpu);
    return status;
}
