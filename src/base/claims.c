#include "base/claims.h"

#include "base/folders.h"
#include "base/name_index.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BY_PLACE, BY_INODE, KEY_COUNT };

/* A key that does not apply is empty. */
typedef struct {
    char keys[KEY_COUNT][PATH_MAX];
} identity;

/* Each entry's name is its key, a terminator, and the path as the user gave it. */
static name_index inputs, outputs;
static arena memory;

static identity identity_of(const char *path) {
    identity found = {0};
    struct stat facts;
    if (stat(path, &facts) == 0) {
        if (!S_ISREG(facts.st_mode))
            return found;
        /* With the time, since a new file may get the inode of one that was replaced. */
        snprintf(found.keys[BY_INODE], PATH_MAX, "%ju %ju %jd.%ld", (uintmax_t)facts.st_dev,
                 (uintmax_t)facts.st_ino, (intmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
    }
    if (!resolve_path(found.keys[BY_PLACE], path))
        *found.keys[BY_PLACE] = '\0';
    return found;
}

static const char *claimant(const name_index *claims, const identity *file) {
    for (int i = 0; i < KEY_COUNT; i++) {
        const char *key = name_index_kept(claims, file->keys[i]);
        if (key)
            return key + strlen(key) + 1;
    }
    return NULL;
}

static gb_status claim(name_index *claims, const identity *file, const char *name) {
    for (int i = 0; i < KEY_COUNT; i++) {
        if (!*file->keys[i] || name_index_kept(claims, file->keys[i]))
            continue;
        const char *entry = arena_print(&memory, "%s%c%s", file->keys[i], '\0', name);
        GB_TRY(entry ? name_index_add(claims, &memory, entry, 0) : GB_NO_MEMORY);
    }
    return GB_OK;
}

static gb_status refuse_both(const char *output, const char *input) {
    return output && input
               ? gb_fail(GB_INVALID, "the output %s would replace the input %s", output, input)
               : GB_OK;
}

gb_status io_claim_input(const char *source) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", strcmp(source, "-") == 0 ? "/dev/stdin" : source);
    char *colon = strrchr(path, ':');
    if (colon && access(path, F_OK) != 0)
        *colon = '\0';
    if (access(path, F_OK) != 0) /* its reader will say so */
        return GB_OK;
    identity file = identity_of(path);
    const char *name = strcmp(source, "-") == 0 ? "on standard input" : source;
    GB_TRY(claim(&inputs, &file, name));
    return refuse_both(claimant(&outputs, &file), name);
}

gb_status io_claim_output(const char *path) {
    identity file = identity_of(path);
    GB_TRY(refuse_both(path, claimant(&inputs, &file)));
    return claim(&outputs, &file, path);
}

gb_status io_check_not_input(const char *path) {
    identity file = identity_of(path);
    return refuse_both(path, claimant(&inputs, &file));
}

gb_status io_check_not_output(const char *path) {
    identity file = identity_of(path);
    return refuse_both(claimant(&outputs, &file), path);
}
