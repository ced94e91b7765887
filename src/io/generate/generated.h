/* Seeded random inputs, kept as text files in a folder that several runs may share. */
#ifndef IO_GENERATED_H
#define IO_GENERATED_H

#include "gpubench.h"

#include <limits.h>
#include <stdint.h>

typedef enum {
    IO_MATRIX,    /* uniform on [-1, 1), one row a line */
    IO_SIGNAL,    /* the same in two columns, real and imaginary */
    IO_SVM_PAPER, /* LIBSVM format: two equally likely classes, features N(+-0.018, 0.1^2) */
    IO_SVM_RINGS, /* LIBSVM format: uniform on [-1, 1], positive where |x|^2 > 10/3, 5% flipped */
} io_distribution;

typedef struct {
    io_distribution distribution;
    const char *role; /* "a", "b", "train", "test": part of the name, and an independent stream */
    size_t rows, columns;
    uint64_t seed;
} io_recipe;

/* Gives the path of the recipe's file in `folder`, writing it first unless a whole and matching
 * one is there. `written` may be NULL. */
gb_status io_ensure_generated(const char *folder, const io_recipe *recipe, char path[PATH_MAX],
                              bool *written);

/* Roughly the bytes that io_ensure_generated() would add to the disk. Takes no time. */
double io_generated_bytes_missing(const char *folder, const io_recipe *recipe);

/* GB_INVALID if one of the command's outputs would replace that file. */
gb_status io_check_generated_place(const char *folder, const io_recipe *recipe);

#endif
