/* The card's copy engines reach only pinned memory. The driver stages an ordinary array through it
 * with one thread, at a third of the link's speed. Here a team of threads fills one piece of a
 * pinned ring while the engine sends the piece before, so that the link stays busy. */
#include "compute/cuda/transfer.h"

#include "base/host.h"
#include "base/threads.h"
#include "compute/cuda/uncached_copy.h"

#include <string.h>

enum {
    PIECES = 8,
    LARGEST_PIECE = 4 << 20,
    SMALLEST_PIECE = 1 << 20, /* below this, calling the driver costs more than overlap gains */
    SLICE = 32 << 10,         /* the least that is worth a thread */
    STAGED_FROM = 128 << 10,  /* the driver's own path is as fast for less */
    CACHED_UP_TO = 8 << 20,
};

typedef struct {
    char *ring;
    cudaEvent_t moved[PIECES]; /* the engine is done with that piece */
    size_t next;               /* carries on between calls, so that an upload need not wait */
} staging;

static gb_status release_staging(void *state) {
    staging *stage = state;
    for (int i = 0; i < PIECES && stage->moved[i]; i++)
        GB_CUDA_TRY(cudaEventDestroy(stage->moved[i]));
    GB_CUDA_TRY(cudaFreeHost(stage->ring));
    return GB_OK;
}

static const gb_kept_kind kept_staging = {.size = sizeof(staging), .release = release_staging};

static gb_status prepare_staging(staging *stage) {
    for (int i = 0; i < PIECES; i++)
        if (!stage->moved[i])
            GB_CUDA_TRY(cudaEventCreateWithFlags(&stage->moved[i], cudaEventDisableTiming));
    if (!stage->ring)
        GB_CUDA_TRY(cudaMallocHost((void **)&stage->ring, (size_t)PIECES * LARGEST_PIECE));
    return GB_OK;
}

/* Copies `bytes` between `piece` and the block, from `offset` of the block's packed form on. The
 * copy engine reads memory faster than it reads the cores' caches, and a large result would not
 * stay in them, so both are written past the caches. */
static void copy_slice(gb_direction direction, const gb_host_block *host, size_t offset,
                       size_t bytes, char *piece) {
    bool stays_cached = host->rows * host->width <= CACHED_UP_TO;
    while (bytes > 0) {
        size_t column = offset % host->width, run = gb_min(host->width - column, bytes);
        char *place = host->start + offset / host->width * host->pitch + column;
        if (direction == GB_UPLOAD)
            gb_copy_uncached(piece, place, run);
        else if (stays_cached)
            memcpy(place, piece, run);
        else
            gb_copy_uncached(place, piece, run);
        piece += run;
        offset += run;
        bytes -= run;
    }
    gb_finish_uncached_copies();
}

static void copy_piece(const gb_cuda *cuda, gb_direction direction, const gb_host_block *host,
                       size_t offset, size_t bytes, char *piece) {
    /* Always the whole team: OpenMP ends the threads that a smaller region leaves out. */
#pragma omp parallel for num_threads(gb_team(bytes > SLICE ? cuda->threads : 1)) schedule(static)
    for (size_t at = 0; at < bytes; at += SLICE)
        copy_slice(direction, host, offset + at, gb_min(SLICE, bytes - at), piece + at);
}

static size_t piece_size(size_t bytes) {
    return gb_min(LARGEST_PIECE, gb_max(SMALLEST_PIECE, bytes / 2 / SLICE * SLICE));
}

static gb_status upload_staged(gb_cuda *cuda, staging *stage, cudaStream_t stream,
                               const gb_host_block *host, char *packed) {
    size_t bytes = host->rows * host->width, step = piece_size(bytes);
    for (size_t offset = 0; offset < bytes; offset += step) {
        size_t slot = stage->next++ % PIECES, length = gb_min(step, bytes - offset);
        char *piece = stage->ring + slot * LARGEST_PIECE;
        GB_CUDA_TRY(cudaEventSynchronize(stage->moved[slot]));
        copy_piece(cuda, GB_UPLOAD, host, offset, length, piece);
        GB_CUDA_TRY(
            cudaMemcpyAsync(packed + offset, piece, length, cudaMemcpyHostToDevice, stream));
        GB_CUDA_TRY(cudaEventRecord(stage->moved[slot], stream));
    }
    return GB_OK;
}

static gb_status download_staged(gb_cuda *cuda, staging *stage, cudaStream_t stream,
                                 const gb_host_block *host, const char *packed) {
    size_t bytes = host->rows * host->width, step = piece_size(bytes);
    size_t count = gb_divide_up(bytes, step), first_slot = stage->next;
    stage->next += count;
    for (size_t asked = 0, taken = 0; taken < count; taken++) {
        for (; asked < gb_min(count, taken + PIECES); asked++) {
            size_t slot = (first_slot + asked) % PIECES;
            if (asked < PIECES) /* an upload on another stream may still be reading it */
                GB_CUDA_TRY(cudaStreamWaitEvent(stream, stage->moved[slot], 0));
            GB_CUDA_TRY(cudaMemcpyAsync(stage->ring + slot * LARGEST_PIECE, packed + asked * step,
                                        gb_min(step, bytes - asked * step), cudaMemcpyDeviceToHost,
                                        stream));
            GB_CUDA_TRY(cudaEventRecord(stage->moved[slot], stream));
        }
        size_t slot = (first_slot + taken) % PIECES;
        GB_CUDA_TRY(cudaEventSynchronize(stage->moved[slot]));
        copy_piece(cuda, GB_DOWNLOAD, host, taken * step, gb_min(step, bytes - taken * step),
                   stage->ring + slot * LARGEST_PIECE);
    }
    return GB_OK;
}

static gb_status transfer_directly(cudaStream_t stream, gb_direction direction,
                                   const gb_host_block *host, void *packed) {
    bool up = direction == GB_UPLOAD;
    void *to = up ? packed : host->start, *from = up ? host->start : packed;
    enum cudaMemcpyKind kind = up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    if (host->rows == 1)
        GB_CUDA_TRY(cudaMemcpyAsync(to, from, host->width, kind, stream));
    else
        GB_CUDA_TRY(cudaMemcpy2DAsync(to, up ? host->width : host->pitch, from,
                                      up ? host->pitch : host->width, host->width, host->rows, kind,
                                      stream));
    return GB_OK;
}

gb_status gb_cuda_is_pinned(const void *host, bool *pinned) {
    struct cudaPointerAttributes memory;
    GB_CUDA_TRY(cudaPointerGetAttributes(&memory, host));
    *pinned = memory.type == cudaMemoryTypeHost;
    return GB_OK;
}

gb_status gb_cuda_transfer(gb_cuda *cuda, cudaStream_t stream, gb_direction direction,
                           gb_host_block host, void *packed) {
    size_t bytes = host.rows * host.width;
    if (bytes == 0)
        return GB_OK;
    if (host.width == host.pitch)
        host = gb_whole_rows(host.start, 1, bytes);
    bool direct = host.rows == 1 && (bytes < STAGED_FROM || cuda->threads == 1);
    if (!direct && (host.rows == 1 || host.pitch <= INT32_MAX))
        GB_TRY(gb_cuda_is_pinned(host.start, &direct));
    if (direct)
        return transfer_directly(stream, direction, &host, packed);
    staging *stage = gb_kept_state(&cuda->kept, &kept_staging);
    if (!stage)
        return GB_NO_MEMORY;
    GB_TRY(prepare_staging(stage));
    return direction == GB_UPLOAD ? upload_staged(cuda, stage, stream, &host, packed)
                                  : download_staged(cuda, stage, stream, &host, packed);
}

gb_status gb_cuda_upload(gb_cuda *cuda, cudaStream_t stream, void *to, const void *from,
                         size_t bytes) {
    return gb_cuda_transfer(cuda, stream, GB_UPLOAD, gb_whole_rows(from, 1, bytes), to);
}

gb_status gb_cuda_download(gb_cuda *cuda, cudaStream_t stream, void *to, const void *from,
                           size_t bytes) {
    return gb_cuda_transfer(cuda, stream, GB_DOWNLOAD, gb_whole_rows(to, 1, bytes), (void *)from);
}
