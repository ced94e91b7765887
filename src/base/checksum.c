#include "base/checksum.h"

#include <endian.h>
#include <string.h>

enum { LANES = IO_CHECKSUM_LANES, STRIPE = IO_CHECKSUM_STRIPE };

static void absorb(uint64_t lanes[LANES], const unsigned char *stripe) {
    for (int i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, stripe + i * sizeof word, sizeof word);
        lanes[i] = io_scramble(lanes[i] ^ le64toh(word));
    }
}

io_running_checksum io_checksum_begin(void) {
    return (io_running_checksum){.lanes = {1, 2, 3, 4}};
}

void io_checksum_add(io_running_checksum *running, const void *data, size_t bytes) {
    uint64_t lanes[LANES]; /* a copy that the data cannot alias */
    memcpy(lanes, running->lanes, sizeof lanes);
    const unsigned char *next = data;
    size_t left = bytes;
    for (; left >= STRIPE; left -= STRIPE, next += STRIPE)
        absorb(lanes, next);
    if (left > 0) {
        unsigned char padded[STRIPE] = {0};
        memcpy(padded, next, left);
        absorb(lanes, padded);
    }
    memcpy(running->lanes, lanes, sizeof lanes);
    running->bytes += bytes;
}

uint64_t io_checksum_end(const io_running_checksum *running, uint64_t previous) {
    uint64_t sum = io_scramble(io_scramble(previous) + running->bytes);
    for (int i = 0; i < LANES; i++)
        sum = io_scramble(sum + running->lanes[i]);
    return sum;
}

uint64_t io_checksum(uint64_t previous, const void *data, size_t bytes) {
    io_running_checksum running = io_checksum_begin();
    io_checksum_add(&running, data, bytes);
    return io_checksum_end(&running, previous);
}
