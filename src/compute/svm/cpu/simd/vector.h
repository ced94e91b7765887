/* Vectors of VECTOR_BYTES over numbers of REAL_BITS. The compiler's generic vectors do most of the
 * work, so the 16-byte version builds on any architecture. */
#ifndef GB_SVM_CPU_VECTOR_H
#define GB_SVM_CPU_VECTOR_H

#include "compute/svm/cpu/simd/routines.h"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if REAL_BITS == 64
typedef double real;
typedef uint64_t word;
#define BY_PRECISION(f32, f64) f64
#else
typedef float real;
typedef uint32_t word;
#define BY_PRECISION(f32, f64) f32
#endif

#if VECTOR_BYTES == 64
#define TARGET __attribute__((target("avx512f,avx2,fma")))
#define NATIVE_MAX BY_PRECISION(_mm512_max_ps, _mm512_max_pd)
#define NATIVE_FMA BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)
#define NATIVE_WIDEN(floats) _mm512_cvtps_pd(_mm256_loadu_ps(floats))
#elif VECTOR_BYTES == 32
#define TARGET __attribute__((target("avx2,fma")))
#define NATIVE_MAX BY_PRECISION(_mm256_max_ps, _mm256_max_pd)
#define NATIVE_FMA BY_PRECISION(_mm256_fmadd_ps, _mm256_fmadd_pd)
#define NATIVE_WIDEN(floats) _mm256_cvtps_pd(_mm_loadu_ps(floats))
#else
#define TARGET
#ifdef __x86_64__
#define NATIVE_MAX BY_PRECISION(_mm_max_ps, _mm_max_pd)
#elif defined(__aarch64__)
/* Left to itself the compiler fuses only some, and sums that must be equal would differ. */
#define NATIVE_FMA(a, b, c) BY_PRECISION(vfmaq_f32, vfmaq_f64)(c, a, b)
#endif
#endif

#define ROUTINE static TARGET
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real)), may_alias));
typedef word words __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

enum { LANES = VECTOR_BYTES / sizeof(real), DOUBLE_LANES = VECTOR_BYTES / sizeof(double) };

INLINE vector load(const real *from) {
    return *(const unaligned *)from;
}

INLINE void store(real *to, vector value) {
    *(unaligned *)to = value;
}

INLINE vector splat(real value) {
    return value - (vector){0};
}

INLINE doubles load_doubles(const real *from) {
#if REAL_BITS == 64
    return load(from);
#elif defined(NATIVE_WIDEN)
    return NATIVE_WIDEN(from);
#else
    return (doubles){from[0], from[1]};
#endif
}

INLINE vector multiply_add(vector a, vector b, vector c) {
#ifdef NATIVE_FMA
    return NATIVE_FMA(a, b, c);
#else
    return a * b + c;
#endif
}

INLINE vector larger(vector a, vector b) {
#ifdef NATIVE_MAX
    return NATIVE_MAX(a, b);
#else
    words first = (words)(a > b);
    return (vector)(((words)a & first) | ((words)b & ~first));
#endif
}

INLINE words lane_numbers(void) {
    words numbers = {0};
    UNROLLED for (word lane = 0; lane < LANES; lane++) numbers[lane] = lane;
    return numbers;
}

INLINE real largest_lane(vector value) {
    UNROLLED for (int distance = LANES / 2; distance > 0; distance /= 2) {
        real other[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) other[lane] = value[lane ^ distance];
        value = larger(value, load(other));
    }
    return value[0];
}

#endif
