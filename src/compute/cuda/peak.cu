/* Work that only one of the card's limits holds back: multiply-adds that never leave the registers,
 * and reads that are never used. The operands hardly change, which draws little power, so the
 * clock stays higher than under a real kernel. Every burst is sized by the multiprocessors, so that
 * all of them finish together. */
#include "base/host.h"
#include "compute/cuda/blas.h"
#include "compute/cuda/peak.h"

namespace {

constexpr int BLOCK = 256, BLOCKS_PER_MULTIPROCESSOR = 4;
constexpr int CHAINS = 8;             /* independent sums a thread, which hide the latency */
constexpr int FLOAT_ROUNDS = 1 << 16; /* 2 ms at 128 lanes a multiprocessor and 2 GHz */
constexpr int UNROLLED = 64;          /* rounds for each loop instruction */

constexpr int LOADS = 4; /* in flight for each thread */
constexpr size_t READ_BY_BLOCK = sizeof(uint4) * LOADS * BLOCK;

gb_status free_zeros(void *state) {
    GB_CUDA_TRY(cudaFree(static_cast<gb_cuda_buffer *>(state)->memory));
    return GB_OK;
}

const gb_kept_kind kept_zeros = {sizeof(gb_cuda_buffer), free_zeros, false};

gb_status need_zeros(gb_cuda *cuda, size_t bytes, void **memory) {
    auto *zeros = static_cast<gb_cuda_buffer *>(gb_kept_state(&cuda->kept, &kept_zeros));
    if (!zeros)
        return GB_NO_MEMORY;
    if (zeros->bytes < bytes) {
        GB_TRY(free_zeros(zeros));
        *zeros = {};
        GB_TRY(gb_cuda_allocate(cuda, bytes, &zeros->memory));
        GB_CUDA_TRY(cudaMemsetAsync(zeros->memory, 0, bytes, cuda->stream));
        zeros->bytes = bytes;
    }
    *memory = zeros->memory;
    return GB_OK;
}

/* This kernel and the next store only under a condition that never holds, which keeps the compiler
 * from dropping their work. */
__global__ void read_zeros(const uint4 *zeros, unsigned *never) {
    unsigned bits = 0;
    for (int load = 0; load < LOADS; load++) {
        uint4 value = zeros[(size_t{blockIdx.x} * LOADS + load) * BLOCK + threadIdx.x];
        bits |= value.x | value.y | value.z | value.w;
    }
    if (bits)
        *never = bits;
}

gb_status read(gb_cuda *cuda, void *zeros, size_t bytes, unsigned passes) {
    read_zeros<<<dim3(unsigned(bytes / READ_BY_BLOCK), passes), BLOCK, 0, cuda->stream>>>(
        static_cast<uint4 *>(zeros), static_cast<unsigned *>(zeros));
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

template <typename Real> __global__ void multiply_add(int rounds, Real factor, Real *never) {
    Real sums[CHAINS], total = 0;
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = Real(chain);
    for (int round = 0; round < rounds; round += UNROLLED)
#pragma unroll
        for (int step = 0; step < UNROLLED * CHAINS; step++)
            sums[step % CHAINS] = sums[step % CHAINS] * factor + Real(1);
    for (int chain = 0; chain < CHAINS; chain++)
        total += sums[chain];
    if (total < 0)
        *never = total;
}

template <typename Real> gb_status use_lanes(gb_cuda *cuda, int rounds, double *operations) {
    int blocks = BLOCKS_PER_MULTIPROCESSOR * cuda->multiprocessors;
    multiply_add<Real><<<blocks, BLOCK, 0, cuda->stream>>>(rounds, 0, nullptr);
    GB_CUDA_TRY(cudaGetLastError());
    *operations = 2.0 * CHAINS * rounds * BLOCK * blocks;
    return GB_OK;
}

/* Each generation reaches its tensor cores' full rate through other instructions, which cuBLAS
 * knows. So this is a deep product of zeros, with a whole number of tiles for each multiprocessor.
 */
gb_status use_tensor_cores(gb_cuda *cuda, cudaDataType factors, size_t element,
                           cublasComputeType_t arithmetic, int depth, double *operations) {
    constexpr int TILE = 128, COLUMNS = 1024;
    int rows = TILE * cuda->multiprocessors;
    bool is_double = factors == CUDA_R_64F;
    size_t factor_bytes = size_t(gb_max(rows, COLUMNS)) * depth * element;
    void *zeros = nullptr, *product = nullptr;
    GB_TRY(need_zeros(cuda, factor_bytes, &zeros));
    GB_TRY(gb_cuda_reserve(cuda, 0, sizeof(double) * rows * COLUMNS, &product));
    cublasHandle_t blas = nullptr;
    GB_TRY(gb_cuda_blas(cuda, &blas));
    GB_TRY(gb_check_blas(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH), "cublasSetMathMode"));
    const double one = 1, zero = 0; /* the bits of zero serve a float too */
    const float float_one = 1;
    *operations = 2.0 * rows * COLUMNS * depth;
    return gb_check_blas(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, rows, COLUMNS, depth,
                                      is_double ? static_cast<const void *>(&one) : &float_one,
                                      zeros, factors, depth, zeros, factors, depth, &zero, product,
                                      is_double ? CUDA_R_64F : CUDA_R_32F, rows, arithmetic,
                                      CUBLAS_GEMM_DEFAULT),
                         "cublasGemmEx");
}

gb_status compute(gb_cuda *cuda, gb_precision precision, double *operations) {
    constexpr int DOUBLE_DEPTH = 8192, TF32_DEPTH = 16384, HALF_DEPTH = 32768;
    bool has_tensor_cores = cuda->architecture >= 80; /* for these precisions */
    if (precision == GB_TF32 && has_tensor_cores)
        return use_tensor_cores(cuda, CUDA_R_32F, sizeof(float), CUBLAS_COMPUTE_32F_FAST_TF32,
                                TF32_DEPTH, operations);
    if (precision == GB_SPLIT32 && gb_cuda_splitting_pays(cuda)) {
        GB_TRY(use_tensor_cores(cuda, CUDA_R_16F, sizeof(uint16_t), CUBLAS_COMPUTE_32F, HALF_DEPTH,
                                operations));
        *operations /= 3; /* products of halves for one of floats */
        return GB_OK;
    }
    if (precision != GB_F64)
        return use_lanes<float>(cuda, FLOAT_ROUNDS, operations);
    int slowdown = 0;
    GB_CUDA_TRY(cudaDeviceGetAttribute(&slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                       cuda->index));
    /* Where doubles are slow, they are as slow on the tensor cores. */
    if (has_tensor_cores && slowdown <= 2)
        return use_tensor_cores(cuda, CUDA_R_64F, sizeof(double), CUBLAS_COMPUTE_64F, DOUBLE_DEPTH,
                                operations);
    return use_lanes<double>(cuda, FLOAT_ROUNDS / slowdown / UNROLLED * UNROLLED, operations);
}

gb_status move_bytes(gb_cuda *cuda, double *bytes) {
    constexpr int PASSES = 8;
    size_t size =
        gb_max(size_t{16} * cuda->cache_bytes, size_t{256} << 20) / READ_BY_BLOCK * READ_BY_BLOCK;
    void *zeros = nullptr;
    GB_TRY(need_zeros(cuda, size, &zeros));
    *bytes = double(size) * PASSES;
    return read(cuda, zeros, size, PASSES);
}

/* Reading the lines back leaves them clean, so the next kernel does not pay for writing them out.
 */
gb_status evict(gb_cuda *cuda) {
    size_t bytes = gb_divide_up(size_t{2} * cuda->cache_bytes, READ_BY_BLOCK) * READ_BY_BLOCK;
    void *zeros = nullptr;
    GB_TRY(need_zeros(cuda, bytes, &zeros));
    GB_CUDA_TRY(cudaMemsetAsync(zeros, 0, bytes, cuda->stream));
    return read(cuda, zeros, bytes, 1);
}

} // namespace

gb_status gb_cuda_evict_caches(void *context) {
    gb_cuda *cuda = static_cast<gb_cuda *>(context);
    GB_TRY(gb_cuda_begin(cuda));
    return gb_cuda_finish(cuda, evict(cuda));
}

gb_status gb_cuda_exercise(void *context, gb_resource resource, gb_precision precision,
                           double *amount) {
    gb_cuda *cuda = static_cast<gb_cuda *>(context);
    GB_TRY(gb_cuda_begin(cuda));
    return gb_cuda_finish(cuda, resource == GB_MEMORY ? move_bytes(cuda, amount)
                                                      : compute(cuda, precision, amount));
}
