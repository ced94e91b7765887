/* A fast 64-bit checksum that notices accidents. It is no defence against an attacker. */
#ifndef IO_CHECKSUM_H
#define IO_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Start with `previous` 0, and chain by passing the last result. Result files store it, so the
 * function must never change. */
uint64_t io_checksum(uint64_t previous, const void *data, size_t bytes);

#endif
