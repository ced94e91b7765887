#include "compute/svm/cpu/cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARED = 0,              /* as a row's last use */
    SPARE_SHARE = 16,        /* of the columns, for variables that come back after shrinking */
    EVICTION_CANDIDATES = 8, /* the least recently used of so many is nearly as good as of all */
    MOVING_COST = 32         /* of one value, in multiplications */
};

static void set_shape(svm_cache *cache, size_t columns, size_t stride) {
    cache->columns = columns;
    cache->stride = stride;
    cache->capacity = gb_min(cache->bytes / (stride * cache->real_size), columns);
    cache->hand = cache->spare_count = 0;
    memset(cache->slots, 0xFF, columns * sizeof *cache->slots);
    for (size_t slot = 0; slot < cache->used; slot++)
        cache->slots[cache->owners[slot]] = (uint32_t)slot;
}

static size_t stride_for(size_t columns) {
    return svm_padded(columns + columns / SPARE_SHARE);
}

gb_status gb_svm_cache_open(svm_cache *cache, size_t columns, size_t real_size,
                            svm_allowance memory) {
    size_t row_bytes = stride_for(columns) * real_size;
    size_t rows = gb_min(columns, gb_max(memory.bytes / row_bytes, SVM_FEWEST_CACHED_ROWS));
    svm_cache_memory *kept = memory.kept;
    if (kept->bytes < rows * row_bytes || kept->bytes > gb_max(memory.bytes, rows * row_bytes)) {
        free(kept->memory);
        kept->memory = gb_host_allocate(rows, row_bytes);
        kept->bytes = kept->memory ? rows * row_bytes : 0;
    }
    *cache = (svm_cache){.memory = kept->memory,
                         .bytes = rows * row_bytes,
                         .real_size = real_size,
                         .slots = gb_host_allocate(columns, sizeof *cache->slots),
                         .owners = gb_host_allocate(columns, sizeof *cache->owners),
                         .spares = gb_host_allocate(columns, sizeof *cache->spares),
                         .last_use = gb_host_allocate(columns, sizeof *cache->last_use)};
    if (!cache->memory || !cache->slots || !cache->owners || !cache->last_use || !cache->spares)
        return GB_NO_MEMORY;
    set_shape(cache, columns, svm_padded(columns));
    return GB_OK;
}

void gb_svm_cache_close(svm_cache *cache) {
    free(cache->slots);
    free(cache->owners);
    free(cache->last_use);
    free(cache->spares);
    *cache = (svm_cache){0};
}

void *gb_svm_cache_find(const svm_cache *cache, size_t position) {
    uint32_t slot = cache->slots[position];
    return slot == SVM_NOWHERE ? NULL : svm_cache_slot(cache, slot);
}

void gb_svm_cache_spare(svm_cache *cache, size_t position) {
    uint32_t slot = cache->slots[position];
    if (cache->last_use[slot] != SPARED && cache->spare_count < cache->capacity)
        cache->spares[cache->spare_count++] = slot;
    cache->last_use[slot] = SPARED;
}

static size_t least_recent(svm_cache *cache) {
    size_t oldest = cache->hand;
    for (size_t seen = 0; seen < EVICTION_CANDIDATES || cache->last_use[oldest] == cache->now;
         seen++) {
        if (cache->last_use[cache->hand] < cache->last_use[oldest])
            oldest = cache->hand;
        cache->hand = (cache->hand + 1) % cache->capacity;
    }
    return oldest;
}

static size_t vacate_slot(svm_cache *cache) {
    while (cache->spare_count > 0 &&
           cache->last_use[cache->spares[cache->spare_count - 1]] != SPARED)
        cache->spare_count--;
    if (cache->spare_count == 0 && cache->used < cache->capacity)
        return cache->used++;
    size_t slot =
        cache->spare_count > 0 ? cache->spares[--cache->spare_count] : least_recent(cache);
    cache->slots[cache->owners[slot]] = SVM_NOWHERE;
    return slot;
}

void *gb_svm_cache_claim(svm_cache *cache, size_t position, bool *held) {
    size_t slot = cache->slots[position];
    *held = slot != SVM_NOWHERE;
    if (!*held) {
        slot = vacate_slot(cache);
        cache->slots[position] = (uint32_t)slot;
        cache->owners[slot] = (uint32_t)position;
    }
    cache->last_use[slot] = cache->now;
    return svm_cache_slot(cache, slot);
}

void gb_svm_copy_columns(void *to, const void *row, const uint32_t *positions, size_t count,
                         size_t real_size) {
    if (real_size == sizeof(double))
        for (size_t i = 0; i < count; i++)
            ((double *)to)[i] = ((const double *)row)[positions[i]];
    else
        for (size_t i = 0; i < count; i++)
            ((float *)to)[i] = ((const float *)row)[positions[i]];
}

/* Row r moves down from slot sources[r], and keeps `count` of its columns. */
typedef struct {
    const svm_cache *cache;
    const uint32_t *sources, *kept;
    size_t count, stride, first;
} compaction;

static void move_rows(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const compaction *job = untyped;
    size_t size = job->cache->real_size, count = job->count;
    for (size_t row = job->first + begin; row < job->first + end; row++) {
        char *to = job->cache->memory + row * job->stride * size;
        gb_svm_copy_columns(to, svm_cache_slot(job->cache, job->sources[row]), job->kept, count,
                            size);
        memset(to + count * size, 0, (svm_padded(count) - count) * size);
    }
}

/* Rows go in waves, each of which ends below the first row that has yet to be read, so that its
 * rows can move at the same time. */
static void compact(compaction job, gb_worker *worker) {
    const svm_cache *cache = job.cache;
    for (size_t end; job.first < cache->used; job.first = end) {
        end = gb_min(cache->used,
                     gb_max(job.first + 1, job.sources[job.first] * cache->stride / job.stride));
        gb_share(worker, end - job.first, (end - job.first) * job.count * MOVING_COST, move_rows,
                 &job);
    }
}

void gb_svm_cache_regroup(svm_cache *cache, const uint32_t *kept, size_t count, size_t columns,
                          gb_worker *worker) {
    if (columns > cache->stride) {
        cache->used = 0;
        set_shape(cache, columns, stride_for(columns));
        return;
    }
    memset(cache->owners, 0xFF, cache->used * sizeof *cache->owners);
    for (size_t i = 0; i < count; i++)
        if (cache->slots[kept[i]] != SVM_NOWHERE)
            cache->owners[cache->slots[kept[i]]] = (uint32_t)i;

    uint32_t *sources = cache->slots; /* set_shape() rebuilds it */
    size_t rows = 0, stride = gb_min(cache->stride, stride_for(columns));
    for (size_t slot = 0; slot < cache->used; slot++) {
        if (cache->owners[slot] == SVM_NOWHERE)
            continue;
        cache->owners[rows] = cache->owners[slot];
        cache->last_use[rows] = cache->last_use[slot];
        sources[rows++] = (uint32_t)slot;
    }
    cache->used = rows;
    if (count == cache->columns)
        stride = cache->stride;
    else
        compact((compaction){cache, sources, kept, count, stride, 0}, worker);
    set_shape(cache, columns, stride);
}
