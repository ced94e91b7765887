#include "harness/measure/array_set.h"

#include "base/host.h"
#include "compute/device/device.h"
#include "harness/elements.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A page keeps the arrays' alignment. */
enum { GUARD_BYTES = 4096, GUARD_FILL = 0xcb };
enum { NAN_POISON = 0xff, INTEGER_POISON = 0xa5, REFERENCE_POISON = 0x5a };

static size_t bytes_of(const array_set *set, size_t index) {
    return array_bytes(set->problem->arrays[index], set->problem->precision);
}

static bool owns(const array_set *set, size_t index) {
    const gb_array *array = set->problem->arrays[index];
    if (set->place == IN_ORDINARY_MEMORY)
        return array->role != GB_INPUT;
    return !array->stays_on_host || (set->place == IN_PINNED_MEMORY && array->role == GB_INPUT);
}

static bool has_role(const array_set *set, size_t index, unsigned roles) {
    return roles >> set->problem->arrays[index]->role & 1;
}

static size_t guard_of(const array_set *set) {
    return set->unguarded ? 0 : GUARD_BYTES;
}

static gb_location location_of(const array_set *set) {
    return set->place == ON_CARD ? GB_DEVICE : GB_HOST;
}

static gb_status allocate(const array_set *set, size_t bytes, void **memory) {
    if (set->place == IN_ORDINARY_MEMORY)
        return (*memory = gb_host_allocate(bytes, 1)) ? GB_OK : GB_NO_MEMORY;
    /* Pinned pages cannot be swapped out, so too many of them would end the process. */
    if (set->place == IN_PINNED_MEMORY && bytes > gb_host_available_memory())
        return gb_fail(GB_NO_MEMORY, "a pinned copy of the arrays does not fit in memory");
    return gb_allocate(set->card, location_of(set), bytes, memory);
}

gb_status array_set_allocate(array_set *set) {
    if (!(set->arrays = calloc(set->problem->array_count + 1, sizeof *set->arrays)))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    for (size_t i = 0; i < set->problem->array_count; i++) {
        void *memory = NULL;
        if (!owns(set, i)) {
            set->arrays[i] = set->host ? set->host->arrays[i] : set->problem->arrays[i]->data;
            continue;
        }
        GB_TRY(allocate(set, gb_min(bytes_of(set, i), PTRDIFF_MAX) + 2 * guard_of(set), &memory));
        set->arrays[i] = memory ? (char *)memory + guard_of(set) : NULL;
    }
    return GB_OK;
}

gb_status array_set_free(array_set *set, gb_status status) {
    char message[GB_MESSAGE_SIZE];
    if (status != GB_OK)
        snprintf(message, sizeof message, "%s", gb_last_error());
    gb_status freed = GB_OK;
    for (size_t i = 0; set->arrays && i < set->problem->array_count; i++) {
        void *memory =
            owns(set, i) && set->arrays[i] ? (char *)set->arrays[i] - guard_of(set) : NULL;
        if (set->place == IN_ORDINARY_MEMORY)
            free(memory);
        else if (gb_free(set->card, location_of(set), memory) != GB_OK)
            freed = GB_FAILED;
    }
    free(set->arrays);
    set->arrays = NULL;
    return status == GB_OK ? freed : gb_fail(status, "%s", message);
}

/* Between ordinary memory and the set's. */
static gb_status move(const array_set *set, gb_direction direction, bool plain, void *to,
                      const void *from, size_t bytes) {
    if (bytes > 0 && set->place == ON_CARD)
        return GB_CALL(set->card, copy, direction, plain, to, from, bytes);
    if (bytes > 0)
        memcpy(to, from, bytes);
    return GB_OK;
}

gb_status array_set_copy(const array_set *to, const array_set *from, unsigned roles, bool plain) {
    bool is_upload = to->place == ON_CARD;
    for (size_t i = 0; i < to->problem->array_count; i++)
        if (has_role(to, i, roles) && to->arrays[i] != from->arrays[i])
            GB_TRY(move(is_upload ? to : from, is_upload ? GB_UPLOAD : GB_DOWNLOAD, plain,
                        to->arrays[i], from->arrays[i], bytes_of(to, i)));
    return GB_OK;
}

gb_status array_set_restore(const array_set *set) {
    for (size_t i = 0; i < set->problem->array_count; i++)
        if (has_role(set, i, IN_PLACE_ARRAYS))
            GB_TRY(move(owns(set, i) ? set : set->host, GB_UPLOAD, true, set->arrays[i],
                        set->problem->arrays[i]->data, bytes_of(set, i)));
    return GB_OK;
}

unsigned char poison_of(const gb_array *array, bool for_reference) {
    if (array->type == GB_BYTES || !element_type_of(array, GB_F32).is_integer)
        return NAN_POISON;
    return for_reference ? REFERENCE_POISON : INTEGER_POISON;
}

void array_set_poison(const array_set *set, bool for_reference) {
    for (size_t i = 0; i < set->problem->array_count; i++)
        if (has_role(set, i, POISONED_ARRAYS))
            memset(set->arrays[i], poison_of(set->problem->arrays[i], for_reference),
                   bytes_of(set, i));
}

static char *guard_at(const array_set *set, size_t index, bool after) {
    return after ? (char *)set->arrays[index] + bytes_of(set, index)
                 : (char *)set->arrays[index] - GUARD_BYTES;
}

/* Each array has a pattern of its own, so that copying one's guard into another's shows too. */
static void fill_guard(char pattern[GUARD_BYTES], size_t index) {
    memset(pattern, (int)(GUARD_FILL + index), GUARD_BYTES);
}

gb_status array_set_arm_guards(const array_set *set) {
    char pattern[GUARD_BYTES];
    for (size_t i = 0; set->arrays && !set->unguarded && i < set->problem->array_count; i++)
        for (int after = 0; after < 2 && owns(set, i); after++) {
            fill_guard(pattern, i);
            GB_TRY(move(set, GB_UPLOAD, true, guard_at(set, i, after), pattern, GUARD_BYTES));
        }
    return GB_OK;
}

gb_status array_set_check_guards(const array_set *set) {
    char pattern[GUARD_BYTES], found[GUARD_BYTES];
    for (size_t i = 0; set->arrays && !set->unguarded && i < set->problem->array_count; i++)
        for (int after = 0; after < 2 && owns(set, i); after++) {
            fill_guard(pattern, i);
            GB_TRY(move(set, GB_DOWNLOAD, true, found, guard_at(set, i, after), GUARD_BYTES));
            if (memcmp(found, pattern, GUARD_BYTES) != 0)
                return gb_fail(GB_FAILED, "it wrote out of bounds, %s of '%s'",
                               after ? "past the end" : "before the start",
                               set->problem->arrays[i]->name);
        }
    return GB_OK;
}
