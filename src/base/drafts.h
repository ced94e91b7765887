/* The steps of replacing a file atomically, for files.c and growing_file.c. Those that return an
 * int give 0 or an errno value. */
#ifndef BASE_DRAFTS_H
#define BASE_DRAFTS_H

#include "base/files.h"

#include <limits.h>
#include <sys/types.h>

#define DRAFT_PREFIX ".gpubench-draft-"

typedef struct {
    char path[PATH_MAX], folder[PATH_MAX]; /* with links followed, so that they stay links */
    bool exists, in_place;
    mode_t mode;
} destination;

typedef struct {
    int descriptor;
    bool named;
    char path[PATH_MAX + sizeof DRAFT_PREFIX + 32];
} draft;

/* GB_OK if `error` is 0. */
gb_status write_outcome(gb_status failure, const char *path, int error);

int destination_of(const char *path, destination *to);
/* The same just before a write, which must not be to one of the command's inputs. */
gb_status draft_locate(const char *path, destination *to);
void drafts_remove_abandoned(const char *folder);

int draft_open(const destination *to, draft *new);
/* `path` is for messages. A durable draft is on the disk afterwards. */
gb_status draft_fill(const char *path, const draft *open, bool durable, io_writer *write,
                     const void *content);
/* Gives it its hidden name. */
int draft_name(draft *whole);
int draft_publish(draft *whole, const destination *to);
void draft_close(const draft *old);

/* For a pipe or a device, which has no draft. */
gb_status write_in_place(const char *path, io_writer *write, const void *content);

#endif
