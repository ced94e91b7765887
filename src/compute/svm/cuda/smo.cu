/* Sequential minimal optimisation in double, by one block, on a working set whose kernel matrix
 * sits in L2. Each step moves the pair that second-order selection picks (Fan, Chen and Lin, 2005).
 *
 * Steps are serial, so latency is all that counts. The best row is found by a maximum over 32-bit
 * keys, a float whose last bits are the row's number: one instruction in a warp, and one barrier
 * in the block. Keys hold distances from the last step's slope, which shrink with the gap. */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int BLOCK = 256, WARPS = BLOCK / WARP, SHARE = GB_SVM_SMO_ROWS / BLOCK;
constexpr unsigned ROW_BITS = GB_SVM_SMO_ROWS - 1, SIGN = 0x80000000u;
constexpr double LEAST_CURVATURE = 1e-12; /* equal rows have none */

struct State {
    double beta[GB_SVM_SMO_ROWS], slope[GB_SVM_SMO_ROWS];
    double lower[GB_SVM_SMO_ROWS], upper[GB_SVM_SMO_ROWS];
    unsigned risers[WARPS], fallers[WARPS];
};

/* Never 0, which stands for no row. */
__device__ unsigned key_of(float value, int row) {
    unsigned bits = __float_as_uint(value);
    return ((bits & SIGN ? ~bits : bits | SIGN) & ~ROW_BITS) | row;
}

__device__ void post(unsigned *board, unsigned key) {
    key = warp_max(key);
    if (lane_index() == 0)
        board[threadIdx.x / WARP] = key;
}

__device__ unsigned best_posted(const unsigned *board) {
    unsigned best = 0;
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++)
        best = max(best, board[warp]);
    return best;
}

/* One thread's rows. Those past the end can move neither way. */
struct Share {
    double slope[SHARE];
    bool can_rise[SHARE], can_fall[SHARE];

    static __device__ int row(int i) {
        return i * BLOCK + threadIdx.x;
    }

    __device__ void set_beta(State &state, int i, double beta) {
        state.beta[row(i)] = beta;
        can_rise[i] = beta < state.upper[row(i)];
        can_fall[i] = beta > state.lower[row(i)];
    }

    __device__ Share(State &state, const gb_svm_variables &variables, int count) {
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            bool present = row(i) < count;
            state.slope[row(i)] = slope[i] = present ? variables.slope[row(i)] : 0;
            state.lower[row(i)] = present ? variables.lower[row(i)] : 0;
            state.upper[row(i)] = present ? variables.upper[row(i)] : 0;
            set_beta(state, i, present ? variables.beta[row(i)] : 0);
        }
    }

    __device__ unsigned best_riser(double origin, double per_goal) const {
        unsigned best = 0;
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            if (can_rise[i])
                best = max(best, key_of(float((slope[i] - origin) * per_goal), row(i)));
        return best;
    }

    /* The row whose fall gains most. Sets `violated` if any lies a whole goal below `top`. */
    __device__ unsigned best_faller(double top, double per_goal, const double (&kernel)[SHARE],
                                    bool &violated) const {
        unsigned best = 0;
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            float drop = float((top - slope[i]) * per_goal);
            float curvature = fmaxf(float(1 - kernel[i]), float(LEAST_CURVATURE));
            if (can_fall[i] && drop > 0) {
                best = max(best, key_of(drop * rsqrtf(curvature), row(i)));
                violated |= drop >= 1;
            }
        }
        return best;
    }
};

__device__ void load_row(const double *matrix, int pitch, int row, double (&kernel)[SHARE]) {
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        kernel[i] = Share::row(i) < pitch ? __ldg(matrix + row * pitch + Share::row(i)) : 0;
}

__global__ void __launch_bounds__(BLOCK)
    smo_kernel(gb_svm_subproblem problem, const double *matrix, int pitch) {
    __shared__ State state;
    int count = int(problem.rows.count);
    Share own(state, problem.variables, count);
    double top = problem.variables.slope[0], per_goal = 1 / problem.goal;
    uint32_t steps = 0;
    for (; steps < problem.step_limit; steps++) {
        post(state.risers, own.best_riser(top, per_goal));
        __syncthreads();
        unsigned riser_key = best_posted(state.risers);
        if (riser_key == 0)
            break;
        int riser = riser_key & ROW_BITS;
        double riser_kernel[SHARE], faller_kernel[SHARE];
        load_row(matrix, pitch, riser, riser_kernel);
        double origin = top;
        top = state.slope[riser];

        bool violated = false;
        post(state.fallers, own.best_faller(top, per_goal, riser_kernel, violated));
        if (!__syncthreads_or(violated)) {
            if (fabs(top - origin) * per_goal > 64)
                continue; /* the keys were too coarse to be sure of the top */
            break;
        }
        int faller = best_posted(state.fallers) & ROW_BITS;
        load_row(matrix, pitch, faller, faller_kernel);
        double coupling = __ldg(matrix + riser * pitch + faller);
        double rising = state.beta[riser], ceiling = state.upper[riser];
        double falling = state.beta[faller], floor = state.lower[faller];
        double drop = top - state.slope[faller];
        __syncthreads();

        double move = fmin(drop / fmax(2 - 2 * coupling, LEAST_CURVATURE),
                           fmin(ceiling - rising, falling - floor));
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            own.slope[i] -= move * (riser_kernel[i] - faller_kernel[i]);
            state.slope[Share::row(i)] = own.slope[i];
            if (Share::row(i) == riser)
                own.set_beta(state, i,
                             move == ceiling - rising ? ceiling : fmin(rising + move, ceiling));
            if (Share::row(i) == faller)
                own.set_beta(state, i,
                             move == falling - floor ? floor : fmax(falling - move, floor));
        }
    }
    for (int row = threadIdx.x; row < count; row += BLOCK)
        problem.variables.beta[row] = state.beta[row];
    if (threadIdx.x == 0)
        *problem.progress = {{}, steps, steps < problem.step_limit};
}

} // namespace

gb_status gb_svm_launch_smo(gb_cuda *cuda, const gb_svm_subproblem *subproblem,
                            const double *matrix) {
    int pitch = int(gb_svm_padded(subproblem->rows.count));
    smo_kernel<<<1, BLOCK, 0, cuda->stream>>>(*subproblem, matrix, pitch);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}
