/* The CUDA back end's state, and what every operation on it shares. */
#ifndef GB_CUDA_CONTEXT_H
#define GB_CUDA_CONTEXT_H

#include "base/status.h"
#include "compute/device/backend.h"
#include "compute/device/kept.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kept buffers. Operations run one at a time and share them, so none keeps data in one. */
enum { GB_CUDA_BUFFERS = 8 };

enum { GB_CUDA_MAX_PANELS = 16 };

typedef struct {
    void *memory;
    size_t bytes;
} gb_cuda_buffer;

typedef struct {
    int index;
    int threads; /* on the host */
    int multiprocessors;
    int architecture;     /* 90 for compute capability 9.0 */
    int cache_bytes;      /* of the L2 */
    int shared_memory;    /* the most that a block can ask for, in bytes */
    cudaStream_t stream;  /* every operation computes, and ends, on this one */
    cudaStream_t uploads; /* these two let transfers overlap the computation */
    cudaStream_t downloads;
    cudaStream_t foreign; /* for users' launches; ordered with the default stream */
    cudaEvent_t handover;
    cudaEvent_t panel_done[GB_CUDA_MAX_PANELS];
    cudaEvent_t timer_start, timer_stop, all_idle;
    bool timing, timer_runs;
    gb_cuda_buffer buffers[GB_CUDA_BUFFERS];
    unsigned reserved; /* a bit for each buffer that the current operation has asked for */
    gb_cuda_buffer pinned;
    gb_kept *kept; /* released with the card selected */
} gb_cuda;

/* Whether three products of halves take clearly less than one of floats: on the A100, H100 and B200
 * families. Elsewhere halves are only two to four times as fast, or are summed too coarsely. */
static inline bool gb_cuda_splitting_pays(const gb_cuda *cuda) {
    return cuda->architecture == 80 || (cuda->architecture >= 90 && cuda->architecture < 110);
}

/* Sets the message for a CUDA error and gives the matching status, never GB_OK. */
gb_status gb_cuda_error(cudaError_t error, const char *call);

#define GB_CUDA_TRY(call)                                                                          \
    do {                                                                                           \
        cudaError_t error_ = (call);                                                               \
        if (error_ != cudaSuccess)                                                                 \
            return gb_cuda_error(error_, #call);                                                   \
    } while (0)

/* Makes the card current. A context that the caller has made current on it stays in use, where
 * cudaSetDevice() alone would replace it with the primary one. */
gb_status gb_cuda_select(const gb_cuda *cuda);

/* Starts the timer on that stream, if it has been asked for and does not run yet. */
gb_status gb_cuda_run_timer(gb_cuda *cuda, cudaStream_t stream);

/* An operation opens with begin, which selects the card, and returns through finish, which waits
 * for its work (also after a failure) and gives the first error. */
gb_status gb_cuda_begin(gb_cuda *cuda);
gb_status gb_cuda_finish(gb_cuda *cuda, gb_status status);

/* GB_UNSUPPORTED on a card older than `architecture`, with a message that begins with `what`. */
gb_status gb_cuda_require_architecture(const gb_cuda *cuda, int architecture, const char *what);

gb_status gb_cuda_open(int index, void **context);
void gb_cuda_close(void *context);
gb_status gb_cuda_trim(void *context);
void gb_cuda_describe(void *context, gb_fact_sink *report, void *sink);

/* Gives kept buffer `slot` on the card, grown to `bytes`. Growing loses its content. */
gb_status gb_cuda_reserve(gb_cuda *cuda, int slot, size_t bytes, void **memory);
/* The same for one buffer of pinned host memory, which kernels can also address. */
gb_status gb_cuda_reserve_pinned(gb_cuda *cuda, size_t bytes, void **memory);
/* cudaMalloc(), for which the kept buffers that this operation has not reserved give way. */
gb_status gb_cuda_allocate(gb_cuda *cuda, size_t bytes, void **memory);
/* Frees those buffers, for a library that has found no room. */
gb_status gb_cuda_release_idle_buffers(gb_cuda *cuda);
/* Frees all the kept buffers on the card. */
gb_status gb_cuda_release_buffers(gb_cuda *cuda);
/* The card's free memory plus the kept buffers. */
gb_status gb_cuda_available_memory(void *context, size_t *bytes);

/* The fastest copies from and to any host array, ordered on `stream`. A pageable array is done
 * with on return; a pinned one once the stream has finished. */
gb_status gb_cuda_upload(gb_cuda *cuda, cudaStream_t stream, void *to, const void *from,
                         size_t bytes);
gb_status gb_cuda_download(gb_cuda *cuda, cudaStream_t stream, void *to, const void *from,
                           size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
