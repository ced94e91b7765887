/* Work that only one of the CPU's limits holds back: multiply-adds that never leave the registers,
 * and sweeps through more memory than the caches hold. */
#include "compute/cpu/peak.h"

#include "base/host.h"
#include "base/status.h"
#include "base/threads.h"
#include "compute/cpu/caches.h"
#include "compute/cpu/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Threads take a burst in pieces, so that slow cores do less of it than fast ones. */
enum { PIECES_PER_THREAD = 64, ROUNDS = 16384, PIECE_BYTES = 1 << 20 };

/* The swept memory is this many evictions long: caches keep a part of a loop that nearly fits. */
enum { AREA_FACTOR = 2 };

/* Defines a function that does one piece, and gives its operations. Independent sums hide the
 * latency; there are as many as the registers hold. */
#define DEFINE_PIECE(name, attributes, real, vector_bytes, chains)                                 \
    attributes static size_t name(void) {                                                          \
        typedef real vector __attribute__((vector_size(vector_bytes)));                            \
        volatile real unknown = 0;                                                                 \
        vector factor = unknown - (vector){0}, sums[chains];                                       \
        _Pragma("GCC unroll 32") for (int i = 0; i < (chains); i++) sums[i] = factor + (real)i;    \
        for (int round = 0; round < ROUNDS; round++)                                               \
            _Pragma("GCC unroll 32") for (int i = 0; i < (chains); i++) sums[i] +=                 \
                sums[i] * factor;                                                                  \
        volatile vector result;                                                                    \
        _Pragma("GCC unroll 32") for (int i = 0; i < (chains); i++) result = sums[i];              \
        (void)result;                                                                              \
        return 2 * sizeof(vector) / sizeof(real) * (chains)*ROUNDS;                                \
    }

#ifdef __x86_64__
DEFINE_PIECE(base_floats, , float, 16, 14)
DEFINE_PIECE(base_doubles, , double, 16, 14)
DEFINE_PIECE(avx_floats, __attribute__((target("avx"))), float, 32, 14)
DEFINE_PIECE(avx_doubles, __attribute__((target("avx"))), double, 32, 14)
DEFINE_PIECE(avx2_floats, __attribute__((target("avx2,fma"))), float, 32, 14)
DEFINE_PIECE(avx2_doubles, __attribute__((target("avx2,fma"))), double, 32, 14)
DEFINE_PIECE(avx512_floats, __attribute__((target("avx512f"))), float, 64, 16)
DEFINE_PIECE(avx512_doubles, __attribute__((target("avx512f"))), double, 64, 16)
#else
DEFINE_PIECE(base_floats, , float, 16, 24)
DEFINE_PIECE(base_doubles, , double, 16, 24)
#endif

static size_t (*const pieces_by_level[][2])(void) = {
    [GB_VECTOR_BASE] = {base_floats, base_doubles},
#ifdef __x86_64__
    [GB_VECTOR_AVX] = {avx_floats, avx_doubles},
    [GB_VECTOR_AVX2] = {avx2_floats, avx2_doubles},
    [GB_VECTOR_AVX512] = {avx512_floats, avx512_doubles},
#endif
};

static double compute(int threads, gb_precision precision) {
    size_t (*piece)(void) = pieces_by_level[gb_host_vector_level()][precision == GB_F64];
    size_t operations = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : operations)
    for (int i = 0; i < PIECES_PER_THREAD * threads; i++)
        operations += piece();
    return (double)operations;
}

/* Memory that is swept, in turn, so that what is read next is what was read longest ago. */
typedef struct {
    gb_cached_core *cores;
    int core_count;
    char *memory;
    size_t pieces, next;
    bool updates; /* the next burst writes too */
} sweep_area;

static gb_status free_area(void *state) {
    sweep_area *area = state;
    free(area->cores);
    free(area->memory);
    return GB_OK;
}

static const gb_kept_kind kept_area = {.size = sizeof(sweep_area), .release = free_area};

/* Twice what a core caches. */
static size_t pieces_for(const gb_cached_core *core) {
    return gb_divide_up(2 * core->bytes, PIECE_BYTES);
}

static gb_status need_area(gb_cpu *cpu, sweep_area **kept) {
    sweep_area *area = *kept = gb_kept_state(&cpu->kept, &kept_area);
    if (!area || (!area->cores && !(area->cores = gb_list_caches("", &area->core_count))))
        return GB_NO_MEMORY;
    if (area->memory)
        return GB_OK;
    area->pieces = 0;
    for (int i = 0; i < area->core_count; i++)
        area->pieces += pieces_for(&area->cores[i]);
    area->pieces *= AREA_FACTOR;
    if (area->pieces > gb_host_available_memory() / PIECE_BYTES)
        return gb_fail(GB_NO_MEMORY, "out of host memory: sweeping the caches takes %zu MiB",
                       area->pieces * PIECE_BYTES >> 20);
    if (!(area->memory = gb_host_allocate(area->pieces, PIECE_BYTES)))
        return GB_NO_MEMORY;
        /* Pages that were never written are all one page. */
#pragma omp parallel for num_threads(gb_team(cpu->threads)) schedule(static, 1)
    for (size_t piece = 0; piece < area->pieces; piece++)
        memset(area->memory + piece * PIECE_BYTES, 1, PIECE_BYTES);
    return GB_OK;
}

static char *piece_at(const sweep_area *area, size_t ahead) {
    return area->memory + (area->next + ahead) % area->pieces * PIECE_BYTES;
}

/* Touches every line. Several streams keep more of them in flight than one does. */
static void sweep_piece(volatile char *piece, bool update) {
    enum { STREAMS = 8, STREAM_BYTES = PIECE_BYTES / STREAMS, LINE = 64 };
    for (size_t at = 0; at < STREAM_BYTES; at += LINE)
        for (size_t stream = 0; stream < STREAMS; stream++) {
            char value = piece[stream * STREAM_BYTES + at];
            if (update)
                piece[stream * STREAM_BYTES + at] = value;
        }
}

/* Reading alone is fastest where the memory is the limit. Where the cores' requests in flight are,
 * writing the lines back moves more. Bursts take turns. */
static double move_bytes(int threads, sweep_area *area) {
    size_t pieces = gb_min((size_t)PIECES_PER_THREAD * (size_t)threads, area->pieces);
    bool update = area->updates;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t i = 0; i < pieces; i++)
        sweep_piece(piece_at(area, i), update);
    area->next += pieces;
    area->updates = !update;
    return (double)pieces * PIECE_BYTES * (update ? 2 : 1);
}

gb_status gb_cpu_exercise(void *context, gb_resource resource, gb_precision precision,
                          double *amount) {
    gb_cpu *cpu = context;
    sweep_area *area = NULL;
    if (resource == GB_MEMORY)
        GB_TRY(need_area(cpu, &area));
    int threads = gb_team(cpu->threads);
    *amount = area ? move_bytes(threads, area) : compute(threads, precision);
    return GB_OK;
}

typedef struct {
    pthread_t thread;
    const sweep_area *area;
    const gb_cached_core *core;
    size_t first;
} sweeper;

static void *sweep(void *argument) {
    const sweeper *self = argument;
    gb_cores only = {0};
    CPU_SET_S(self->core->number, sizeof only.sets, only.sets);
    /* A refusal means that the process has lost this core, whose caches then do not matter. */
    (void)sched_setaffinity(0, sizeof only.sets, only.sets);
    for (size_t i = 0; i < pieces_for(self->core); i++)
        sweep_piece(piece_at(self->area, self->first + i), false);
    return NULL;
}

/* Not OpenMP's threads, which could not be pinned, and would spin on into the timed call. */
gb_status gb_cpu_evict_caches(void *context) {
    sweep_area *area = NULL;
    GB_TRY(need_area(context, &area));
    sweeper *sweepers = gb_host_allocate((size_t)area->core_count, sizeof *sweepers);
    if (!sweepers)
        return GB_NO_MEMORY;
    int started = 0, error = 0;
    size_t pieces = 0;
    for (; started < area->core_count; started++) {
        sweeper *next = &sweepers[started];
        *next = (sweeper){.area = area, .core = &area->cores[started], .first = pieces};
        if ((error = pthread_create(&next->thread, NULL, sweep, next)) != 0)
            break;
        pieces += pieces_for(next->core);
    }
    while (started > 0)
        (void)pthread_join(sweepers[--started].thread, NULL);
    free(sweepers);
    area->next += pieces;
    return error ? gb_fail(GB_FAILED, "a thread to evict the caches cannot start: %s",
                           strerror(error))
                 : GB_OK;
}
