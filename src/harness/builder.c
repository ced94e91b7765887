#include "harness/builder.h"

#include "base/status.h"

#include <string.h>

gb_status pointer_list_add(pointer_list *list, arena *owner, void *item) {
    bool is_full = (list->count & (list->count - 1)) == 0; /* its room is a power of two */
    if (is_full) {
        void **grown = arena_allocate(owner, gb_max(2 * list->count, 1), sizeof *grown);
        if (!grown)
            return GB_NO_MEMORY;
        if (list->count > 0)
            memcpy(grown, list->items, list->count * sizeof *grown);
        list->items = grown;
    }
    list->items[list->count++] = item;
    return GB_OK;
}

void *builder_add(builder *self, pointer_list *list, size_t size, void *spare) {
    void *item = arena_allocate(&self->owned, 1, size);
    self->exhausted |= !item || pointer_list_add(list, &self->owned, item) != GB_OK;
    return self->exhausted ? spare : item;
}

gb_status builder_finish(const builder *self, gb_status status) {
    return self->exhausted ? gb_fail(GB_NO_MEMORY, "out of host memory") : status;
}
