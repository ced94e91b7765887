/* Random values that depend on a key and a position alone, so any thread can make any part of a
 * file, and their text. Only integers are used: libm's results differ between platforms in the last
 * bit. */
#include "base/checksum.h"
#include "base/number.h"
#include "gpubench_inputs.h"

#include <math.h>
#include <stdlib.h>

_Static_assert((int)GB_NUMBER_ROOM >= (int)IO_NUMBER_SIZE, "any number must fit");

/* SplitMix64, entered at `position`. */
static inline uint64_t draw_bits(uint64_t key, uint64_t position) {
    return io_scramble(key + (position + 1) * 0x9e3779b97f4a7c15U);
}

uint64_t gb_random_bits(uint64_t key, uint64_t position) {
    return draw_bits(key, position);
}

/* From 39 of the bits, so that the product fits. */
double gb_random(uint64_t key, uint64_t position) {
    int64_t steps = (int64_t)(((draw_bits(key, position) >> 25) * 2 * GB_RANDOM_SCALE) >> 39);
    return (double)(steps - GB_RANDOM_SCALE) / GB_RANDOM_SCALE;
}

static int64_t whole_steps(double value) {
    return (int64_t)(value * GB_RANDOM_SCALE + copysign(0.5, value));
}

/* Fixed point: with values below 64, squares and scaled results fit in 64 bits. */
enum { FRACTION_BITS = 26, ONE = 1 << FRACTION_BITS, LARGEST_WHOLE = 62 };

typedef struct {
    uint64_t key, position;
} stream;

static uint64_t next_bits(stream *from) {
    return draw_bits(from->key, from->position++);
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
double gb_random_normal(uint64_t key, uint64_t position, double deviation) {
    uint64_t steps = (uint64_t)whole_steps(deviation);
    stream from = {draw_bits(key, position), 0};
    for (;;) {
        int64_t x = exponential(&from);
        uint64_t distance = (uint64_t)(x > ONE ? x - ONE : ONE - x);
        if ((uint64_t)exponential(&from) < (distance * distance) >> (FRACTION_BITS + 1))
            continue;
        int64_t size = (int64_t)(((uint64_t)x * steps + ONE / 2) >> FRACTION_BITS);
        return (double)(next_bits(&from) >> 63 ? size : -size) / GB_RANDOM_SCALE;
    }
}

char *gb_write_count(char *text, uint64_t value) {
    return io_format_count(text, value);
}

char *gb_write_number(char *text, double value) {
    return io_format_double(text, value);
}

/* 10 added before the decimals keeps their zeros, and its digits then make way for the units and
 * the point. */
char *gb_write_decimals(char *text, double value) {
    int64_t steps = whole_steps(value);
    uint64_t size = (uint64_t)llabs(steps);
    *text = '-';
    text += steps < 0;
    char *end = io_format_count(text, size % GB_RANDOM_SCALE + 10 * (uint64_t)GB_RANDOM_SCALE);
    text[0] = (char)('0' + size / GB_RANDOM_SCALE);
    text[1] = '.';
    return end;
}
