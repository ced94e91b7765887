#include "results/timing_names.h"

#include <string.h>

const known_timing known_timings[KNOWN_TIMINGS] = {
    {TIMING_CPU, false, "CPU",
     "host arrays to host arrays, at the best thread count tried, with plans made beforehand"},
    {TIMING_CPU_SERIAL, false, "CPU, one thread", "the CPU on one thread"},
    {TIMING_GPU, true, "GPU, end to end",
     "ordinary host arrays to the same, transfers included, with buffers and plans kept"},
    {TIMING_GPU_PLAIN, true, "GPU, set up in each call",
     "allocate, plan, upload, compute, download and free in every call, as the paper did"},
    {TIMING_GPU_PINNED, true, "GPU, pinned memory", "from and to pinned host arrays"},
    {TIMING_GPU_RESIDENT, true, "GPU, data on the card",
     "the data is already on the card, and stays there"},
    {TIMING_GPU_FIRST, true, "GPU, first call",
     "the first call in a new process, against the CPU's first call"}};

const char *const timing_names[] = {
    TIMING_CPU,        TIMING_CPU_SERIAL,   TIMING_GPU,       TIMING_GPU_PLAIN,
    TIMING_GPU_PINNED, TIMING_GPU_RESIDENT, TIMING_GPU_FIRST, NULL};

bool timing_is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

size_t timing_rank(const char *name) {
    size_t rank = 0;
    while (rank < KNOWN_TIMINGS && !timing_is(name, known_timings[rank].name))
        rank++;
    return rank;
}

const char *timing_label(const char *name) {
    size_t rank = timing_rank(name);
    return rank < KNOWN_TIMINGS ? known_timings[rank].label : name;
}

unsigned timing_bit(const char *name) {
    size_t rank = timing_rank(name);
    return rank < KNOWN_TIMINGS ? 1U << rank : 0;
}

unsigned gpu_timing_bits(void) {
    unsigned bits = 0;
    for (size_t rank = 0; rank < KNOWN_TIMINGS; rank++)
        bits |= (unsigned)known_timings[rank].on_gpu << rank;
    return bits;
}

bool timing_uses_gpu(const char *name) {
    size_t rank = timing_rank(name);
    return rank < KNOWN_TIMINGS ? known_timings[rank].on_gpu
                                : strncmp(name, TIMING_GPU, strlen(TIMING_GPU)) == 0;
}
