#include "compute/device/diagnosis.h"

#include "base/host.h"
#include "base/status.h"

enum { OUT_OF_MEMORY = 2, INSUFFICIENT_DRIVER = 35 };

/* Such an error surfaces in whichever call comes next, so it does not say whose kernel it was. */
#define FIND_THE_KERNEL "run under compute-sanitizer, which names the kernel"

static const struct {
    int error;
    gb_status status;
    const char *cause, *remedy;
} known[] = {
    {34, GB_UNAVAILABLE, "the toolkit's stub libcuda was loaded instead of a driver",
     "take the stubs folder out of LD_LIBRARY_PATH, and install the NVIDIA driver"},
    {46, GB_UNAVAILABLE, "the card is reserved by another process",
     "wait for it, or look at the compute mode in nvidia-smi"},
    {100, GB_UNAVAILABLE, "the driver sees no CUDA card",
     "check nvidia-smi and CUDA_VISIBLE_DEVICES; start a container with --gpus all"},
    {209, GB_UNAVAILABLE, "the plug-in has no code for this card",
     "build again with the card's architecture in CUDA_ARCHS"},
    {222, GB_UNAVAILABLE, "the plug-in's PTX is too new for the driver",
     "update the driver, or build again with the card's architecture in CUDA_ARCHS"},
    {700, GB_FAILED, "a kernel accessed memory out of bounds, which ends this process's GPU use",
     FIND_THE_KERNEL},
    {702, GB_FAILED, "the display watchdog ended a kernel, and with it this process's GPU use",
     "use a smaller size, or a card that drives no display"},
    {710, GB_FAILED, "an assertion failed in a kernel, which ends this process's GPU use",
     FIND_THE_KERNEL},
    {716, GB_FAILED, "a kernel accessed a misaligned address, which ends this process's GPU use",
     FIND_THE_KERNEL},
    {719, GB_FAILED, "a kernel failed, which ends this process's GPU use",
     FIND_THE_KERNEL ", and look for Xid messages in dmesg"},
    {803, GB_UNAVAILABLE, "libcuda and the loaded kernel module are from different drivers",
     "reboot to finish the driver update"},
    {804, GB_UNAVAILABLE, "CUDA's forward-compatibility package does not support this card",
     "remove the cuda-compat package, and update the driver itself"},
};

gb_status gb_diagnose(const gb_cuda_failure *failure) {
    if (failure->error == OUT_OF_MEMORY)
        return gb_fail(GB_NO_MEMORY, "out of GPU memory in %s", failure->call);
    if (failure->error == INSUFFICIENT_DRIVER && failure->driver_version == 0)
        return gb_fail(GB_UNAVAILABLE,
                       "no NVIDIA driver is installed" GB_REMEDY
                       "install one if there is a card; start a container with --gpus all");
    if (failure->error == INSUFFICIENT_DRIVER)
        return gb_fail(GB_UNAVAILABLE,
                       "the driver supports CUDA %d.%d, but the plug-in needs %d.%d" GB_REMEDY
                       "update the driver, or build again with an older toolkit",
                       failure->driver_version / 1000, failure->driver_version % 1000 / 10,
                       failure->runtime_version / 1000, failure->runtime_version % 1000 / 10);
    for (size_t i = 0; i < GB_COUNT_OF(known); i++)
        if (known[i].error == failure->error)
            return gb_fail(known[i].status, "%s (CUDA error %d)" GB_REMEDY "%s", known[i].cause,
                           failure->error, known[i].remedy);
    return gb_fail(GB_FAILED, "%s failed: %s (CUDA error %d)", failure->call, failure->error_text,
                   failure->error);
}

gb_status gb_require_architecture(int present, int needed, const char *what) {
    if (present >= needed)
        return GB_OK;
    return gb_fail(GB_UNSUPPORTED,
                   "%s needs a card of compute capability %d.%d or later, and this one has %d.%d",
                   what, needed / 10, needed % 10, present / 10, present % 10);
}

gb_status gb_check_toolkit(int architecture, int runtime_version) {
    if (runtime_version < 13000 || architecture >= 75)
        return GB_OK;
    return gb_fail(GB_UNAVAILABLE,
                   "the plug-in was built with CUDA %d, which does not support this card's compute "
                   "capability %d.%d" GB_REMEDY "build again with CUDA 12, and CUDA_ARCHS=%d",
                   runtime_version / 1000, architecture / 10, architecture % 10, architecture);
}
