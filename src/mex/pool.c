#include "mex/pool.h"

#include "base/status.h"

#include <string.h>

/* The rest of the card stays free for its other users. */
enum { MAX_IDLE_BLOCKS = 64, MAX_IDLE_PERCENT = 25 };

static struct {
    void *memory;
    size_t bytes;
} idle[MAX_IDLE_BLOCKS]; /* the oldest first */
static size_t idle_count, idle_bytes, max_idle_bytes;

static void *remove_block(size_t index) {
    void *memory = idle[index].memory;
    idle_bytes -= idle[index].bytes;
    memmove(&idle[index], &idle[index + 1], (--idle_count - index) * sizeof *idle);
    return memory;
}

/* A card that cannot free fails the next call. */
static void free_oldest(gb_device *device) {
    (void)gb_free(device, GB_DEVICE, remove_block(0));
}

gb_status pool_take(gb_device *device, size_t bytes, void **memory) {
    for (size_t i = idle_count; i-- > 0;)
        if (idle[i].bytes == bytes) {
            *memory = remove_block(i);
            return GB_OK;
        }
    if (max_idle_bytes == 0) {
        GB_TRY(gb_available_memory(device, &max_idle_bytes));
        max_idle_bytes = max_idle_bytes / 100 * MAX_IDLE_PERCENT;
    }
    return gb_allocate(device, GB_DEVICE, bytes, memory);
}

void pool_give(gb_device *device, void *memory, size_t bytes) {
    if (!memory)
        return;
    if (idle_count == MAX_IDLE_BLOCKS)
        free_oldest(device);
    idle[idle_count].memory = memory;
    idle[idle_count++].bytes = bytes;
    idle_bytes += bytes;
    while (idle_bytes > max_idle_bytes)
        free_oldest(device);
}

bool pool_drain(gb_device *device) {
    bool had_blocks = idle_count > 0;
    while (idle_count > 0)
        free_oldest(device);
    max_idle_bytes = 0; /* the next device may be another */
    return had_blocks;
}
