#include "base/arena.h"

#include "base/host.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct arena_block {
    struct arena_block *older;
    max_align_t content[];
} arena_block;

void *arena_allocate(arena *owner, size_t count, size_t element_size) {
    size_t bytes = gb_product(count, element_size);
    arena_block *block = bytes < PTRDIFF_MAX / 2 ? calloc(1, sizeof *block + bytes) : NULL;
    if (!block) {
        gb_set_error("out of host memory");
        return NULL;
    }
    block->older = owner->newest;
    owner->newest = block;
    return block->content;
}

char *arena_vprint(arena *owner, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1; /* 0 after an error */
    va_end(again);
    char *text = arena_allocate(owner, size ? size : SIZE_MAX, 1);
    if (text)
        vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_print(arena *owner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprint(owner, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(arena *owner) {
    while (owner->newest) {
        arena_block *block = owner->newest;
        owner->newest = block->older;
        free(block);
    }
}

void arena_take_over(arena *owner, arena *other) {
    arena_block **end = &other->newest;
    while (*end)
        end = &(*end)->older;
    *end = owner->newest;
    owner->newest = other->newest;
    other->newest = NULL;
}
