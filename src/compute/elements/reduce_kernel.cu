/* Reductions along any dimension. A worker is a thread where neighbouring results lie side by side
 * in memory, and otherwise a block, whose threads CUB combines: either way the loads coalesce. When
 * the results are too few to fill the card, each is split into parts, which a second pass joins.
 * Nothing is atomic, so a sum is the same every time. */
#include "base/host.h"
#include "compute/cuda/context.h"
#include "compute/elements/reduce_element.h"

#include <cub/block/block_reduce.cuh>

namespace {

constexpr unsigned BLOCK = 256, WARP = 32;
constexpr size_t THREADS_PER_MULTIPROCESSOR = 4096, LEAST_TERMS_PER_THREAD = 8;

struct Pass {
    const partial *terms; /* NULL for the job's own input */
    size_t length, parts;
    partial *results; /* inner x parts x outer; NULL for the job's own output */
};

template <unsigned LANES>
__global__ void __launch_bounds__(BLOCK) reduce_kernel(const gb_reduction job, const Pass pass) {
    size_t thread = size_t{blockIdx.x} * BLOCK + threadIdx.x;
    size_t worker = thread / LANES, lane = thread % LANES;
    size_t part = worker / job.inner % pass.parts, outer = worker / job.inner / pass.parts;
    if (outer >= job.outer)
        return;
    size_t first = worker % job.inner + job.inner * pass.length * outer;
    partial total = {};
    for (size_t k = part * LANES + lane; k < pass.length; k += pass.parts * LANES) {
        size_t at = first + job.inner * k;
        total = combine(&job, total, pass.terms ? pass.terms[at] : load_term(&job, at, k + 1));
    }
    if constexpr (LANES > 1) {
        using Block = cub::BlockReduce<partial, LANES>;
        __shared__ typename Block::TempStorage shared;
        total =
            Block(shared).Reduce(total, [&](partial a, partial b) { return combine(&job, a, b); });
    }
    if (lane == 0 && pass.results)
        pass.results[worker] = total;
    else if (lane == 0)
        store_total(&job, worker, total);
}

gb_status launch(gb_cuda *cuda, const gb_reduction &job, const Pass &pass, unsigned lanes) {
    size_t blocks = gb_divide_up(job.inner * pass.parts * job.outer * lanes, BLOCK);
    auto kernel = lanes == 1 ? reduce_kernel<1> : reduce_kernel<BLOCK>;
    kernel<<<unsigned(blocks), BLOCK, 0, cuda->stream>>>(job, pass);
    GB_CUDA_TRY(cudaGetLastError());
    return GB_OK;
}

gb_status reduce(gb_cuda *cuda, const gb_reduction &job) {
    unsigned lanes = job.inner < WARP && job.length >= BLOCK ? BLOCK : 1;
    size_t results = job.inner * job.outer;
    size_t parts = gb_min(THREADS_PER_MULTIPROCESSOR * cuda->multiprocessors / (results * lanes),
                          job.length / (lanes * LEAST_TERMS_PER_THREAD));
    if (parts <= 1)
        return launch(cuda, job, {nullptr, job.length, 1, nullptr}, lanes);
    void *memory = nullptr;
    GB_TRY(gb_cuda_reserve(cuda, 0, results * parts * sizeof(partial), &memory));
    auto *partials = static_cast<partial *>(memory);
    GB_TRY(launch(cuda, job, {nullptr, job.length, parts, partials}, lanes));
    return launch(cuda, job, {partials, parts, 1, nullptr}, parts > WARP ? BLOCK : 1);
}

} // namespace

gb_status gb_cuda_reduce(void *context, const gb_reduction *job) {
    auto *cuda = static_cast<gb_cuda *>(context);
    GB_TRY(gb_cuda_begin(cuda));
    return gb_cuda_finish(cuda, reduce(cuda, *job));
}
