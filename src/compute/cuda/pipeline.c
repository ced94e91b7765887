#include "compute/cuda/pipeline.h"

#include "base/host.h"

enum {
    PANEL_BYTES = 2 << 20, /* of input and output; with less, queueing costs what overlap gains */
    PANELS = 8,
    STAGED_PANELS = 4, /* staging has to fill and drain for each */
    LIBRARY_ROOM = 256 << 20,
};
_Static_assert((int)PANELS <= (int)GB_CUDA_MAX_PANELS, "each panel needs an event");

gb_status gb_cuda_wait_for(gb_cuda *cuda, cudaStream_t waiter, cudaStream_t source) {
    if (waiter == source)
        return GB_OK;
    GB_CUDA_TRY(cudaEventRecord(cuda->handover, source));
    GB_CUDA_TRY(cudaStreamWaitEvent(waiter, cuda->handover, 0));
    return GB_OK;
}

gb_status gb_cuda_room_for(gb_cuda *cuda, const size_t *bytes, int count, size_t *room) {
    bool held = true;
    for (int slot = 0; slot < count; slot++)
        held = held && cuda->buffers[slot].bytes >= bytes[slot];
    *room = SIZE_MAX;
    if (held)
        return GB_OK;
    GB_TRY(gb_cuda_release_buffers(cuda));
    GB_TRY(gb_cuda_available_memory(cuda, room));
    *room -= gb_min(*room / 2, LIBRARY_ROOM);
    return GB_OK;
}

static size_t row_bytes(const gb_pipeline *pipeline) {
    return pipeline->inputs[0].width + pipeline->inputs[1].width + pipeline->output.width;
}

static gb_status start_panel(gb_cuda *cuda, const gb_pipeline *pipeline, cudaStream_t uploads,
                             size_t first, size_t rows) {
    char *inputs[GB_PIPELINE_INPUTS] = {0};
    for (int i = 0; i < GB_PIPELINE_INPUTS && pipeline->inputs[i].start; i++) {
        inputs[i] = pipeline->card_inputs[i] + first * pipeline->inputs[i].width;
        GB_TRY(gb_cuda_transfer(cuda, uploads, GB_UPLOAD,
                                gb_some_rows(pipeline->inputs[i], first, rows), inputs[i]));
    }
    GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, uploads));
    return pipeline->compute(cuda, pipeline->work, rows, inputs,
                             pipeline->card_output + first * pipeline->output.width);
}

static gb_status fetch_panel(gb_cuda *cuda, const gb_pipeline *pipeline, cudaStream_t downloads,
                             size_t first, size_t rows) {
    return gb_cuda_transfer(cuda, downloads, GB_DOWNLOAD,
                            gb_some_rows(pipeline->output, first, rows),
                            pipeline->card_output + first * pipeline->output.width);
}

gb_status gb_cuda_run_pipeline(gb_cuda *cuda, const gb_pipeline *pipeline) {
    size_t rows = pipeline->output.rows, multiple = pipeline->row_multiple;
    size_t most =
        pipeline->most_panels ? gb_min(pipeline->most_panels, GB_CUDA_MAX_PANELS) : PANELS;
    size_t most_staged =
        pipeline->most_staged_panels ? pipeline->most_staged_panels : STAGED_PANELS;
    size_t panels = gb_max(1, gb_min(most, rows * row_bytes(pipeline) / PANEL_BYTES));
    bool pinned = true;
    if (panels > most_staged)
        GB_TRY(gb_cuda_is_pinned(pipeline->output.start, &pinned));
    panels = pinned ? panels : most_staged;
    size_t step = gb_divide_up(gb_divide_up(rows, panels), multiple) * multiple;
    if (step >= rows) {
        GB_TRY(start_panel(cuda, pipeline, cuda->stream, 0, rows));
        return fetch_panel(cuda, pipeline, cuda->stream, 0, rows);
    }
    /* Fetching into an ordinary array holds the host up, so all panels are started first. */
    for (size_t first = 0; first < rows; first += step) {
        GB_TRY(start_panel(cuda, pipeline, cuda->uploads, first, gb_min(step, rows - first)));
        GB_CUDA_TRY(cudaEventRecord(cuda->panel_done[first / step], cuda->stream));
    }
    for (size_t first = 0; first < rows; first += step) {
        GB_CUDA_TRY(cudaStreamWaitEvent(cuda->downloads, cuda->panel_done[first / step], 0));
        GB_TRY(fetch_panel(cuda, pipeline, cuda->downloads, first, gb_min(step, rows - first)));
    }
    return gb_cuda_wait_for(cuda, cuda->stream, cuda->downloads);
}

gb_status gb_cuda_stream_rows(gb_cuda *cuda, gb_pipeline pipeline) {
    size_t rows = pipeline.output.rows, room = 0;
    gb_host_block *blocks[] = {&pipeline.output, &pipeline.inputs[0], &pipeline.inputs[1]};
    char **buffers[] = {&pipeline.card_output, &pipeline.card_inputs[0], &pipeline.card_inputs[1]};
    int count = pipeline.inputs[1].start ? 3 : 2;
    size_t bytes[GB_COUNT_OF(blocks)] = {0};
    for (int i = 0; i < count; i++)
        bytes[i] = rows * blocks[i]->width;
    GB_TRY(gb_cuda_room_for(cuda, bytes, count, &room));
    /* Half of the room, since cuFFT's work area can be as large as the data. */
    size_t step = gb_min(rows, gb_max(1, room / 2 / gb_max(1, row_bytes(&pipeline))));
    for (int i = 0; i < count; i++)
        GB_TRY(gb_cuda_reserve(cuda, i, step * blocks[i]->width, (void **)buffers[i]));
    for (size_t first = 0; first < rows; first += step) {
        if (first > 0) /* the buffers are about to be reused */
            GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
        for (int i = 0; i < count; i++)
            *blocks[i] = gb_some_rows(*blocks[i], first ? step : 0, gb_min(step, rows - first));
        GB_TRY(gb_cuda_run_pipeline(cuda, &pipeline));
    }
    return GB_OK;
}
