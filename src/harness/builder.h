/* What a workload's gb_add_... calls build on. They give no status, so that its author need check
 * none: the first failure is kept here until the workload's function returns. */
#ifndef HARNESS_BUILDER_H
#define HARNESS_BUILDER_H

#include "base/arena.h"
#include "gpubench.h"

typedef struct {
    void **items;
    size_t count;
} pointer_list;

gb_status pointer_list_add(pointer_list *list, arena *owner, void *item);

/* Starts zeroed. */
typedef struct {
    arena owned;
    bool exhausted;
} builder;

/* Appends a zeroed struct to the list. Without memory it gives `spare`, which nothing will read. */
void *builder_add(builder *self, pointer_list *list, size_t size, void *spare);

/* The status of the workload's function, unless one of its additions failed. */
gb_status builder_finish(const builder *self, gb_status status);

#endif
