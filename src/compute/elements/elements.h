/* Work on the single elements of arrays that are on a card: mapping and reducing. These two carry
 * all of gbArray's element-wise arithmetic, indexing and concatenation. The CPU has no side here,
 * since MATLAB and Octave have their own. */
#ifndef GB_ELEMENTS_H
#define GB_ELEMENTS_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    double re, im;
} gb_value;

typedef enum { GB_STORED_BOOL, GB_STORED_FLOAT, GB_STORED_DOUBLE } gb_storage;

/* An array with its real and imaginary parts apart, or `constant` where `real` is NULL. */
typedef struct {
    gb_storage storage;
    bool is_complex;
    void *real, *imaginary;
    gb_value constant;
} gb_planes;

/* Mapping ------------------------------------------------------------------------------------- */

typedef enum {
    GB_MAP_COPY,
    GB_MAP_NEGATE,
    GB_MAP_CONJ,
    GB_MAP_REAL,
    GB_MAP_IMAG,
    GB_MAP_ABS,
    GB_MAP_SQRT,
    GB_MAP_EXP,
    GB_MAP_LOG,
    GB_MAP_SIN,
    GB_MAP_COS,
    GB_MAP_TANH,
    GB_MAP_NOT,
    GB_MAP_PLUS, /* those from here on read b too */
    GB_MAP_MINUS,
    GB_MAP_TIMES,
    GB_MAP_DIVIDE,
    GB_MAP_POWER,
    GB_MAP_MIN,
    GB_MAP_MAX,
    GB_MAP_EQ,
    GB_MAP_NE,
    GB_MAP_LT,
    GB_MAP_LE,
    GB_MAP_AND,
    GB_MAP_OR,
    GB_MAP_XOR,
    GB_MAP_HERMITIAN_PART, /* (a + conj(b)) / 2 */
    GB_MAP_NOT_CONJUGATE,  /* a != conj(b) */
} gb_map_operation;

enum { GB_MAP_MAX_RANK = 8 };

/* A place in each of the three arrays, or a step through them, in elements. */
typedef struct {
    ptrdiff_t a, b, out;
} gb_offsets;

typedef struct {
    size_t size;
    gb_offsets stride; /* 0 repeats an operand, and a negative one reverses it */
    bool mirrors_b;    /* b is read at (size - i) % size, a spectrum's opposite frequency */
} gb_map_dimension;

/* out = operation(a, b), computed in double. Without `out`, it only looks for a result that is not
 * zero. The arrays must not overlap. */
typedef struct {
    gb_map_operation operation;
    bool rounds_to_float; /* the operands, first, and the magnitudes that order them */
    gb_planes a, b, out;
    gb_offsets start;
    int rank;
    gb_map_dimension dimensions[GB_MAP_MAX_RANK]; /* the fastest first */
} gb_mapping;

/* Adds the next slower dimension, or merges it into the last. */
gb_status gb_map_along(gb_mapping *job, gb_map_dimension next);

/* `flagged` says that an element was outside the operation's domain: NaN in logic, or a negative
 * number's root or logarithm for a real `out`. Without `out`, it says that one was found. */
gb_status gb_map(gb_device *card, const gb_mapping *job, bool *flagged);

typedef gb_status gb_map_function(void *context, const gb_mapping *job, size_t count,
                                  bool *flagged);
GB_API gb_map_function gb_cuda_map;

/* Reducing ------------------------------------------------------------------------------------ */

typedef enum {
    GB_REDUCE_SUM,
    GB_REDUCE_ANY,
    GB_REDUCE_ALL,
    GB_REDUCE_MIN, /* these two pass over NaN */
    GB_REDUCE_MAX,
    GB_REDUCE_PEAK,  /* the largest, or NaN if there is one */
    GB_REDUCE_LENGTH /* Euclidean, without overflow */
} gb_reduce_operation;

/* `in` is inner x length x outer, the fastest first, and `out` is inner x outer. None is 0. */
typedef struct {
    gb_reduce_operation operation;
    size_t inner, length, outer;
    gb_planes in, out;
    double *positions; /* of each first minimum or maximum, from 1; may be NULL */
} gb_reduction;

gb_status gb_reduce(gb_device *card, const gb_reduction *job);

typedef gb_status gb_reduce_function(void *context, const gb_reduction *job);
GB_API gb_reduce_function gb_cuda_reduce;

#ifdef __cplusplus
}
#endif

#endif
