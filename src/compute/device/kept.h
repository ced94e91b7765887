/* State that a context keeps between calls for its users: plans, handles, staging. Each user
 * describes its own, so that the context knows none of them. */
#ifndef GB_KEPT_H
#define GB_KEPT_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Define one as a static constant: its address identifies the state. */
typedef struct {
    size_t size;
    gb_status (*release)(void *state); /* what it holds, even if half made; NULL for nothing */
    bool survives_trim;                /* small and slow to make, so kept until the device closes */
} gb_kept_kind;

typedef struct gb_kept gb_kept;

/* The state of that kind, all zeros at first. NULL comes with a message: return GB_NO_MEMORY. */
void *gb_kept_state(gb_kept **kept, const gb_kept_kind *kind);

/* Both release the newest first, carry on after a failure, and give the last one. */
gb_status gb_trim_kept(gb_kept **kept);
gb_status gb_release_kept(gb_kept **kept);

#ifdef __cplusplus
}
#endif

#endif
