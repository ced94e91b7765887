/* What training and prediction share on the host: memory, rows, and sums of any size. */
#ifndef GB_SVM_CUDA_ROWS_H
#define GB_SVM_CUDA_ROWS_H

#include "compute/svm/cuda/kernels.h"

/* The kept buffers' uses. */
enum {
    GB_SVM_ARRAYS_BUFFER,
    GB_SVM_PACKED_BUFFER,
    GB_SVM_MATRIX_BUFFER,
    GB_SVM_DATA_BUFFER = GB_CUDA_BUFFERS - 2,
    GB_SVM_MODEL_BUFFER,
};

/* Hands out aligned parts of one buffer. Without a base it only measures. */
typedef struct {
    char *base;
    size_t used;
} gb_svm_arena;

static inline void *gb_svm_take(gb_svm_arena *arena, size_t count, size_t element_size) {
    enum { ALIGNMENT = 256 };
    void *part = arena->base ? arena->base + arena->used : NULL;
    arena->used += gb_divide_up(count * element_size, ALIGNMENT) * ALIGNMENT;
    return part;
}

/* A handle takes a kept buffer for itself and gives it back when it closes, so that one that serves
 * a single call allocates nothing. */
gb_status gb_svm_hold(gb_cuda *cuda, int slot, size_t bytes, gb_cuda_buffer *held);
gb_status gb_svm_let_go(gb_cuda *cuda, int slot, gb_cuda_buffer held);

gb_status gb_svm_describe_card(gb_cuda *cuda, gb_svm_card *card);

/* With an infinite radius, until a survey tells. */
gb_svm_shape gb_svm_shape_of(const gb_rows *rows);

/* Takes room for the rows' norms, and for whatever of them is on the host. */
gb_svm_rows gb_svm_place_rows(gb_svm_arena *arena, gb_location where, const gb_rows *rows);
gb_status gb_svm_send_rows(gb_cuda *cuda, gb_location where, const gb_rows *rows,
                           const gb_svm_rows *placed);

/* The result has no packed form. */
gb_svm_rows gb_svm_slice(gb_svm_rows rows, size_t first, size_t count);

/* The findings for that many rows, as one. */
gb_svm_finding gb_svm_join_findings(const gb_svm_finding *findings, size_t rows);

/* Queues the sums, in as many launches as time and room demand. */
gb_status gb_svm_queue_sums(gb_cuda *cuda, gb_svm_card card, gb_svm_shape shape,
                            const gb_svm_sum_jobs *jobs);

#endif
