/* c = factor * a + b, the classic first kernel. It does one addition for every 12 bytes moved, so
 * all that counts is wide, coalesced access: each thread takes 16 bytes, next to its neighbour's.
 */
#include "base/host.h"
#include "compute/add/add_kernel.h"

namespace {

constexpr unsigned BLOCK = 256;

template <typename Real, int WIDTH> struct alignas(WIDTH * sizeof(Real)) Pack {
    Real lanes[WIDTH];
};

template <typename Real, int WIDTH>
__device__ void add_pack(size_t at, Real factor, const Real *a, const Real *b, Real *c) {
    using Values = Pack<Real, WIDTH>;
    Values sum = *reinterpret_cast<const Values *>(a + at);
    if (b) {
        Values addend = *reinterpret_cast<const Values *>(b + at);
        for (int lane = 0; lane < WIDTH; lane++)
            sum.lanes[lane] = factor * sum.lanes[lane] + addend.lanes[lane];
    } else {
        for (int lane = 0; lane < WIDTH; lane++)
            sum.lanes[lane] *= factor;
    }
    *reinterpret_cast<Values *>(c + at) = sum;
}

template <typename Real, int WIDTH>
__global__ void add_kernel(size_t count, Real factor, const Real *a, const Real *b, Real *c) {
    size_t at = (size_t{blockIdx.x} * BLOCK + threadIdx.x) * WIDTH;
    if (at + WIDTH <= count)
        add_pack<Real, WIDTH>(at, factor, a, b, c);
    else
        for (; at < count; at++)
            add_pack<Real, 1>(at, factor, a, b, c);
}

template <typename Real>
gb_status launch(cudaStream_t stream, size_t count, double factor, const void *a, const void *b,
                 void *c) {
    constexpr int WIDE = 16 / sizeof(Real);
    bool aligned = (uintptr_t(a) | uintptr_t(b) | uintptr_t(c)) % 16 == 0;
    auto kernel = aligned ? add_kernel<Real, WIDE> : add_kernel<Real, 1>;
    size_t blocks = gb_divide_up(count, BLOCK * (aligned ? WIDE : 1));
    if (blocks > INT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "%zu elements are too many for one launch", count);
    kernel<<<unsigned(blocks), BLOCK, 0, stream>>>(
        count, Real(factor), static_cast<const Real *>(a), static_cast<const Real *>(b),
        static_cast<Real *>(c));
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

} // namespace

gb_status gb_cuda_launch_add(gb_cuda *cuda, gb_precision precision, size_t count, double factor,
                             const void *a, const void *b, void *c) {
    return (precision == GB_F64 ? launch<double> : launch<float>)(cuda->stream, count, factor, a, b,
                                                                  c);
}
