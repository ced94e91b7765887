/* Whole files, replaced atomically: a reader sees the old content or the new, never a part. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "gpubench.h"

#include <stdio.h>

typedef gb_status io_writer(FILE *out, const void *content);

/* Calls `write` on a temporary file and renames it to `path`. The stream's errors are checked
 * here, so `write` may print without checking. A device or pipe is written in place. */
gb_status io_write_atomically(const char *path, io_writer *write, const void *content);

/* The same without waiting for the disk, for a file that is checked before use and can be made
 * again. */
gb_status io_write_disposable(const char *path, io_writer *write, const void *content);

/* GB_INVALID, with the cause, unless io_write_atomically() could write there. It changes no file,
 * and claims this one as an output: see base/claims.h. */
gb_status io_check_writable(const char *path);

/* Whether the path is a pipe or a device, whose content passes only once. */
bool io_is_stream(const char *path);

/* Creates the folder and its parents. */
gb_status io_make_folders(const char *path);

/* Reads a file of at most `limit` bytes ("-" is standard input) and adds a terminator. Release
 * `text` with free(). `length` may be NULL. */
gb_status io_read_file(const char *path, size_t limit, char **text, size_t *length);

#endif
