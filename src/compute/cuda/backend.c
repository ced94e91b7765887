/* The plug-in's table, and the entries that are one CUDA call. */
#include "compute/cuda/context.h"
#include "compute/cuda/peak.h"

#include "seam_version.h"

static void set_threads(void *context, int threads) {
    enum { ENOUGH_FOR_THE_LINK = 16 };
    ((gb_cuda *)context)->threads = threads < ENOUGH_FOR_THE_LINK ? threads : ENOUGH_FOR_THE_LINK;
}

static gb_status allocate(void *context, gb_location where, size_t bytes, void **memory) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_select(cuda));
    if (where == GB_DEVICE)
        return gb_cuda_allocate(cuda, bytes, memory);
    GB_CUDA_TRY(cudaMallocHost(memory, bytes));
    return GB_OK;
}

static gb_status release(void *context, gb_location where, void *memory) {
    GB_TRY(gb_cuda_select(context));
    GB_CUDA_TRY(where == GB_HOST ? cudaFreeHost(memory) : cudaFree(memory));
    return GB_OK;
}

static gb_status queue_copy(gb_cuda *cuda, gb_direction direction, bool plain, void *to,
                            const void *from, size_t bytes) {
    if (!plain && direction != GB_WITHIN)
        return (direction == GB_UPLOAD ? gb_cuda_upload : gb_cuda_download)(cuda, cuda->stream, to,
                                                                            from, bytes);
    static const enum cudaMemcpyKind kinds[] = {[GB_UPLOAD] = cudaMemcpyHostToDevice,
                                                [GB_DOWNLOAD] = cudaMemcpyDeviceToHost,
                                                [GB_WITHIN] = cudaMemcpyDeviceToDevice};
    GB_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, kinds[direction], cuda->stream));
    return GB_OK;
}

static gb_status copy(void *context, gb_direction direction, bool plain, void *to, const void *from,
                      size_t bytes) {
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, queue_copy(context, direction, plain, to, from, bytes));
}

static gb_status start_timer(void *context) {
    gb_cuda *cuda = context;
    cuda->timing = true;
    cuda->timer_runs = false;
    return GB_OK;
}

static gb_status read_timer(void *context, double *seconds) {
    gb_cuda *cuda = context;
    float milliseconds = 0;
    cuda->timing = false;
    if (!cuda->timer_runs)
        return gb_fail(GB_FAILED, "nothing ran on the card");
    GB_CUDA_TRY(cudaEventElapsedTime(&milliseconds, cuda->timer_start, cuda->timer_stop));
    *seconds = 1e-3 * milliseconds;
    return GB_OK;
}

static gb_status begin_foreign(void *context, void **stream) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_select(cuda));
    if (!cuda->foreign)
        GB_CUDA_TRY(cudaStreamCreate(&cuda->foreign));
    *stream = cuda->foreign;
    return gb_cuda_run_timer(cuda, cuda->foreign);
}

/* The stop event follows the work on the given stream and on the default one. If the card fell
 * idle later than a wait takes to return, the work was elsewhere, and that moment stops the timer.
 */
static gb_status include_other_streams(gb_cuda *cuda) {
    const float longest_wake_up_ms = 0.012F;
    float later_ms = 0;
    GB_CUDA_TRY(cudaEventRecord(cuda->all_idle, cuda->foreign));
    GB_CUDA_TRY(cudaEventSynchronize(cuda->all_idle));
    GB_CUDA_TRY(cudaEventElapsedTime(&later_ms, cuda->timer_stop, cuda->all_idle));
    if (later_ms > longest_wake_up_ms) {
        cudaEvent_t early = cuda->timer_stop;
        cuda->timer_stop = cuda->all_idle;
        cuda->all_idle = early;
    }
    return GB_OK;
}

static gb_status finish_foreign(void *context) {
    gb_cuda *cuda = context;
    if (cuda->timing)
        GB_CUDA_TRY(cudaEventRecord(cuda->timer_stop, cuda->foreign));
    GB_CUDA_TRY(cudaDeviceSynchronize());
    return cuda->timing ? include_other_streams(cuda) : GB_OK;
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
        .begin_foreign = begin_foreign,
        .finish_foreign = finish_foreign,
        .evict_caches = gb_cuda_evict_caches,
        .exercise = gb_cuda_exercise,
    };
    return (gb_plugin){GB_SEAM_VERSION, sizeof backend, &backend};
}
