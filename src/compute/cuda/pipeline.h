/* Work whose output rows depend only on the same input rows, run in panels so that uploading,
 * computing and downloading overlap. */
#ifndef GB_CUDA_PIPELINE_H
#define GB_CUDA_PIPELINE_H

#include "compute/cuda/transfer.h"

enum { GB_PIPELINE_INPUTS = 2 };

/* Queues the work for `rows` packed rows on cuda->stream. */
typedef gb_status gb_panel_function(gb_cuda *cuda, const void *work, size_t rows,
                                    char *const *inputs, char *output);

typedef struct {
    gb_host_block inputs[GB_PIPELINE_INPUTS]; /* an unused one has no start */
    gb_host_block output;
    char *card_inputs[GB_PIPELINE_INPUTS], *card_output; /* room for all rows, packed */
    size_t row_multiple;                                 /* panels start at multiples of this */
    size_t most_panels,
        most_staged_panels; /* for a pinned and an ordinary output; 0 for the usual */
    gb_panel_function *compute;
    const void *work;
} gb_pipeline;

/* The output is complete once cuda->stream has finished. */
gb_status gb_cuda_run_pipeline(gb_cuda *cuda, const gb_pipeline *pipeline);

/* The same in kept buffers, which it chooses; in several rounds if the card cannot hold it all. */
gb_status gb_cuda_stream_rows(gb_cuda *cuda, gb_pipeline pipeline);

/* Makes `waiter` wait for everything queued on `source` so far. */
gb_status gb_cuda_wait_for(gb_cuda *cuda, cudaStream_t waiter, cudaStream_t source);

/* SIZE_MAX if the first kept buffers hold these sizes already. Otherwise frees them all, and gives
 * what may be reserved while leaving the libraries room to work. */
gb_status gb_cuda_room_for(gb_cuda *cuda, const size_t *bytes, int count, size_t *room);

#endif
