/* Seeded inputs, kept as text files in a folder that several runs may share. */
#ifndef IO_GENERATED_H
#define IO_GENERATED_H

#include "gpubench_inputs.h"

#include <limits.h>

/* Uniform on [-1, 1), one row a line. */
gb_file io_uniform_matrix(const char *role, size_t rows, size_t columns);

/* What the file's `write` is given. */
uint64_t io_generated_key(const gb_file *file, uint64_t seed);

gb_status io_generated_path(const char *folder, const gb_file *file, uint64_t seed,
                            char path[PATH_MAX]);

/* Gives the file's path in `folder`, writing it first unless a whole and matching one is there.
 * `written` may be NULL. */
gb_status io_ensure_generated(const char *folder, const gb_file *file, uint64_t seed,
                              char path[PATH_MAX], bool *written);

/* Roughly the bytes that io_ensure_generated() would add to the disk. Takes no time. */
double io_generated_bytes_missing(const char *path, const gb_file *file);

#endif
