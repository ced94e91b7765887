#include "io/generate/draws.h"

#include <stdbool.h>

/* Fixed point: with values below 64, squares and scaled results fit in 64 bits. */
enum { FRACTION_BITS = 26, ONE = 1 << FRACTION_BITS, LARGEST_WHOLE = 62 };

typedef struct {
    uint64_t key, position;
} stream;

static uint64_t next_bits(stream *from) {
    return io_draw_bits(from->key, from->position++);
}

/* Von Neumann's method: a falling run of uniform values that starts at x has an odd length with
 * probability exp(-x). Each run that fails adds 1 to the result. */
static int64_t exponential(stream *from) {
    for (int64_t whole = 0;; whole++) {
        uint64_t first = next_bits(from);
        bool odd = true;
        for (uint64_t last = first, next; (next = next_bits(from)) < last; last = next)
            odd = !odd;
        if (odd || whole == LARGEST_WHOLE)
            return whole * ONE + (int64_t)(first >> (64 - FRACTION_BITS));
    }
}

/* An exponential x, kept with probability exp(-(x - 1)^2 / 2), is the size of a normal value. */
int64_t io_draw_normal(uint64_t key, uint64_t position, uint64_t deviation) {
    stream from = {io_draw_bits(key, position), 0};
    for (;;) {
        int64_t x = exponential(&from);
        uint64_t distance = (uint64_t)(x > ONE ? x - ONE : ONE - x);
        if ((uint64_t)exponential(&from) < (distance * distance) >> (FRACTION_BITS + 1))
            continue;
        int64_t size = (int64_t)(((uint64_t)x * deviation + ONE / 2) >> FRACTION_BITS);
        return next_bits(&from) >> 63 ? size : -size;
    }
}
