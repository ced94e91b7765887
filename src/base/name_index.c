/* Open addressing with linear probing. hsearch_r cannot grow, and tsearch needs its own freeing. */
#include "base/name_index.h"

#include "base/checksum.h"

#include <string.h>

enum { FIRST_ROOM = 16 }; /* the room stays a power of two */

typedef struct name_slot {
    const char *name; /* NULL while free */
    size_t place;
} name_slot;

static name_slot *slot_of(const name_index *index, const char *name) {
    size_t at = io_checksum(0, name, strlen(name)) & (index->room - 1);
    while (index->slots[at].name && strcmp(index->slots[at].name, name) != 0)
        at = (at + 1) & (index->room - 1);
    return &index->slots[at];
}

const char *name_index_kept(const name_index *index, const char *name) {
    return index->count > 0 ? slot_of(index, name)->name : NULL;
}

bool name_index_find(const name_index *index, const char *name, size_t *place) {
    const name_slot *slot = index->count > 0 ? slot_of(index, name) : NULL;
    if (!slot || !slot->name)
        return false;
    *place = slot->place;
    return true;
}

gb_status name_index_add(name_index *index, arena *owner, const char *name, size_t place) {
    if (2 * index->count >= index->room) {
        name_index grown = {NULL, index->room ? 2 * index->room : FIRST_ROOM, index->count};
        if (!(grown.slots = arena_allocate(owner, grown.room, sizeof *grown.slots)))
            return GB_NO_MEMORY;
        for (size_t i = 0; i < index->room; i++)
            if (index->slots[i].name)
                *slot_of(&grown, index->slots[i].name) = index->slots[i];
        *index = grown;
    }
    *slot_of(index, name) = (name_slot){name, place};
    index->count++;
    return GB_OK;
}
