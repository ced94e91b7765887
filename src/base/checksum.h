/* A fast 64-bit checksum that notices accidents. It is no defence against an attacker. */
#ifndef BASE_CHECKSUM_H
#define BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Start with `previous` 0, and chain by passing the last result. Result files store it, so the
 * function must never change. */
uint64_t io_checksum(uint64_t previous, const void *data, size_t bytes);

/* The same for data that comes in parts. All but the last are multiples of IO_CHECKSUM_STRIPE. */
enum { IO_CHECKSUM_LANES = 4, IO_CHECKSUM_STRIPE = IO_CHECKSUM_LANES * sizeof(uint64_t) };
typedef struct {
    uint64_t lanes[IO_CHECKSUM_LANES]; /* independent, which keeps the multiplier busy */
    size_t bytes;
} io_running_checksum;

io_running_checksum io_checksum_begin(void);
void io_checksum_add(io_running_checksum *running, const void *data, size_t bytes);
uint64_t io_checksum_end(const io_running_checksum *running, uint64_t previous);

/* SplitMix64's mixing step: a bijection in which every input bit affects every output bit. */
static inline uint64_t io_scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

#endif
