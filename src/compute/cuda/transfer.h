/* Copies between a block of a host matrix and a packed array on the card. */
#ifndef GB_CUDA_TRANSFER_H
#define GB_CUDA_TRANSFER_H

#include "compute/cuda/context.h"

/* `rows` runs of `width` bytes whose starts are `pitch` bytes apart. */
typedef struct {
    char *start;
    size_t rows, width, pitch;
} gb_host_block;

static inline gb_host_block gb_whole_rows(const void *start, size_t rows, size_t width) {
    return (gb_host_block){(char *)start, rows, width, width};
}

static inline gb_host_block gb_some_rows(gb_host_block block, size_t first, size_t rows) {
    return (gb_host_block){block.start + first * block.pitch, rows, block.width, block.pitch};
}

static inline gb_host_block gb_some_columns(gb_host_block block, size_t offset, size_t width) {
    return (gb_host_block){block.start + offset, block.rows, width, block.pitch};
}

/* Ordered and finished as gb_cuda_upload() and gb_cuda_download() are. */
gb_status gb_cuda_transfer(gb_cuda *cuda, cudaStream_t stream, gb_direction direction,
                           gb_host_block host, void *packed);

gb_status gb_cuda_is_pinned(const void *host, bool *pinned);

#endif
