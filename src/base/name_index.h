/* Finds a name's place in a list in constant time. An index starts zeroed, lives in an arena, and
 * points to its names, which must outlive it. */
#ifndef BASE_NAME_INDEX_H
#define BASE_NAME_INDEX_H

#include "base/arena.h"
#include "gpubench.h"

typedef struct {
    struct name_slot *slots;
    size_t room, count;
} name_index;

/* False, with `place` left alone, for a name that was never added. */
bool name_index_find(const name_index *index, const char *name, size_t *place);
/* The index's own pointer to that name, or NULL. */
const char *name_index_kept(const name_index *index, const char *name);
/* The name must be new. */
gb_status name_index_add(name_index *index, arena *owner, const char *name, size_t place);

#endif
