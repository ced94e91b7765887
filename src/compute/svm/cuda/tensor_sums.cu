/* Distances, exponentials and weighted sums in one kernel: this is prediction, and also how
 * training gets its gradient. A warp walks along a segment of the columns, tile by tile. Float
 * adds only within a tile; across tiles the sums are double, and each has one writer. */
#include "compute/svm/cuda/tile.cuh"

namespace {

constexpr int WARPS = 2 * PANEL;

/* Columns 2 * lane and 2 * lane + 1. */
__device__ float2 load_weights(const gb_svm_sums &sums, size_t list, unsigned group) {
    const double *weights = sums.weights + list * sums.weight_stride;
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
    sums_kernel(gb_svm_sums sums, Packed rows, Packed columns, gb_svm_cut cut, unsigned row_groups,
                unsigned column_groups) {
    unsigned item = blockIdx.x * (WARPS / PANEL) + warp_index() / PANEL;
    unsigned segment = item % cut.segments;
    unsigned row_group = item / cut.segments * PANEL + warp_index() % PANEL;
    if (row_group >= row_groups)
        return;
    size_t lists = ONE_LIST ? 1 : sums.classes - 1, pitch = size_t{row_groups} * GB_SVM_GROUP;
    double *partials =
        sums.partials + segment * lists * pitch + row_group * GB_SVM_GROUP + summed_row();
    unsigned first = segment * cut.groups_per_segment;
    unsigned end = min(first + cut.groups_per_segment, column_groups);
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

/* Adds up the segments. */
__global__ void totals_kernel(gb_svm_sums sums, unsigned segments, size_t pitch) {
    size_t lists = sums.classes - 1, at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    size_t list = at / pitch, row = at % pitch;
    if (row >= sums.rows.count)
        return;
    bool lower = list >= sums.own_class;
    size_t first = lower ? sums.own_class : list, second = lower ? list + 1 : sums.own_class;
    size_t pair = first * (2 * sums.classes - first - 1) / 2 + second - first - 1;
    double *value = sums.values + row * (sums.classes * lists / 2) + pair;
    double total = !lower ? *value : sums.rho ? -sums.rho[pair] : 0;
#pragma unroll 8
    for (unsigned segment = 0; segment < segments; segment++)
        total += sums.partials[segment * lists * pitch + at];
    *value = total;
}

} // namespace

gb_status gb_svm_launch_tensor_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut) {
    size_t row_groups = gb_divide_up(sums->rows.count, GB_SVM_GROUP);
    size_t blocks = gb_divide_up(gb_divide_up(row_groups, PANEL) * cut.segments, WARPS / PANEL);
    auto kernel = sums->arithmetic == GB_SVM_HALF ? sums_kernel<false, true>
                  : sums->classes == 2            ? sums_kernel<true, true>
                                                  : sums_kernel<true, false>;
    kernel<<<unsigned(blocks), WARPS * WARP, 0, cuda->stream>>>(
        *sums, Packed(sums->rows), Packed(sums->columns), cut, unsigned(row_groups),
        unsigned(gb_divide_up(sums->columns.count, GB_SVM_GROUP)));
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status gb_svm_launch_totals(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut) {
    size_t pitch = gb_svm_padded(sums->rows.count);
    unsigned blocks = unsigned(pitch / GB_SVM_GROUP * (sums->classes - 1));
    totals_kernel<<<blocks, GB_SVM_GROUP, 0, cuda->stream>>>(*sums, cut.segments, pitch);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
