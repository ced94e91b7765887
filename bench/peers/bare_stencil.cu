// The stencil example's own functions in a plain loop, without the harness. stencil.py builds it.
// Usage: bare_stencil N THREADS. Prints each implementation's median seconds.
#include "../examples/stencil.cu"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <sys/mman.h>
#include <vector>

enum { HUGE_PAGE = 2 << 20, PAGE = 4096 };
static const double WARM_UP_SECONDS = 0.05, SECONDS = 0.3;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "bare_stencil: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

static void time_calls(const char *name, gb_function *run, const gb_call *call) {
    std::vector<double> seconds;
    for (double first = now(), start; (start = now()) < first + SECONDS || seconds.empty();) {
        require(run(call) == GB_OK, name);
        require(!call->stream || cudaStreamSynchronize(call->stream) == cudaSuccess, name);
        if (start > first + WARM_UP_SECONDS)
            seconds.push_back(now() - start);
    }
    std::sort(seconds.begin(), seconds.end());
    printf("%s %.9f\n", name, seconds[seconds.size() / 2]);
}

int main(int argc, char **argv) {
    require(argc == 3, "reading N and THREADS");
    size_t n = strtoull(argv[1], NULL, 10), bytes = n * n * sizeof(float);
    omp_set_num_threads(atoi(argv[2]));
    void *host[2], *card[2];
    for (void *&array : host) {
        require(posix_memalign(&array, HUGE_PAGE, bytes + PAGE) == 0, "allocating");
        (void)madvise(array, bytes, MADV_HUGEPAGE); // a hint
        for (size_t i = 0; i < n * n; i++)
            ((float *)array)[i] = (float)drand48() * 2 - 1;
    }
    host[OUT] = (char *)host[OUT] + PAGE; // as the harness has it; else the two share cache sets
    gb_call call = {};
    call.size = &n;
    call.arrays = host;
    time_calls("loop", on_cpu, &call);
    if (cudaStreamCreateWithFlags(&call.stream, cudaStreamNonBlocking) != cudaSuccess)
        return EXIT_SUCCESS; // no card
    for (void *&array : card)
        require(cudaMalloc(&array, bytes) == cudaSuccess &&
                    cudaMemcpy(array, host[IN], bytes, cudaMemcpyHostToDevice) == cudaSuccess,
                "uploading");
    call.arrays = card;
    time_calls("naive", launch<naive, 1>, &call);
    time_calls("tiled", launch<tiled, ROWS>, &call);
}
