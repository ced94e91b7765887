/* memcpy() with non-temporal stores, which libc uses only for far larger copies than a slice. */
#ifndef GB_UNCACHED_COPY_H
#define GB_UNCACHED_COPY_H

#include "base/host.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline void gb_copy_uncached(char *to, const char *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    enum { CACHE_LINE = 64 };
    done = gb_min(bytes, -(uintptr_t)to % CACHE_LINE);
    memcpy(to, from, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        for (size_t at = done; at < done + CACHE_LINE; at += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
#endif
    memcpy(to + done, from + done, bytes - done);
}

/* Such stores are not ordered with others until this. */
static inline void gb_finish_uncached_copies(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

#endif
