/* A file that gains a little at a time, is whole on the disk after each step, and costs time in
 * proportion to what it gains. It is a body, which only grows, and an ending, which each step
 * writes anew. */
#ifndef BASE_GROWING_FILE_H
#define BASE_GROWING_FILE_H

#include "base/drafts.h"

typedef struct {
    bool is_open;
    draft file;
    off_t body_bytes;
} file_version;

/* Starts zeroed. */
typedef struct {
    file_version shown, spare;
    bool sees_readers; /* the file system can tell whether another process has a file open */
} io_growing_file;

/* Replaces `path` atomically by the body so far, what `add` writes, and what `end` writes (if not
 * NULL). After a failure the file is as it was, and the body is empty. */
gb_status io_grow(io_growing_file *file, const char *path, io_writer *add, io_writer *end,
                  const void *content);

/* Leaves the file as it stands. The next step starts a new body. */
void io_stop_growing(io_growing_file *file);

#endif
