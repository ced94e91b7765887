/* A case's arrays in one kind of memory, with guard zones that show a write beyond their ends. */
#ifndef HARNESS_ARRAY_SET_H
#define HARNESS_ARRAY_SET_H

#include "gpubench_workload.h"

typedef enum { IN_ORDINARY_MEMORY, IN_PINNED_MEMORY, ON_CARD } array_place;

/* Sets of roles. */
enum {
    READ_ARRAYS = 1 << GB_INPUT | 1 << GB_IN_PLACE,
    RESULT_ARRAYS = 1 << GB_OUTPUT | 1 << GB_IN_PLACE,
    IN_PLACE_ARRAYS = 1 << GB_IN_PLACE,
    POISONED_ARRAYS = 1 << GB_OUTPUT | 1 << GB_SCRATCH,
};

/* In ordinary memory the inputs are the case's own. Elsewhere, those that stay on the host are
 * `host`'s.
 */
typedef struct array_set {
    const gb_case *problem;
    array_place place;
    gb_device *card;              /* unless in ordinary memory */
    const struct array_set *host; /* likewise */
    bool unguarded;               /* where allocating is timed */
    void **arrays;                /* NULL until allocated */
} array_set;

/* Needs array_set_free() also after a failure. */
gb_status array_set_allocate(array_set *set);
/* Gives `status` back unless that is GB_OK, and keeps its message. */
gb_status array_set_free(array_set *set, gb_status status);

/* At most one of the two is on the card. `plain` asks for the driver's own copy. */
gb_status array_set_copy(const array_set *to, const array_set *from, unsigned roles, bool plain);

/* Gives the in-place arrays their first values again. */
gb_status array_set_restore(const array_set *set);

/* The byte that poisons an array: it makes NaN, or an unlikely integer. The reference's integers
 * get another, so that an element which nobody writes still differs. */
unsigned char poison_of(const gb_array *array, bool for_reference);
/* In ordinary memory. */
void array_set_poison(const array_set *set, bool for_reference);

gb_status array_set_arm_guards(const array_set *set);
/* GB_FAILED names the array. */
gb_status array_set_check_guards(const array_set *set);

#endif
