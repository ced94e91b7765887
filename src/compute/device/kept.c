#include "compute/device/kept.h"

#include "base/status.h"

#include <stdlib.h>

struct gb_kept {
    gb_kept *older;
    const gb_kept_kind *kind;
    max_align_t state[];
};

void *gb_kept_state(gb_kept **kept, const gb_kept_kind *kind) {
    for (gb_kept *entry = *kept; entry; entry = entry->older)
        if (entry->kind == kind)
            return entry->state;
    gb_kept *entry = calloc(1, sizeof *entry + kind->size);
    if (!entry)
        return gb_fail(NULL, "out of host memory");
    entry->older = *kept;
    entry->kind = kind;
    *kept = entry;
    return entry->state;
}

static gb_status release(gb_kept **link, bool everything) {
    gb_status failure = GB_OK;
    while (*link) {
        gb_kept *entry = *link;
        if (entry->kind->survives_trim && !everything) {
            link = &entry->older;
            continue;
        }
        *link = entry->older;
        gb_status status = entry->kind->release ? entry->kind->release(entry->state) : GB_OK;
        failure = status == GB_OK ? failure : status;
        free(entry);
    }
    return failure;
}

gb_status gb_trim_kept(gb_kept **kept) {
    return release(kept, false);
}

gb_status gb_release_kept(gb_kept **kept) {
    return release(kept, true);
}
