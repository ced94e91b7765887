#include "compute/svm/cpu/cache.h"

#include <stdlib.h>
#include <string.h>

static void set_shape(svm_cache *cache, size_t columns, size_t stride) {
    cache->columns = columns;
    cache->stride = stride;
    cache->capacity = gb_min(cache->bytes / (stride * cache->real_size), columns);
    cache->hand = 0;
    memset(cache->slots, 0xFF, columns * sizeof *cache->slots);
    for (size_t slot = 0; slot < cache->used; slot++)
        cache->slots[cache->owners[slot]] = (uint32_t)slot;
}

/* Room for variables that come back after shrinking. */
static size_t stride_for(size_t columns) {
    return svm_padded(columns + columns / 16);
}

gb_status gb_svm_cache_open(svm_cache *cache, size_t columns, size_t real_size, size_t bytes) {
    size_t row_bytes = stride_for(columns) * real_size;
    size_t rows = gb_min(columns, gb_max(bytes / row_bytes, SVM_FEWEST_CACHED_ROWS));
    *cache = (svm_cache){.memory = gb_host_allocate(rows, row_bytes),
                         .bytes = rows * row_bytes,
                         .real_size = real_size,
                         .slots = gb_host_allocate(columns, sizeof *cache->slots),
                         .owners = gb_host_allocate(columns, sizeof *cache->owners),
                         .last_use = gb_host_allocate(columns, sizeof *cache->last_use)};
    if (!cache->memory || !cache->slots || !cache->owners || !cache->last_use)
        return GB_NO_MEMORY;
    set_shape(cache, columns, svm_padded(columns));
    return GB_OK;
}

void gb_svm_cache_close(svm_cache *cache) {
    free(cache->memory);
    free(cache->slots);
    free(cache->owners);
    free(cache->last_use);
    *cache = (svm_cache){0};
}

void *gb_svm_cache_find(const svm_cache *cache, size_t position) {
    uint32_t slot = cache->slots[position];
    return slot == SVM_NOWHERE ? NULL : svm_cache_slot(cache, slot);
}

/* The least recently used of the next few slots, which is nearly as good as that of all. */
static size_t evict(svm_cache *cache) {
    size_t oldest = cache->hand;
    for (size_t seen = 0; seen < 8 || cache->last_use[oldest] == cache->now; seen++) {
        if (cache->last_use[cache->hand] < cache->last_use[oldest])
            oldest = cache->hand;
        cache->hand = (cache->hand + 1) % cache->capacity;
    }
    cache->slots[cache->owners[oldest]] = SVM_NOWHERE;
    return oldest;
}

void *gb_svm_cache_claim(svm_cache *cache, size_t position, bool *held) {
    size_t slot = cache->slots[position];
    *held = slot != SVM_NOWHERE;
    if (!*held) {
        slot = cache->used < cache->capacity ? cache->used++ : evict(cache);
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

/* Row r moves down from slot sources[r]. Rows go in waves, each of which ends below the first row
 * that has yet to be read, so that its rows can move at the same time. */
static void compact(svm_cache *cache, const uint32_t *sources, const uint32_t *kept, size_t count,
                    size_t stride, int threads) {
    size_t size = cache->real_size;
    for (size_t begin = 0, end; begin < cache->used; begin = end) {
        end = gb_min(cache->used, gb_max(begin + 1, sources[begin] * cache->stride / stride));
#pragma omp parallel for num_threads(svm_team(threads, (end - begin - 1) * count * 32))
        for (size_t row = begin; row < end; row++) {
            char *to = cache->memory + row * stride * size;
            gb_svm_copy_columns(to, svm_cache_slot(cache, sources[row]), kept, count, size);
            memset(to + count * size, 0, (svm_padded(count) - count) * size);
        }
    }
}

void gb_svm_cache_regroup(svm_cache *cache, const uint32_t *kept, size_t count, size_t columns,
                          int threads) {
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
        compact(cache, sources, kept, count, stride, threads);
    set_shape(cache, columns, stride);
}
