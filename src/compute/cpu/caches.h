/* The caches behind the cores that this process may use. */
#ifndef GB_CPU_CACHES_H
#define GB_CPU_CACHES_H

#include <stddef.h>

typedef struct {
    int number;   /* as the kernel counts */
    size_t bytes; /* its own caches, and its share of those that it has in common with the others */
} gb_cached_core;

/* Gives `count` cores, to be released with free(). NULL comes with a message: return GB_NO_MEMORY.
 * `root` is put before /sys: "" except in tests. */
gb_cached_core *gb_list_caches(const char *root, int *count);

#endif
