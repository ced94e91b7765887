/* Distances, exponentials and weighted sums in one kernel, on halves: this is prediction, and also
 * how training gets its gradient. A warp walks along a segment of the columns, tile by tile. Float
 * adds only within a tile; across tiles the sums are double, and each has one writer. */
#include "compute/svm/cuda/half_tile.cuh"

namespace {

constexpr int WARPS = 2 * PANEL;

/* Columns 2 * lane and 2 * lane + 1. */
__device__ float2 load_weights(const gb_svm_sums &sums, size_t list, unsigned group) {
    const double *weights = sums.weights + list * sums.weight_strides.list_stride;
    size_t column = size_t{group} * GB_SVM_GROUP + 2 * lane_index();
    return {column < sums.columns.count ? float(weights[column]) : 0,
            column + 1 < sums.columns.count ? float(weights[column + 1]) : 0};
}

/* Hands the warp's weights round through shared memory. */
__device__ void share_weights(float2 *shared, float2 weights) {
    __syncwarp();
    shared[lane_index()] = weights;
    __syncwarp();
}

/* With one list the exponentials and the sums are one stretch of code, and overlap. */
template <bool SPLIT, bool ONE_LIST>
__global__ void __launch_bounds__(WARPS *WARP, 1)
    sums_kernel(gb_svm_sum_jobs jobs, Packed rows, Packed columns, gb_svm_cut cut) {
    const gb_svm_sums &sums = jobs.one;
    unsigned item = blockIdx.x * (WARPS / PANEL) + warp_index() / PANEL;
    unsigned segment = item % cut.segments;
    unsigned group_in_cut = item / cut.segments * PANEL + warp_index() % PANEL;
    if (group_in_cut >= cut.groups)
        return;
    unsigned row_group = cut.first_group + group_in_cut;
    size_t lists = ONE_LIST ? 1 : jobs.extent.lists, pitch = size_t{cut.groups} * GB_SVM_GROUP;
    double *partials = jobs.partials + partial_index(cut, lists, 0, segment, 0,
                                                     group_in_cut * GB_SVM_GROUP + summed_row());
    const auto [first, end] = Segment(sums.columns.count, cut.segments, segment);
    __shared__ float2 all_weights[WARPS][WARP];
    float2 *weights = all_weights[threadIdx.x / WARP], next_weights = load_weights(sums, 0, first);
    for (unsigned group = first; group < end; group++) {
        share_weights(weights, next_weights);
        next_weights = load_weights(sums, 0, group + 1);
        Tile<SPLIT> tile({rows.high(row_group), rows.norms(row_group, SPLIT)},
                         {columns.high(group), columns.norms(group, SPLIT)}, rows.strips);
#pragma unroll 1
        for (size_t list = 0; list < lists; list++) {
            if (list > 0)
                share_weights(weights, load_weights(sums, list, group));
            float2 row_sums = tile.sum_rows(ColumnValues(&weights->x));
            accumulate(partials + list * pitch, row_sums.x, group == first);
            accumulate(partials + list * pitch + 8, row_sums.y, group == first);
        }
    }
}

/* A warp stores a tile. */
__global__ void __launch_bounds__(WARPS *WARP, 1)
    matrix_kernel(Packed packed, unsigned groups, float *triangle) {
    unsigned row_group = blockIdx.x * PANEL + warp_index() % PANEL;
    unsigned column_group = blockIdx.y * (WARPS / PANEL) + warp_index() / PANEL;
    if (row_group > column_group || column_group >= groups)
        return;
    Tile<false> tile({packed.low(row_group), packed.norms(row_group, false)},
                     {packed.high(column_group), packed.norms(column_group, false)}, packed.strips);
    tile.store(triangle + tile_in_triangle(row_group, column_group));
}

} // namespace

gb_status gb_svm_launch_half_sums(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut) {
    size_t blocks = gb_divide_up(gb_divide_up(cut.groups, PANEL) * cut.segments, WARPS / PANEL);
    auto kernel = jobs->arithmetic == GB_SVM_HALF ? sums_kernel<false, true>
                  : jobs->extent.lists == 1       ? sums_kernel<true, true>
                                                  : sums_kernel<true, false>;
    return launch(cuda, kernel, unsigned(blocks), WARPS * WARP, *jobs, Packed(jobs->one.rows),
                  Packed(jobs->one.columns), cut);
}

gb_status gb_svm_launch_half_matrix(gb_cuda *cuda, const gb_svm_matrix *matrix) {
    size_t groups = gb_svm_groups(matrix->rows.count);
    dim3 grid(unsigned(gb_divide_up(groups, PANEL)), unsigned(gb_divide_up(groups, WARPS / PANEL)));
    return launch(cuda, matrix_kernel, grid, WARPS * WARP, Packed(matrix->rows), unsigned(groups),
                  matrix->triangle);
}
