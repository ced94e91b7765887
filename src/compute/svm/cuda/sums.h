/* What training and prediction share on the host: memory, and sums of kernel values of any size. */
#ifndef GB_SVM_CUDA_SUMS_H
#define GB_SVM_CUDA_SUMS_H

#include "compute/svm/cuda/kernels.h"

/* Hands out aligned parts of one buffer. Without a base it only measures. */
typedef struct {
    char *base;
    size_t used;
} gb_svm_arena;

static inline void *gb_svm_take(gb_svm_arena *arena, size_t count, size_t element_size) {
    void *part = arena->base ? arena->base + arena->used : NULL;
    arena->used += gb_divide_up(count * element_size, 256) * 256;
    return part;
}

/* `first` must start a group if the slice's packed form is used. */
gb_svm_rows gb_svm_slice(gb_svm_rows rows, size_t first, size_t count);

static inline size_t gb_svm_finding_count(size_t rows) {
    return gb_svm_padded(rows) / GB_SVM_STRIP;
}

/* The findings for that many rows, as one. */
gb_svm_finding gb_svm_join_findings(const gb_svm_finding *findings, size_t rows);

/* Beyond these, a squared distance that matters can leave float's range, and a norm double's. */
static inline bool gb_svm_is_moderate(double gamma) {
    return gamma > 1e-30 && gamma < 1e30;
}

/* The relative error of a kernel value at its worst, which is between rows that are alike. */
double gb_svm_kernel_error(gb_svm_arithmetic arithmetic, double reach, size_t features);

/* How many kernel values one launch may compute, and stay far below a display's watchdog. */
double gb_svm_launch_entries(const gb_cuda *cuda, gb_svm_arithmetic arithmetic, size_t features);

size_t gb_svm_partial_count(size_t rows, size_t columns, size_t classes);

/* Queues the sums, in as many launches as time and sums->partials demand. */
gb_status gb_svm_queue_sums(gb_cuda *cuda, const gb_svm_sums *sums);

#endif
