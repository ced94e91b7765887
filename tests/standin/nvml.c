/* Enough of NVML for the audit's tests, which load this library under NVML's name as well.
 * STANDIN_BUSY, STANDIN_PROCESSES, STANDIN_THROTTLE and STANDIN_LANES set what it reports. */
#include "tests/standin/setting.h"

#include "gpubench.h"

#include <stdio.h>

GB_API int nvmlInit_v2(void) {
    return 0;
}

GB_API int nvmlSystemGetDriverVersion(char *version, unsigned size) {
    snprintf(version, size, "1.2.3");
    return 0;
}

GB_API int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **card) {
    *card = (void *)address;
    return 0;
}

#define REPORT(name, type, value)                                                                  \
    GB_API int name(void *card, __typeof__(type) *answer) {                                        \
        (void)card;                                                                                \
        *answer = (type)(value);                                                                   \
        return 0;                                                                                  \
    }

REPORT(nvmlDeviceGetUtilizationRates, unsigned, setting("STANDIN_BUSY"))
REPORT(nvmlDeviceGetComputeRunningProcesses_v3, unsigned, setting("STANDIN_PROCESSES"))
REPORT(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long, setting("STANDIN_THROTTLE"))
REPORT(nvmlDeviceGetCurrPcieLinkWidth, unsigned, setting("STANDIN_LANES"))
REPORT(nvmlDeviceGetMaxPcieLinkWidth, unsigned, 16)
