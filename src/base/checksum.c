#include "base/checksum.h"

#include <endian.h>
#include <string.h>

/* Independent lanes keep the multiplier busy. */
enum { LANES = 4, STRIPE = LANES * sizeof(uint64_t) };

static void absorb(uint64_t lanes[LANES], const unsigned char *stripe) {
    for (int i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, stripe + i * sizeof word, sizeof word);
        lanes[i] = io_scramble(lanes[i] ^ le64toh(word));
    }
}

uint64_t io_checksum(uint64_t previous, const void *data, size_t bytes) {
    uint64_t lanes[LANES] = {1, 2, 3, 4};
    const unsigned char *next = data;
    size_t left = bytes;
    for (; left >= STRIPE; left -= STRIPE, next += STRIPE)
        absorb(lanes, next);
    if (left > 0) {
        unsigned char padded[STRIPE] = {0};
        memcpy(padded, next, left);
        absorb(lanes, padded);
    }
    uint64_t sum = io_scramble(io_scramble(previous) + bytes);
    for (int i = 0; i < LANES; i++)
        sum = io_scramble(sum + lanes[i]);
    return sum;
}
