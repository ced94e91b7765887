/* What tiles (tile.cuh) are used for: weighted sums that store no kernel value, and stored
 * matrices. Both take many jobs in one launch. */
#include "compute/svm/cuda/dense_tiles.cuh"
#include "compute/svm/cuda/sparse_tiles.cuh"

namespace {

constexpr int BLOCKS_AT_ONCE = 3; /* on one multiprocessor; more would spill registers */

/* A block walks along a segment of the columns. Float adds only within a tile; across tiles the
 * sums are double, and each has one writer. */
template <typename Tile>
__global__ void __launch_bounds__(TILE_BLOCK, BLOCKS_AT_ONCE)
    sums_kernel(const __grid_constant__ gb_svm_sum_jobs jobs, gb_svm_cut cut) {
    using Real = typename Tile::Real;
    using Part = Quarter<Real>;
    const gb_svm_sums &job =
        load_job(jobs.many ? jobs.many + cut.first_job + blockIdx.z : &jobs.one);
    Group rows = {job.rows, cut.first_group + blockIdx.x};
    if (size_t{rows.number} * GB_SVM_GROUP >= job.rows.count)
        return;
    size_t lists = jobs.extent.lists, pitch = size_t{cut.groups} * GB_SVM_GROUP;
    double *partials =
        jobs.partials + partial_index(cut, lists, blockIdx.z, 2 * blockIdx.y + (Part::left() > 0),
                                      0, blockIdx.x * GB_SVM_GROUP + Part::summed_row());
    const auto [first, end] = Segment(job.columns.count, cut.segments, blockIdx.y);
    for (size_t list = 0; first >= end && list < lists; list++)
        partials[list * pitch] = 0;
    for (unsigned group = first; group < end; group++) {
        Part quarter = Tile::compute(rows, {job.columns, group}, job.kernel);
        const double *columns[Part::COLUMNS];
#pragma unroll
        for (int c = 0; c < Part::COLUMNS; c++) {
            size_t column = size_t{group} * GB_SVM_GROUP + Part::column(c);
            columns[c] = column < job.columns.count
                             ? job.weights + column * job.weight_strides.stride
                             : nullptr;
        }
#pragma unroll 2
        for (size_t list = 0, at = 0; list < lists; list++, at += job.weight_strides.list_stride) {
            Real weights[Part::COLUMNS];
#pragma unroll
            for (int c = 0; c < Part::COLUMNS; c++)
                weights[c] = columns[c] ? Real(__ldg(columns[c] + at)) : 0;
            accumulate(partials + list * pitch, quarter.sum_rows(weights), group == first);
        }
    }
}

/* A block computes a tile on or above the diagonal. */
template <typename Tile>
__global__ void __launch_bounds__(TILE_BLOCK, BLOCKS_AT_ONCE)
    matrix_kernel(const __grid_constant__ gb_svm_matrix one, const gb_svm_matrix *many) {
    using Part = Quarter<double>;
    unsigned row_group = blockIdx.x, column_group = blockIdx.y;
    if (row_group > column_group)
        return;
    const gb_svm_matrix &job = load_job(many ? many + blockIdx.z : &one);
    size_t top = size_t{row_group} * GB_SVM_GROUP, left = size_t{column_group} * GB_SVM_GROUP;
    if (left >= job.rows.count)
        return;
    Part quarter = Tile::compute({job.rows, row_group}, {job.rows, column_group}, job.kernel);
    if (double *square = job.square) {
        size_t pitch = (job.rows.count + GB_SVM_GROUP - 1) / GB_SVM_GROUP * GB_SVM_GROUP;
        quarter.for_each([&](double entry, int row, int column) {
            square[(top + row) * pitch + left + column] = entry;
            if (top != left)
                square[(left + column) * pitch + top + row] = entry;
        });
        return;
    }
    float4 *tile =
        reinterpret_cast<float4 *>(job.triangle + tile_in_triangle(row_group, column_group));
#pragma unroll
    for (int at = 0; at < 2 * Part::ROWS; at++) {
        int r = Part::top() / 8 + at / 2, q = Part::left() / 16 + at % 2;
        const double *four = &quarter.at[at / 2][at % 2 * 4];
        tile[(4 * r + q) * WARP + lane_index()] = {float(four[0]), float(four[1]), float(four[2]),
                                                   float(four[3])};
    }
}

/* Calls `use` with the kind of tile for these rows in double. */
template <typename Use>
gb_status with_tile(const gb_svm_rows &rows, gb_svm_arithmetic arithmetic, Use use) {
    bool dots = arithmetic == GB_SVM_DOUBLE_DOTS;
    if (rows.starts)
        return dots ? use(SparseDots()) : use(SparseDifferences());
    if (rows.precision == GB_F64)
        return dots ? use(DenseDots<double>()) : use(DenseDifferences<double, double>());
    return dots ? use(DenseDots<float>()) : use(DenseDifferences<double, float>());
}

} // namespace

gb_status gb_svm_launch_tile_sums(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut) {
    auto use = [&](auto tile) {
        return launch(cuda, sums_kernel<decltype(tile)>, dim3(cut.groups, cut.segments, cut.jobs),
                      TILE_BLOCK, *jobs, cut);
    };
    return jobs->arithmetic == GB_SVM_FLOAT ? use(DenseDifferences<float, float>())
                                            : with_tile(jobs->one.rows, jobs->arithmetic, use);
}

gb_status gb_svm_launch_matrices(gb_cuda *cuda, gb_svm_arithmetic arithmetic,
                                 const gb_svm_matrix *one, const gb_svm_matrix *many,
                                 size_t count) {
    unsigned groups = unsigned(gb_svm_groups(one->rows.count));
    return with_tile(one->rows, arithmetic, [&](auto tile) {
        return launch(cuda, matrix_kernel<decltype(tile)>, dim3(groups, groups, unsigned(count)),
                      TILE_BLOCK, *one, many);
    });
}
