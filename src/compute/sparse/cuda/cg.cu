/* Conjugate gradients as one kernel, whose blocks all stay resident and meet after each pass. No
 * step waits for the host or for a launch. After a pass every block adds up all the blocks' partial
 * sums in the same order, so that all hold the same scalars and take the same branches.
 *
 * The product is the kernel's own, since cuSPARSE cannot be called from it. The rows are cut into
 * tiles of about equal work. A block reads a tile's entries side by side, whatever rows they belong
 * to, which keeps loads coalesced and many in flight; it leaves their products in shared memory,
 * and then sums them by rows. This is CSR-Stream (Greathouse and Daga, 2014). */
#include "base/host.h"
#include "compute/sparse/cg.h"
#include "compute/sparse/cuda/matrix.h"

#include <cooperative_groups.h>

namespace {

constexpr unsigned WARP = 32, BLOCK = 256, BLOCKS_PER_MULTIPROCESSOR = 4;
constexpr unsigned LOADS = 8;              /* of entries, that a thread has in flight */
constexpr unsigned STAGED = BLOCK * LOADS; /* products that shared memory holds */
constexpr unsigned UNROLL = 2;             /* elements of each vector, likewise */
/* A tile has the rows that begin within this much work, counting entries and rows. So all but its
 * last row are staged, and that one too unless it is long. */
constexpr unsigned TILE_WORK = STAGED - 128;
/* A launch takes some tens of milliseconds at most, far from a display's watchdog. */
constexpr size_t WORK_PER_LAUNCH = size_t{1} << 31, MAX_STEPS_PER_LAUNCH = 2048;

enum { VECTORS = GB_VECTOR_BUFFERS, TILES, PARTIAL_SUMS }; /* kept buffers */

struct Tile {
    unsigned row, entry; /* its first */
};

template <typename Real> struct System {
    unsigned rows, tile_count;
    const int32_t *starts, *columns;
    const Real *values, *b;
    Real *x, *d, *z, *p, *q;
    Tile *tiles;           /* and one more, for the end */
    double2 *partial_sums; /* two sets, as a block may write the next while others read the last */
};

__device__ unsigned first_element() {
    return blockIdx.x * BLOCK + threadIdx.x;
}

__device__ unsigned grid_threads() {
    return gridDim.x * BLOCK;
}

/* Over each run of `lanes` threads, a power of two within a warp. */
template <typename Real> __device__ Real sum_lanes(Real value, unsigned lanes) {
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

__device__ double2 sum_block(double2 value) {
    __shared__ double2 of_warps[BLOCK / WARP];
    value = {sum_lanes(value.x, WARP), sum_lanes(value.y, WARP)};
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    value = of_warps[threadIdx.x % (BLOCK / WARP)];
    return {sum_lanes(value.x, BLOCK / WARP), sum_lanes(value.y, BLOCK / WARP)};
}

/* Also makes every block's writes visible to the others. Calls alternate between the sets. */
__device__ double2 sum_grid(double2 value, double2 *partial_sums, unsigned set) {
    double2 *of_blocks = partial_sums + set * gridDim.x, total = {0, 0};
    value = sum_block(value);
    if (threadIdx.x == 0)
        of_blocks[blockIdx.x] = value;
    cooperative_groups::this_grid().sync();
    for (unsigned block = threadIdx.x; block < gridDim.x; block += BLOCK) {
        double2 part = of_blocks[block];
        total = {total.x + part.x, total.y + part.y};
    }
    return sum_block(total);
}

/* The matrix is read once a step, so it is streamed, and leaves the cache to the vectors. */
template <typename Real>
__device__ void stage_products(const System<Real> &s, const Real *in, unsigned first,
                               unsigned count, Real *products) {
    int32_t columns[LOADS];
    Real values[LOADS];
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++) {
        unsigned at = i * BLOCK + threadIdx.x;
        columns[i] = at < count ? __ldcs(s.columns + first + at) : 0;
        values[i] = at < count ? __ldcs(s.values + first + at) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++)
        values[i] *= in[columns[i]];
    __syncthreads(); /* the last tile's products have been summed */
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++)
        products[i * BLOCK + threadIdx.x] = values[i];
    __syncthreads();
}

/* q = A in. Gives this thread's part of in.q. */
template <typename Real> __device__ double multiply(const System<Real> &s, const Real *in) {
    __shared__ Real products[STAGED];
    double dot = 0;
    for (unsigned number = blockIdx.x; number < s.tile_count; number += gridDim.x) {
        Tile tile = s.tiles[number], next = s.tiles[number + 1];
        unsigned rows = next.row - tile.row, count = next.entry - tile.entry;
        if (rows == 0) /* a long row of an earlier tile covers this one */
            continue;
        unsigned lanes = WARP; /* that share a row */
        while (lanes > 1 && lanes * rows > BLOCK)
            lanes /= 2;
        stage_products(s, in, tile.entry, count, products);
        Real unstaged = 0;
        if (count > STAGED) {
            for (unsigned at = tile.entry + STAGED + threadIdx.x; at < next.entry; at += BLOCK)
                unstaged += s.values[at] * in[s.columns[at]];
            unstaged = Real(sum_block({unstaged, 0}).x);
        }
        for (unsigned first = tile.row; first < next.row; first += BLOCK) {
            unsigned row = first + threadIdx.x / lanes, lane = threadIdx.x % lanes;
            Real sum = 0, own = 0;
            if (row < next.row) {
                own = in[row];
                unsigned end = min(s.starts[row + 1] - tile.entry, STAGED);
                for (unsigned at = s.starts[row] - tile.entry + lane; at < end; at += lanes)
                    sum += products[at];
            }
            sum = sum_lanes(sum, lanes) + (row + 1 == next.row ? unstaged : 0);
            if (row < next.row && lane == 0) {
                s.q[row] = sum;
                dot += double(own) * sum;
            }
        }
    }
    return dot;
}

template <typename Real> __device__ Real diagonal_of(const System<Real> &s, unsigned row) {
    unsigned low = s.starts[row], end = s.starts[row + 1];
    for (unsigned high = end; low < high;) {
        unsigned middle = (low + high) / 2;
        if (unsigned(s.columns[middle]) < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && unsigned(s.columns[low]) == row ? s.values[low] : 0;
}

/* Cuts the tiles, and sets d, x and q. Gives this thread's count of bad diagonal entries. */
template <typename Real> __device__ double begin(const System<Real> &s) {
    double bad = 0;
    if (first_element() == 0)
        s.tiles[0] = {0, 0};
    for (unsigned row = first_element(); row < s.rows; row += grid_threads()) {
        Tile next = {row + 1, unsigned(s.starts[row + 1])};
        unsigned last = next.row == s.rows ? s.tile_count : (next.row + next.entry) / TILE_WORK;
        for (unsigned number = (row + s.starts[row]) / TILE_WORK + 1; number <= last; number++)
            s.tiles[number] = next;
        Real d = s.d[row] = diagonal_of(s, row);
        bad += !(d > 0);
        s.x[row] = s.q[row] = 0;
    }
    return bad;
}

template <typename Real> __device__ double2 restart(const System<Real> &s) {
    double2 sums = {0, 0};
    for (unsigned i = first_element(); i < s.rows; i += grid_threads()) {
        Real r = s.b[i] - s.q[i], z = r / s.d[i];
        s.p[i] = s.z[i] = z;
        sums = {sums.x + double(r) * z, sums.y + double(r) * r};
    }
    return sums;
}

/* Calls `use(i, a[i], b[i], c[i])` for this thread's elements, with the loads issued ahead. */
template <typename Real, typename Use>
__device__ void sweep(unsigned rows, const Real *a, const Real *b, const Real *c, Use use) {
    for (unsigned first = first_element(); first < rows; first += UNROLL * grid_threads()) {
        Real loaded[UNROLL][3];
#pragma unroll
        for (unsigned k = 0, i = first; k < UNROLL; k++, i += grid_threads())
            if (i < rows)
                loaded[k][0] = a[i], loaded[k][1] = b[i], loaded[k][2] = c[i];
#pragma unroll
        for (unsigned k = 0, i = first; k < UNROLL; k++, i += grid_threads())
            if (i < rows)
                use(i, loaded[k][0], loaded[k][1], loaded[k][2]);
    }
}

template <typename Real>
__global__ void __launch_bounds__(BLOCK)
    start_kernel(System<Real> s, bool first, gb_cg_state state, gb_cg_state *result) {
    if (first) {
        state.bad_diagonals = sum_grid({begin(s), 0}, s.partial_sums, 0).x;
    } else {
        multiply(s, s.x);
        cooperative_groups::this_grid().sync();
    }
    double2 sums = sum_grid(restart(s), s.partial_sums, 1);
    state.rz = sums.x, state.rr = sums.y;
    if (first_element() == 0)
        *result = state;
}

template <typename Real>
__global__ void __launch_bounds__(BLOCK, BLOCKS_PER_MULTIPROCESSOR)
    steps_kernel(System<Real> s, gb_cg_state state, gb_cg_state *result) {
    while (gb_cg_goes_on(&state)) {
        state.curvature = sum_grid({multiply(s, s.p), 0}, s.partial_sums, 0).x;
        if (!(state.curvature > 0))
            break;
        Real alpha = Real(state.rz / state.curvature);
        double2 sums = {0, 0};
        sweep(s.rows, s.z, s.q, s.d, [&](unsigned i, Real z, Real q, Real d) {
            s.z[i] = z -= alpha * q / d;
            double r = d * z;
            sums = {sums.x + r * z, sums.y + r * r};
        });
        sums = sum_grid(sums, s.partial_sums, 1);
        Real beta = Real(sums.x / state.rz);
        sweep(s.rows, s.z, s.p, s.x, [&](unsigned i, Real z, Real p, Real x) {
            s.x[i] = x + alpha * p;
            s.p[i] = z + beta * p;
        });
        cooperative_groups::this_grid().sync();
        state.rz = sums.x, state.rr = sums.y;
        state.steps++;
    }
    if (first_element() == 0)
        *result = state;
}

template <typename Real> struct Solver {
    gb_cuda *cuda;
    System<Real> system;
    size_t steps_per_launch;
    gb_cg_state *result; /* pinned */
};

/* As many blocks as can be resident together, or as there are tiles. */
gb_status launch(const gb_cuda *cuda, const void *kernel, unsigned tiles, void **arguments) {
    int resident = 0;
    GB_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, BLOCK, 0));
    size_t most = gb_min(resident, BLOCKS_PER_MULTIPROCESSOR) * cuda->multiprocessors;
    GB_CUDA_TRY(cudaLaunchCooperativeKernel(kernel, unsigned(gb_min(most, tiles)), BLOCK, arguments,
                                            0, cuda->stream));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return GB_OK;
}

template <typename Real> gb_status run_stage(void *side, gb_cg_stage stage, gb_cg_state *state) {
    auto &solver = *static_cast<Solver<Real> *>(side);
    gb_cg_state part = *state;
    part.max_steps = gb_min(state->max_steps, state->steps + solver.steps_per_launch);
    bool first = stage == GB_CG_BEGIN;
    void *for_start[] = {&solver.system, &first, &part, &solver.result};
    void *for_steps[] = {&solver.system, &part, &solver.result};
    bool steps = stage == GB_CG_ITERATE;
    GB_TRY(launch(solver.cuda, steps ? (void *)steps_kernel<Real> : (void *)start_kernel<Real>,
                  solver.system.tile_count, steps ? for_steps : for_start));
    solver.result->max_steps = state->max_steps;
    *state = *solver.result;
    return GB_OK;
}

template <typename Real>
gb_status solve(gb_cuda *cuda, const gb_card_matrix &matrix, gb_location where, const void *b,
                void *x, gb_cg_run *run) {
    const gb_csr &csr = matrix.csr;
    size_t work = matrix.entries + csr.rows, tiles = gb_divide_up(work, TILE_WORK);
    size_t padded = gb_divide_up(csr.rows, BLOCK) * BLOCK;
    size_t blocks = size_t{BLOCKS_PER_MULTIPROCESSOR} * cuda->multiprocessors;
    void *card_x = x, *vectors, *tile_list, *partial_sums, *result;
    GB_TRY(gb_cuda_take_vectors(cuda, &csr, where, &b, &card_x));
    GB_TRY(gb_cuda_reserve(cuda, VECTORS, 4 * padded * sizeof(Real), &vectors));
    GB_TRY(gb_cuda_reserve(cuda, TILES, (tiles + 1) * sizeof(Tile), &tile_list));
    GB_TRY(gb_cuda_reserve(cuda, PARTIAL_SUMS, 2 * blocks * sizeof(double2), &partial_sums));
    GB_TRY(gb_cuda_reserve_pinned(cuda, sizeof(gb_cg_state), &result));
    Real *d = static_cast<Real *>(vectors);
    Solver<Real> solver = {cuda,
                           {unsigned(csr.rows), unsigned(tiles), csr.row_starts, csr.column_indices,
                            static_cast<const Real *>(csr.values), static_cast<const Real *>(b),
                            static_cast<Real *>(card_x), d, d + padded, d + 2 * padded,
                            d + 3 * padded, static_cast<Tile *>(tile_list),
                            static_cast<double2 *>(partial_sums)},
                           gb_min(gb_divide_up(WORK_PER_LAUNCH, work), MAX_STEPS_PER_LAUNCH),
                           static_cast<gb_cg_state *>(result)};
    gb_status status = gb_drive_cg(run_stage<Real>, &solver, run);
    if (status == GB_OK || status == GB_NOT_CONVERGED)
        GB_TRY(gb_cuda_return_vector(cuda, &csr, where, x, card_x));
    return status;
}

} // namespace

gb_status gb_cuda_cg(void *context, void *stored, gb_location where, const void *b, void *x,
                     gb_cg_run *run) {
    auto *cuda = static_cast<gb_cuda *>(context);
    const auto &matrix = *static_cast<const gb_card_matrix *>(stored);
    auto in_precision = matrix.csr.precision == GB_F64 ? solve<double> : solve<float>;
    GB_TRY(gb_cuda_begin(cuda));
    return gb_cuda_finish(cuda, in_precision(cuda, matrix, where, b, x, run));
}
