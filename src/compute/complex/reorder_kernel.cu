/* Planes to pairs and back, one complex value a thread. Neighbouring threads touch neighbouring
 * values in all three arrays, so every access is coalesced. */
#include "base/host.h"
#include "compute/complex/reorder.h"
#include "compute/cuda/context.h"

namespace {

constexpr unsigned BLOCK = 256;

template <typename Real> __global__ void reorder_kernel(gb_reordering job) {
    size_t at = size_t{blockIdx.x} * BLOCK + threadIdx.x;
    if (at >= job.count)
        return;
    Real *real = static_cast<Real *>(job.real), *imaginary = static_cast<Real *>(job.imaginary);
    Real *pair = static_cast<Real *>(job.pairs) + 2 * at;
    if (job.to_pairs) {
        pair[0] = real[at];
        pair[1] = imaginary ? imaginary[at] : Real(0);
        return;
    }
    real[at] = Real(job.factor) * pair[0];
    if (imaginary)
        imaginary[at] = Real(job.factor) * pair[1];
}

gb_status launch(cudaStream_t stream, const gb_reordering &job) {
    size_t blocks = gb_divide_up(job.count, BLOCK);
    if (blocks > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "%zu elements are too many for one launch", job.count);
    auto kernel = job.precision == GB_F64 ? reorder_kernel<double> : reorder_kernel<float>;
    kernel<<<unsigned(blocks), BLOCK, 0, stream>>>(job);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

} // namespace

gb_status gb_cuda_reorder(void *context, gb_location where, const gb_reordering *job) {
    gb_cuda *cuda = static_cast<gb_cuda *>(context);
    if (where == GB_HOST) {
        gb_reorder_on_host(job, cuda->threads);
        return GB_OK;
    }
    GB_TRY(gb_cuda_begin(cuda));
    return gb_cuda_finish(cuda, launch(cuda->stream, *job));
}
