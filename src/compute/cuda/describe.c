/* Facts about the toolkit, the driver and the card. One that cannot be had is left out. */
#include "compute/cuda/context.h"

#include "cuda_facts.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <dlfcn.h>

static void report_cuda_version(gb_fact_sink *report, void *sink, const char *name, int version) {
    gb_report_fact(report, sink, name, "%d.%d", version / 1000, version % 1000 / 10);
}

static void report_file(gb_fact_sink *report, void *sink, const char *name, const void *function) {
    Dl_info symbol;
    if (dladdr(function, &symbol))
        report(sink, name, symbol.dli_fname);
}

static void describe_software(gb_fact_sink *report, void *sink) {
    int driver = 0, major = 0, minor = 0, patch = 0;
    report_cuda_version(report, sink, "cuda_toolkit", CUDART_VERSION);
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0)
        report_cuda_version(report, sink, "cuda_driver", driver);
    report(sink, "cuda_host_compiler", CUDA_HOST_COMPILER);
    report(sink, "cuda_architectures", CUDA_ARCHITECTURES);
    if (!cublasGetProperty(MAJOR_VERSION, &major) && !cublasGetProperty(MINOR_VERSION, &minor) &&
        !cublasGetProperty(PATCH_LEVEL, &patch))
        gb_report_fact(report, sink, "cublas", "%d.%d.%d", major, minor, patch);
    report_file(report, sink, "cublas_file", cublasGetProperty);
    if (!cufftGetProperty(MAJOR_VERSION, &major) && !cufftGetProperty(MINOR_VERSION, &minor) &&
        !cufftGetProperty(PATCH_LEVEL, &patch))
        gb_report_fact(report, sink, "cufft", "%d.%d.%d", major, minor, patch);
    report_file(report, sink, "cufft_file", cufftGetProperty);
}

static void describe_card(const gb_cuda *cuda, gb_fact_sink *report, void *sink) {
    struct cudaDeviceProp card;
    if (cudaGetDeviceProperties(&card, cuda->index) == cudaSuccess) {
        report(sink, "name", card.name);
        gb_report_fact(report, sink, "gpu_memory_mib", "%zu", card.totalGlobalMem >> 20);
    }
    gb_report_fact(report, sink, "gpu_architecture", "sm_%d", cuda->architecture);
    gb_report_fact(report, sink, "gpu_multiprocessors", "%d", cuda->multiprocessors);
    char address[32];
    if (cudaDeviceGetPCIBusId(address, sizeof address, cuda->index) == cudaSuccess)
        report(sink, "gpu_pci_address", address);
    int value = 0;
    if (cudaDeviceGetAttribute(&value, cudaDevAttrClockRate, cuda->index) == cudaSuccess)
        gb_report_fact(report, sink, "gpu_rated_mhz", "%d", value / 1000);
    if (cudaDeviceGetAttribute(&value, cudaDevAttrKernelExecTimeout, cuda->index) == cudaSuccess)
        report(sink, "gpu_watchdog", value ? "on" : "off");
    if (cudaDeviceGetAttribute(&value, cudaDevAttrSingleToDoublePrecisionPerfRatio, cuda->index) ==
        cudaSuccess)
        gb_report_fact(report, sink, "gpu_double_rate", "1/%d of single", value);
}

void gb_cuda_describe(void *context, gb_fact_sink *report, void *sink) {
    if (context)
        describe_card(context, report, sink);
    describe_software(report, sink);
}
