/* Deflation: a kernel matrix has a few huge eigenvalues, and they keep the descent's steps short.
 *
 * With K close to UU' + rest * I, the descent projects in the metric of that matrix instead of the
 * plain one. The proposal keeps its form, a clamp of each row by itself, but each row's level gets
 * a correction (Uz)_i. The multipliers z solve rest * z = U'(move - momentum), which is piecewise
 * linear, so Newton's method takes a trial or two. Its Hessian, rest * I + U'U over the rows inside
 * their bounds, changes slowly, and is inverted only now and then (basis.cu). The level itself is
 * multiplier 0, for U's column of ones and with nothing on the diagonal. */
#ifndef GB_SVM_CUDA_DEFLATION_CUH
#define GB_SVM_CUDA_DEFLATION_CUH

#include "compute/svm/cuda/reduction.cuh"

/* One member's part, on rows `first` to `end`. Thread i takes rows first + i, first + i + BLOCK and
 * so on, and the first GB_SVM_RANK threads each keep one multiplier. */
struct Deflation {
    const gb_svm_descent &job;
    unsigned first, end;

    struct Residual {
        double decrement; /* its product with the Newton step */
        double squares;   /* without the level's */
    };

    __device__ void load(bool resumes) const {
        if (threadIdx.x < GB_SVM_RANK)
            shared().multipliers[threadIdx.x] =
                resumes ? job.deflation.multipliers[threadIdx.x] : 0;
    }

    __device__ void save() const {
        if (threadIdx.x < GB_SVM_RANK)
            job.deflation.multipliers[threadIdx.x] = shared().multipliers[threadIdx.x];
    }

    /* This thread's part of rest * |z|^2 / 2. */
    __device__ double penalty() const {
        bool counts = blockIdx.x == 0 && threadIdx.x < GB_SVM_RANK;
        double multiplier = counts ? shared().multipliers[threadIdx.x] : 0;
        return job.rest * multiplier * multiplier / 2;
    }

    /* The Newton step for the residual U'w - rest * z, with w in the room for the moves. */
    __device__ Residual find_step(GridReduction &reduction, double level_extra) const {
        double total =
            reduction.sum_vectors(gather(job.deflation.basis, job.room.move, first, end));
        if (threadIdx.x < GB_SVM_RANK)
            shared().residual[threadIdx.x] =
                float(threadIdx.x == 0 ? total + level_extra
                                       : total - job.rest * shared().multipliers[threadIdx.x]);
        return solve(job.deflation.inverse);
    }

    /* Takes a fraction of that step. Gives the change of the level. */
    __device__ double shift(double fraction, double *corrections) const {
        if (threadIdx.x > 0 && threadIdx.x < GB_SVM_RANK)
            shared().multipliers[threadIdx.x] += fraction * shared().step[threadIdx.x];
        scatter(job.deflation.basis, fraction, corrections, first, end);
        return fraction * shared().step[0];
    }

  private:
    static constexpr int BLOCK = GridReduction::BLOCK;
    static_assert(GB_SVM_RANK == GridReduction::VECTOR && GB_SVM_RANK == 4 * WARP);

    struct Shared {
        alignas(float4) float step[GB_SVM_RANK];
        float residual[GB_SVM_RANK], halves[2][GB_SVM_RANK];
        double multipliers[GB_SVM_RANK];
    };

    static __device__ Shared &shared() {
        __shared__ Shared memory;
        return memory;
    }

    static __device__ float4 own_four(const float *basis, unsigned row, unsigned end) {
        const float *start = basis + size_t{min(row, end - 1)} * GB_SVM_RANK;
        return __ldg(reinterpret_cast<const float4 *>(start) + lane_index());
    }

    /* These three are calls, so that the descent's many kernels share their code. */
    static __device__ __noinline__ float4 gather(const float *basis, const float *weights,
                                                 unsigned first, unsigned end) {
        float4 sum = {0, 0, 0, 0};
        for (unsigned top = first + warp_index() * WARP; top < end; top += BLOCK) {
            float own = top + lane_index() < end ? weights[top + lane_index()] : 0;
            float4 rows[WARP];
#pragma unroll
            for (int i = 0; i < WARP; i++)
                rows[i] = own_four(basis, top + i, end);
#pragma unroll
            for (int i = 0; i < WARP; i++) {
                float weight = __shfl_sync(ALL_LANES, own, i);
                sum.x += weight * rows[i].x, sum.y += weight * rows[i].y;
                sum.z += weight * rows[i].z, sum.w += weight * rows[i].w;
            }
        }
        return sum;
    }

    static __device__ __noinline__ void scatter(const float *basis, double fraction,
                                                double *corrections, unsigned first, unsigned end) {
        float4 step = reinterpret_cast<const float4 *>(shared().step)[lane_index()];
        step.x = lane_index() == 0 ? 0 : step.x;
        for (unsigned top = first + warp_index() * WARP; top < end; top += BLOCK) {
            float dots[WARP];
#pragma unroll
            for (int i = 0; i < WARP; i++) {
                float4 row = own_four(basis, top + i, end);
                dots[i] = row.x * step.x + row.y * step.y + row.z * step.z + row.w * step.w;
            }
            fold<32>(dots, 16), fold<16>(dots, 8), fold<8>(dots, 4);
            fold<4>(dots, 2), fold<2>(dots, 1);
            if (top + lane_index() < end)
                corrections[top + lane_index() - first] += fraction * dots[0];
        }
    }

    static __device__ __noinline__ Residual solve(const float *inverse) {
        Shared &memory = shared();
        constexpr int HALF = GB_SVM_RANK / 2;
        int element = threadIdx.x % GB_SVM_RANK, half = threadIdx.x / GB_SVM_RANK;
        float entries[HALF], sum = 0;
#pragma unroll
        for (int i = 0; i < HALF; i++)
            entries[i] = __ldg(inverse + (half * HALF + i) * GB_SVM_RANK + element);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < HALF; i++)
            sum += entries[i] * memory.residual[half * HALF + i];
        memory.halves[half][element] = sum;
        __syncthreads();
        if (half == 0)
            memory.step[element] = sum + memory.halves[1][element];
        __syncthreads();
        double decrement = 0, squares = 0;
        for (int i = lane_index(); i < GB_SVM_RANK; i += WARP) {
            double residual = memory.residual[i];
            decrement += residual * memory.step[i];
            squares += i > 0 ? residual * residual : 0;
        }
        return {sum_lanes<WARP>(decrement), sum_lanes<WARP>(squares)};
    }
};

#endif
