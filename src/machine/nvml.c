#include "machine/nvml.h"

#include "base/cgroup.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    NVML_SUCCESS = 0,
    NVML_CLOCK_SM = 1,
    POWER_CAP = 0x4,
    HARDWARE_SLOWDOWN = 0x8,
    TOO_HOT = 0x20 | 0x40,
    POWER_BRAKE = 0x80,
};

static void *find(const char *name) {
    static void *library;
    static bool tried;
    if (!tried) {
        tried = true;
        library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
        int (*initialise)(void) = library ? (int (*)(void))dlsym(library, "nvmlInit_v2") : NULL;
        if (!initialise || initialise() != NVML_SUCCESS)
            library = NULL;
    }
    return library ? dlsym(library, name) : NULL;
}

/* Calls a function of NVML whose parameters have the given types, if it exists. */
#define CALL(name, types, ...)                                                                     \
    (find(name) && ((int(*) types)find(name))(__VA_ARGS__) ==                                      \
                       NVML_SUCCESS) // NOLINT(bugprone-macro-parentheses)

bool nvml_driver_version(char *version, size_t size) {
    return CALL("nvmlSystemGetDriverVersion", (char *, unsigned), version, (unsigned)size);
}

static unsigned read_number(const char *name, void *card) {
    unsigned values[2] = {0}; /* the utilisation comes with a second number */
    return CALL(name, (void *, unsigned *), card, values) ? values[0] : 0;
}

static unsigned read_clock(const char *name, void *card) {
    unsigned mhz = 0;
    return CALL(name, (void *, int, unsigned *), card, NVML_CLOCK_SM, &mhz) ? mhz : 0;
}

const char *throttle_cause(const card_state *state, unsigned *rated_mhz) {
    unsigned long long reasons = state->throttle_reasons;
    if (*rated_mhz == 0)
        *rated_mhz = state->max_clock_mhz;
    /* Any card under full load touches its power cap; that matters once it costs a fifth. */
    bool capped = (reasons & POWER_CAP) && state->clock_mhz < 0.8 * *rated_mhz;
    return reasons & TOO_HOT                             ? "its temperature"
           : reasons & (POWER_BRAKE | HARDWARE_SLOWDOWN) ? "its power supply"
           : capped                                      ? "its power limit"
                                                         : NULL;
}

unsigned card_lanes(const char *root, const char *pci_address) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sys/bus/pci/devices/%s/max_link_width", root, pci_address);
    for (char *letter = path + strlen(root); *letter; letter++) /* CUDA writes capitals */
        *letter = (char)tolower((unsigned char)*letter);
    enum { WIDEST_LINK = 32 }; /* virtual machines give 63 or 255 for "unknown" */
    double lanes = gb_read_number(path, "", 0);
    return lanes > 0 && lanes <= WIDEST_LINK ? (unsigned)lanes : 0;
}

bool nvml_read_card(const char *pci_address, card_state *state) {
    void *card = NULL;
    *state = (card_state){0};
    if (!pci_address ||
        !CALL("nvmlDeviceGetHandleByPciBusId_v2", (const char *, void **), pci_address, &card))
        return false;
    state->utilisation = read_number("nvmlDeviceGetUtilizationRates", card);
    /* Given no room for the list, it fails and leaves the count. */
    (void)CALL("nvmlDeviceGetComputeRunningProcesses_v3", (void *, unsigned *, void *), card,
               &state->processes, NULL);
    state->clock_mhz = read_clock("nvmlDeviceGetClockInfo", card);
    state->max_clock_mhz = read_clock("nvmlDeviceGetMaxClockInfo", card);
    state->link_generation = read_number("nvmlDeviceGetMaxPcieLinkGeneration", card);
    state->link_lanes = read_number("nvmlDeviceGetCurrPcieLinkWidth", card);
    state->max_link_lanes = card_lanes("", pci_address);
    if (state->max_link_lanes == 0)
        state->max_link_lanes = read_number("nvmlDeviceGetMaxPcieLinkWidth", card);
    (void)CALL("nvmlDeviceGetCurrentClocksThrottleReasons", (void *, unsigned long long *), card,
               &state->throttle_reasons);
    return true;
}
