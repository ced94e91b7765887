/* Kernel rows of the active variables, in one block of memory. Rows and columns are both named by
 * a variable's position in the active set. */
#ifndef GB_SVM_CPU_CACHE_H
#define GB_SVM_CPU_CACHE_H

#include "compute/svm/cpu/kernel.h"

enum { SVM_FEWEST_CACHED_ROWS = 8 };
#define SVM_NOWHERE UINT32_MAX

/* Outlives a cache, since fresh pages would cost a small problem more than its arithmetic does. */
typedef struct {
    char *memory;
    size_t bytes;
} svm_cache_memory;

typedef struct {
    size_t bytes;
    svm_cache_memory *kept;
} svm_allowance;

static inline svm_allowance svm_allowance_less(svm_allowance memory, size_t bytes) {
    return (svm_allowance){memory.bytes - gb_min(memory.bytes, bytes), memory.kept};
}

typedef struct {
    char *memory;
    size_t bytes, real_size;
    size_t columns, stride; /* in use, and allowed for */
    size_t used, capacity;  /* slots */
    uint32_t *slots;        /* of each position */
    uint32_t *owners;       /* of each slot */
    uint64_t *last_use;     /* of each slot */
    uint64_t now;           /* rows claimed since this last went up are not evicted */
    size_t hand;
    uint32_t *spares; /* slots to take before a fresh one, unless their rows were used again */
    size_t spare_count;
} svm_cache;

/* Takes its allowance, but no more than all rows and no less than the fewest. */
gb_status gb_svm_cache_open(svm_cache *cache, size_t columns, size_t real_size,
                            svm_allowance memory);
void gb_svm_cache_close(svm_cache *cache);

/* The row if it is held, or else NULL. */
void *gb_svm_cache_find(const svm_cache *cache, size_t position);
/* The row, or room for it. At most `capacity` claims may share one value of `now`. */
void *gb_svm_cache_claim(svm_cache *cache, size_t position, bool *held);

/* Offers a held row's slot to the next claim that would otherwise touch fresh memory. */
void gb_svm_cache_spare(svm_cache *cache, size_t position);

/* Keeps the rows and columns at the ascending positions `kept`, renumbered from 0, in a set that
 * now has `columns` variables. The caller fills the new columns of the rows that remain. */
void gb_svm_cache_regroup(svm_cache *cache, const uint32_t *kept, size_t count, size_t columns,
                          gb_worker *worker);

static inline void *svm_cache_slot(const svm_cache *cache, size_t slot) {
    return cache->memory + slot * cache->stride * cache->real_size;
}

/* to[i] = row[positions[i]]. With ascending positions `to` may overlap the row from below. */
void gb_svm_copy_columns(void *to, const void *row, const uint32_t *positions, size_t count,
                         size_t real_size);

#endif
