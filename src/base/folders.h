/* Where gpubench keeps things when the user names no place. */
#ifndef BASE_FOLDERS_H
#define BASE_FOLDERS_H

#include "gpubench.h"

#include <limits.h>

gb_status path_join(char path[PATH_MAX], const char *folder, const char *name);

/* `name` in the user's cache folder. Nothing is created. */
gb_status cache_path(char path[PATH_MAX], const char *name);

/* `chosen` if not NULL, else $GPUBENCH_DATA, else data/ inside a checkout, else in the cache. */
gb_status data_folder(char path[PATH_MAX], const char *chosen);

/* The folder itself if it exists, else the nearest one above it that does. */
void existing_folder(char existing[PATH_MAX], const char *folder);

/* Like realpath(), but the last parts of the path need not exist yet. */
bool resolve_path(char resolved[PATH_MAX], const char *path);

#endif
