/* Many small allocations that are freed together. An arena starts zeroed. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    struct arena_block *newest;
} arena;

/* Zeroed memory, or a formatted text. NULL comes with the message set: return GB_NO_MEMORY. */
void *arena_allocate(arena *owner, size_t count, size_t element_size);
char *arena_print(arena *owner, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprint(arena *owner, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Leaves `other` empty. */
void arena_take_over(arena *owner, arena *other);
void arena_free(arena *owner);

#endif
