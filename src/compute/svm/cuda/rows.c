#include "compute/svm/cuda/rows.h"

#include "compute/svm/rows.h"

gb_status gb_svm_hold(gb_cuda *cuda, int slot, size_t bytes, gb_cuda_buffer *held) {
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(cuda, slot, bytes, &memory));
    *held = cuda->buffers[slot];
    cuda->buffers[slot] = (gb_cuda_buffer){0};
    return GB_OK;
}

/* The larger of two buffers is kept. */
gb_status gb_svm_let_go(gb_cuda *cuda, int slot, gb_cuda_buffer held) {
    gb_cuda_buffer spare = held;
    if (held.bytes > cuda->buffers[slot].bytes) {
        spare = cuda->buffers[slot];
        cuda->buffers[slot] = held;
    }
    GB_TRY(gb_cuda_select(cuda));
    if (spare.memory)
        GB_CUDA_TRY(cudaFree(spare.memory));
    /* An upload from a pinned array may still be reading it. */
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

gb_status gb_svm_describe_card(gb_cuda *cuda, gb_svm_card *card) {
    /* The driver can take a millisecond to answer. */
    static const gb_kept_kind kind = {.size = sizeof(int), .survives_trim = true};
    int *double_cost = gb_kept_state(&cuda->kept, &kind);
    if (!double_cost)
        return GB_NO_MEMORY;
    if (*double_cost == 0)
        GB_CUDA_TRY(cudaDeviceGetAttribute(double_cost, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                           cuda->index));
    *card = (gb_svm_card){cuda->multiprocessors, cuda->architecture, *double_cost <= 2};
    return GB_OK;
}

gb_svm_shape gb_svm_shape_of(const gb_rows *rows) {
    gb_svm_shape shape = {.sparse = rows->starts != NULL,
                          .longest_row = rows->starts ? 0 : rows->features,
                          .mean_row = gb_divide_up(gb_rows_size(rows), rows->rows),
                          .squared_radius = INFINITY};
    for (size_t i = 0; rows->starts && i < rows->rows; i++)
        shape.longest_row = gb_max(shape.longest_row, rows->starts[i + 1] - rows->starts[i]);
    return shape;
}

gb_svm_rows gb_svm_place_rows(gb_svm_arena *arena, gb_location where, const gb_rows *rows) {
    gb_svm_rows placed = {.values = rows->values,
                          .columns = rows->columns,
                          .precision = rows->precision,
                          .features = rows->features,
                          .norms = gb_svm_take(arena, rows->rows, sizeof(double)),
                          .count = rows->rows};
    if (rows->starts)
        placed.starts = gb_svm_take(arena, rows->rows + 1, sizeof(size_t));
    if (where == GB_HOST)
        placed.values = gb_svm_take(arena, gb_rows_size(rows), gb_element_size(rows->precision));
    if (where == GB_HOST && rows->starts)
        placed.columns = gb_svm_take(arena, gb_rows_size(rows), sizeof(uint32_t));
    return placed;
}

gb_status gb_svm_send_rows(gb_cuda *cuda, gb_location where, const gb_rows *rows,
                           const gb_svm_rows *placed) {
    if (rows->starts)
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)placed->starts, rows->starts,
                              (rows->rows + 1) * sizeof(size_t)));
    if (where != GB_HOST)
        return GB_OK;
    if (rows->starts)
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)placed->columns, rows->columns,
                              gb_rows_size(rows) * sizeof(uint32_t)));
    return gb_cuda_upload(cuda, cuda->stream, (void *)placed->values, rows->values,
                          gb_rows_size(rows) * gb_element_size(rows->precision));
}

gb_svm_rows gb_svm_slice(gb_svm_rows rows, size_t first, size_t count) {
    if (rows.starts)
        rows.starts += first;
    else
        rows.values =
            (const char *)rows.values + first * rows.features * gb_element_size(rows.precision);
    rows.norms += first;
    rows.count = count;
    rows.packed = NULL;
    return rows;
}

gb_svm_finding gb_svm_join_findings(const gb_svm_finding *findings, size_t rows) {
    gb_svm_finding all = {0};
    for (size_t i = 0, count = gb_svm_finding_count(rows); i < count; i++) {
        all.squared_radius = fmax(all.squared_radius, findings[i].squared_radius);
        all.squared_length = fmax(all.squared_length, findings[i].squared_length);
        all.not_finite |= findings[i].not_finite;
        all.duplicates |= findings[i].duplicates;
    }
    return all;
}

gb_status gb_svm_queue_sums(gb_cuda *cuda, gb_svm_card card, gb_svm_shape shape,
                            const gb_svm_sum_jobs *jobs) {
    const gb_svm_cut largest = gb_svm_cut_sums(card, jobs->arithmetic, shape, jobs->extent);
    size_t job_count = jobs->extent.jobs, groups = gb_svm_groups(jobs->extent.rows);
    gb_svm_cut cut = largest;
    for (cut.first_job = 0; cut.first_job < job_count; cut.first_job += largest.jobs)
        for (cut.first_group = 0; cut.first_group < groups; cut.first_group += largest.groups) {
            cut.jobs = (unsigned)gb_min(largest.jobs, job_count - cut.first_job);
            cut.groups = (unsigned)gb_min(largest.groups, groups - cut.first_group);
            if (jobs->extent.columns == 0)
                cut.slices = 0;
            else if (gb_svm_uses_halves(jobs->arithmetic))
                GB_TRY(gb_svm_launch_half_sums(cuda, jobs, cut));
            else
                GB_TRY(gb_svm_launch_tile_sums(cuda, jobs, cut));
            GB_TRY(gb_svm_launch_totals(cuda, jobs, cut));
        }
    return GB_OK;
}
