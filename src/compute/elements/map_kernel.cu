/* One kernel for every element-wise operation and strided copy. The operation and the classes are
 * chosen inside it: all threads branch alike, and memory is slower than the branches. Only real and
 * complex are compiled apart, since complex functions need many more registers. */
#include "base/host.h"
#include "compute/cuda/context.h"
#include "compute/elements/map_element.h"

namespace {

constexpr unsigned BLOCK = 256;
/* Few enough that each block can raise the flag in the host's memory itself. */
constexpr size_t BLOCKS_PER_MULTIPROCESSOR = 32;

template <bool COMPLEX>
__global__ void __launch_bounds__(BLOCK) map_kernel(const gb_mapping job, size_t count, int *flag) {
    bool flagged = false;
    for (size_t index = size_t{blockIdx.x} * BLOCK + threadIdx.x; index < count;
         index += size_t{gridDim.x} * BLOCK)
        flagged |= map_element(&job, COMPLEX, index);
    if (__syncthreads_or(flagged) && threadIdx.x == 0)
        *flag = 1;
}

gb_status launch(gb_cuda *cuda, const gb_mapping *job, size_t count, int **flag) {
    GB_TRY(gb_cuda_reserve_pinned(cuda, sizeof **flag, reinterpret_cast<void **>(flag)));
    **flag = 0;
    size_t blocks =
        gb_min(gb_divide_up(count, BLOCK), BLOCKS_PER_MULTIPROCESSOR * cuda->multiprocessors);
    auto kernel = maps_complex(job) ? map_kernel<true> : map_kernel<false>;
    kernel<<<unsigned(blocks), BLOCK, 0, cuda->stream>>>(*job, count, *flag);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

} // namespace

gb_status gb_cuda_map(void *context, const gb_mapping *job, size_t count, bool *flagged) {
    auto *cuda = static_cast<gb_cuda *>(context);
    int *flag = nullptr;
    GB_TRY(gb_cuda_begin(cuda));
    GB_TRY(gb_cuda_finish(cuda, launch(cuda, job, count, &flag)));
    *flagged = *flag != 0;
    return GB_OK;
}
