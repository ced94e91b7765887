/* The plug-in's table, and the entries that are one CUDA call. */
#include "compute/cuda/context.h"

#include "seam_version.h"

static void set_threads(void *context, int threads) {
    enum { ENOUGH_FOR_THE_LINK = 16 };
    ((gb_cuda *)context)->threads = threads < ENOUGH_FOR_THE_LINK ? threads : ENOUGH_FOR_THE_LINK;
}

static gb_status allocate(void *context, gb_location where, size_t bytes, void **memory) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_select(cuda));
    if (where == GB_HOST) {
        GB_CUDA_TRY(cudaMallocHost(memory, bytes));
        return GB_OK;
    }
    if (cudaMalloc(memory, bytes) == cudaSuccess)
        return GB_OK;
    (void)cudaGetLastError();
    GB_TRY(gb_cuda_release_buffers(cuda)); /* they count as available, so they must give way */
    GB_CUDA_TRY(cudaMalloc(memory, bytes));
    return GB_OK;
}

static gb_status release(void *context, gb_location where, void *memory) {
    GB_TRY(gb_cuda_select(context));
    GB_CUDA_TRY(where == GB_HOST ? cudaFreeHost(memory) : cudaFree(memory));
    return GB_OK;
}

static gb_status queue_copy(gb_cuda *cuda, gb_direction direction, bool plain, void *to,
                            const void *from, size_t bytes) {
    if (!plain)
        return (direction == GB_UPLOAD ? gb_cuda_upload : gb_cuda_download)(cuda, cuda->stream, to,
                                                                            from, bytes);
    enum cudaMemcpyKind kind =
        direction == GB_UPLOAD ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    GB_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, kind, cuda->stream));
    return GB_OK;
}

static gb_status copy(void *context, gb_direction direction, bool plain, void *to, const void *from,
                      size_t bytes) {
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, queue_copy(context, direction, plain, to, from, bytes));
}

static gb_status start_timer(void *context) {
    ((gb_cuda *)context)->timing = true;
    return GB_OK;
}

static gb_status read_timer(void *context, double *seconds) {
    gb_cuda *cuda = context;
    float milliseconds = 0;
    cuda->timing = false;
    GB_CUDA_TRY(cudaEventElapsedTime(&milliseconds, cuda->timer_start, cuda->timer_stop));
    *seconds = 1e-3 * milliseconds;
    return GB_OK;
}

gb_plugin gb_plugin_entry(void) {
    static const gb_backend backend = {
        .last_error = gb_last_error,
        .open = gb_cuda_open,
        .close = gb_cuda_close,
        .describe = gb_cuda_describe,
        .set_threads = set_threads,
        .trim = gb_cuda_trim,
        .allocate = allocate,
        .free = release,
        .available_memory = gb_cuda_available_memory,
        .copy = copy,
        .start_timer = start_timer,
        .read_timer = read_timer,
    };
    return (gb_plugin){GB_SEAM_VERSION, sizeof backend, &backend};
}
