/* Opening a card, bracketing operations, and the kept buffers. */
#include "compute/cuda/context.h"
#include "base/host.h"
#include "compute/device/diagnosis.h"

#include <stdio.h>
#include <stdlib.h>

gb_status gb_cuda_error(cudaError_t error, const char *call) {
    gb_cuda_failure failure = {(int)error, cudaGetErrorString(error), call, 0, CUDART_VERSION};
    if (cudaDriverGetVersion(&failure.driver_version) != cudaSuccess)
        failure.driver_version = 0;
    (void)cudaGetLastError(); /* reported here, so the next launch must not be blamed for it */
    return gb_diagnose(&failure);
}

gb_status gb_cuda_select(const gb_cuda *cuda) {
    int current = -1;
    GB_CUDA_TRY(cudaGetDevice(&current));
    if (current != cuda->index)
        GB_CUDA_TRY(cudaSetDevice(cuda->index));
    return GB_OK;
}

gb_status gb_cuda_require_architecture(const gb_cuda *cuda, int architecture, const char *what) {
    return gb_require_architecture(cuda->architecture, architecture, what);
}

static gb_status initialise(gb_cuda *cuda) {
    int index = cuda->index, major = 0, minor = 0;
    GB_TRY(gb_cuda_select(cuda));
    GB_CUDA_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index));
    GB_CUDA_TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index));
    cuda->architecture = 10 * major + minor;
    GB_TRY(gb_check_toolkit(cuda->architecture, CUDART_VERSION));
    GB_CUDA_TRY(
        cudaDeviceGetAttribute(&cuda->multiprocessors, cudaDevAttrMultiProcessorCount, index));
    GB_CUDA_TRY(cudaDeviceGetAttribute(&cuda->shared_memory,
                                       cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
    GB_CUDA_TRY(cudaDeviceGetAttribute(&cuda->cache_bytes, cudaDevAttrL2CacheSize, index));
    GB_CUDA_TRY(cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking));
    GB_CUDA_TRY(cudaStreamCreateWithFlags(&cuda->uploads, cudaStreamNonBlocking));
    GB_CUDA_TRY(cudaStreamCreateWithFlags(&cuda->downloads, cudaStreamNonBlocking));
    GB_CUDA_TRY(cudaEventCreateWithFlags(&cuda->handover, cudaEventDisableTiming));
    for (int i = 0; i < GB_CUDA_MAX_PANELS; i++)
        GB_CUDA_TRY(cudaEventCreateWithFlags(&cuda->panel_done[i], cudaEventDisableTiming));
    GB_CUDA_TRY(cudaEventCreate(&cuda->timer_start));
    GB_CUDA_TRY(cudaEventCreate(&cuda->timer_stop));
    GB_CUDA_TRY(cudaEventCreate(&cuda->all_idle));
    return GB_OK;
}

gb_status gb_cuda_open(int index, void **context) {
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess) {
        gb_cuda_error(error, "cudaGetDeviceCount");
        return GB_UNAVAILABLE;
    }
    if (index < 0 || index >= count)
        return gb_fail(GB_UNAVAILABLE,
                       "there is no GPU %d" GB_REMEDY "choose a device from 0 to %d", index,
                       count - 1);
    gb_cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    cuda->index = index;
    cuda->threads = 1;
    if (initialise(cuda) != GB_OK) {
        char cause[GB_MESSAGE_SIZE];
        snprintf(cause, sizeof cause, "%s", gb_last_error());
        gb_cuda_close(cuda);
        return gb_fail(GB_UNAVAILABLE, "%s", cause);
    }
    *context = cuda;
    return GB_OK;
}

/* Errors are ignored: a broken context refuses every call, and there is nobody left to tell. */
void gb_cuda_close(void *context) {
    gb_cuda *cuda = context;
    (void)gb_cuda_trim(cuda);
    (void)gb_release_kept(&cuda->kept);
    cudaStream_t streams[] = {cuda->stream, cuda->uploads, cuda->downloads, cuda->foreign};
    cudaEvent_t events[] = {cuda->handover, cuda->timer_start, cuda->timer_stop, cuda->all_idle};
    for (size_t i = 0; i < GB_COUNT_OF(streams); i++)
        if (streams[i])
            (void)cudaStreamDestroy(streams[i]);
    for (size_t i = 0; i < GB_COUNT_OF(events); i++)
        if (events[i])
            (void)cudaEventDestroy(events[i]);
    for (int i = 0; i < GB_CUDA_MAX_PANELS && cuda->panel_done[i]; i++)
        (void)cudaEventDestroy(cuda->panel_done[i]);
    free(cuda);
}

gb_status gb_cuda_run_timer(gb_cuda *cuda, cudaStream_t stream) {
    if (cuda->timing && !cuda->timer_runs)
        GB_CUDA_TRY(cudaEventRecord(cuda->timer_start, stream));
    cuda->timer_runs = cuda->timing;
    return GB_OK;
}

gb_status gb_cuda_begin(gb_cuda *cuda) {
    GB_TRY(gb_cuda_select(cuda));
    return gb_cuda_run_timer(cuda, cuda->stream);
}

gb_status gb_cuda_finish(gb_cuda *cuda, gb_status status) {
    cuda->reserved = 0;
    if (status != GB_OK) {
        /* Copies may be in flight on any stream, and the caller is about to reuse its arrays. */
        cudaError_t error = cudaDeviceSynchronize();
        return status == GB_NOT_CONVERGED && error != cudaSuccess
                   ? gb_cuda_error(error, "cudaDeviceSynchronize")
                   : status;
    }
    if (cuda->timing)
        GB_CUDA_TRY(cudaEventRecord(cuda->timer_stop, cuda->stream));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

static gb_status release(gb_cuda_buffer *buffer, cudaError_t (*free_memory)(void *)) {
    void *memory = buffer->memory;
    *buffer = (gb_cuda_buffer){0};
    if (memory)
        GB_CUDA_TRY(free_memory(memory));
    return GB_OK;
}

gb_status gb_cuda_release_idle_buffers(gb_cuda *cuda) {
    for (int slot = 0; slot < GB_CUDA_BUFFERS; slot++)
        if (!(cuda->reserved >> slot & 1))
            GB_TRY(release(&cuda->buffers[slot], cudaFree));
    return GB_OK;
}

gb_status gb_cuda_allocate(gb_cuda *cuda, size_t bytes, void **memory) {
    if (cudaMalloc(memory, bytes) == cudaSuccess)
        return GB_OK;
    (void)cudaGetLastError();
    GB_TRY(gb_cuda_release_idle_buffers(cuda)); /* they count as available */
    GB_CUDA_TRY(cudaMalloc(memory, bytes));
    return GB_OK;
}

gb_status gb_cuda_reserve(gb_cuda *cuda, int slot, size_t bytes, void **memory) {
    gb_cuda_buffer *buffer = &cuda->buffers[slot];
    cuda->reserved |= 1U << slot;
    if (buffer->bytes < bytes) {
        GB_TRY(release(buffer, cudaFree));
        GB_TRY(gb_cuda_allocate(cuda, bytes, &buffer->memory));
        buffer->bytes = bytes;
    }
    *memory = buffer->memory;
    return GB_OK;
}

gb_status gb_cuda_reserve_pinned(gb_cuda *cuda, size_t bytes, void **memory) {
    if (cuda->pinned.bytes < bytes) {
        GB_TRY(release(&cuda->pinned, cudaFreeHost));
        GB_CUDA_TRY(cudaHostAlloc(&cuda->pinned.memory, bytes, cudaHostAllocMapped));
        cuda->pinned.bytes = bytes;
    }
    *memory = cuda->pinned.memory;
    return GB_OK;
}

gb_status gb_cuda_release_buffers(gb_cuda *cuda) {
    cuda->reserved = 0;
    return gb_cuda_release_idle_buffers(cuda);
}

gb_status gb_cuda_trim(void *context) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_select(cuda));
    GB_TRY(gb_trim_kept(&cuda->kept));
    GB_TRY(release(&cuda->pinned, cudaFreeHost));
    return gb_cuda_release_buffers(cuda);
}

gb_status gb_cuda_available_memory(void *context, size_t *bytes) {
    gb_cuda *cuda = context;
    size_t total = 0;
    GB_TRY(gb_cuda_select(cuda));
    GB_CUDA_TRY(cudaMemGetInfo(bytes, &total));
    for (int slot = 0; slot < GB_CUDA_BUFFERS; slot++)
        *bytes += cuda->buffers[slot].bytes;
    return GB_OK;
}
