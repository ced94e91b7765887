/* From a user's source file to a shared object, which is kept in the cache folder. */
#ifndef HARNESS_COMPILE_H
#define HARNESS_COMPILE_H

#include "base/options.h"

#include <limits.h>

typedef struct {
    text_list flags;    /* each is split into words as a shell would */
    const char *folder; /* that relative paths in them start from; NULL for the current one */
} build_settings;

/* --flags. */
extern const option build_options[];

typedef struct {
    char path[PATH_MAX];
    uint64_t checksum; /* of all that it was made from */
} built_object;

bool is_source_file(const char *path);

/* Compiles unless the cache has an object made from the same files, flags and compiler. The
 * compiler's messages go to standard error, and its failure gives GB_INVALID. */
gb_status compile_source(const char *source, const build_settings *settings, built_object *object);

/* For an object that the user has built. */
gb_status take_object(const char *path, built_object *object);

#endif
