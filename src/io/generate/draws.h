/* Random values that depend on a key and a position alone, so any thread can make any part of a
 * file. Only integers are used: libm's results differ between platforms in the last bit. */
#ifndef IO_DRAWS_H
#define IO_DRAWS_H

#include "base/checksum.h"

/* Values are whole multiples of 1 / IO_DRAW_SCALE. */
enum { IO_DRAW_SCALE = 10000000 };

/* SplitMix64, entered at `position`. The result also serves as the key of a new stream. */
static inline uint64_t io_draw_bits(uint64_t key, uint64_t position) {
    return io_scramble(key + (position + 1) * 0x9e3779b97f4a7c15U);
}

/* Uniform on [-1, 1), from 39 of the bits so that the product fits. */
static inline int64_t io_draw_uniform(uint64_t key, uint64_t position) {
    return (int64_t)(((io_draw_bits(key, position) >> 25) * 2 * IO_DRAW_SCALE) >> 39) -
           IO_DRAW_SCALE;
}

/* Normal with mean 0. `deviation` is at most IO_DRAW_SCALE. */
int64_t io_draw_normal(uint64_t key, uint64_t position, uint64_t deviation);

#endif
