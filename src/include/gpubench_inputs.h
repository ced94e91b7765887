/* Random values, generated files and readers, for a workload whose data is more than plain arrays.
 * Include gpubench_workload.h, which includes this file. */
#ifndef GPUBENCH_INPUTS_H
#define GPUBENCH_INPUTS_H

#include "gpubench.h"
#include "gpubench_algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gb_case gb_case;

/* Random values depend on a key and a position alone, and are the same on every machine. They are
 * whole multiples of 1 / GB_RANDOM_SCALE, so that seven decimals hold them exactly. */
enum { GB_RANDOM_SCALE = 10000000 };

/* These also serve as the key of a new stream. */
GB_API uint64_t gb_random_bits(uint64_t key, uint64_t position);
/* Uniform on [-1, 1). */
GB_API double gb_random(uint64_t key, uint64_t position);
/* Normal with mean 0. `deviation` is at most 1. */
GB_API double gb_random_normal(uint64_t key, uint64_t position, double deviation);

/* These write at most GB_NUMBER_ROOM bytes and no terminator, and return the end: a whole number, a
 * value below 10 in magnitude with seven decimals, and the shortest text that reads back exactly.
 */
enum { GB_NUMBER_ROOM = 32 };
GB_API char *gb_write_count(char *text, uint64_t value);
GB_API char *gb_write_decimals(char *text, double value);
GB_API char *gb_write_number(char *text, double value);

/* A generated text file, named KIND-ROLE-ROWSxCOLUMNS-seedN.EXTENSION. The name must settle the
 * content. As it is added, it is a matrix of gb_random() values, one row a line. */
typedef struct gb_file {
    const char *kind, *role, *extension; /* "matrix", as given, and "txt" */
    size_t rows, columns;
    unsigned stream;       /* the key follows from the seed, the role and this */
    size_t items;          /* the pieces that it is written in; by default its values */
    size_t item_room;      /* the most bytes that one takes */
    double expected_bytes; /* roughly, to refuse a file that would not fit on the disk */
    /* Writes `count` items from `first`, and returns the end. Threads call it in any order. */
    char *(*write)(const struct gb_file *file, uint64_t key, size_t first, size_t count,
                   char *text);
    const void *context; /* yours */
} gb_file;

/* In `declare`. `load` then finds the files' paths in the order added. */
GB_API gb_file *gb_add_file(gb_case *problem, const char *role, size_t rows, size_t columns);

/* Readers for `load`, of problem->paths[file], in the case's precision and with the user's reading
 * options. They take whatever input-files.md in the manual describes. The case owns the memory. */
typedef struct {
    size_t rows, columns;
    void *values; /* row-major */
} gb_matrix;

GB_API gb_status gb_read_matrix(gb_case *problem, size_t file, gb_matrix *matrix);
/* Gives one row for each point, with two columns: real and imaginary. */
GB_API gb_status gb_read_signal(gb_case *problem, size_t file, gb_matrix *signal);
/* From a Matrix Market file or a sparse MAT variable. */
GB_API gb_status gb_read_sparse(gb_case *problem, size_t file, gb_csr *matrix);

typedef struct {
    gb_rows samples;
    const double *labels; /* NULL where a held-out set has none */
} gb_labelled_samples;

/* Reads the first file as a training set, and the second, if there is one, as rows to predict with
 * the same features and classes. The columns are named as for --label, --ignore and --one-hot, or
 * NULL. `scale` maps each feature's range in the training set to [-1, 1]. Both sets are sparse if
 * that suits the first, and are added to the checksum. */
GB_API gb_status gb_read_samples(gb_case *problem, gb_svm_task task, const char *label_column,
                                 const char *ignored_columns, const char *one_hot_columns,
                                 bool scale, gb_labelled_samples *training,
                                 gb_labelled_samples *held_out);

#ifdef __cplusplus
}
#endif

#endif
