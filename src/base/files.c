#include "base/files.h"

#include "base/claims.h"
#include "base/drafts.h"
#include "base/host.h"
#include "base/status.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gb_status replace(const char *path, bool durable, io_writer *write, const void *content) {
    destination to;
    GB_TRY(draft_locate(path, &to));
    if (to.in_place)
        return write_in_place(path, write, content);

    draft new;
    drafts_remove_abandoned(to.folder);
    gb_status status = write_outcome(GB_FAILED, path, draft_open(&to, &new));
    if (status == GB_OK)
        status = draft_fill(path, &new, durable, write, content);
    if (status == GB_OK)
        status = write_outcome(GB_FAILED, path, draft_publish(&new, &to));
    draft_close(&new);
    return status;
}

gb_status io_write_atomically(const char *path, io_writer *write, const void *content) {
    return replace(path, true, write, content);
}

gb_status io_write_disposable(const char *path, io_writer *write, const void *content) {
    return replace(path, false, write, content);
}

gb_status io_check_writable(const char *path) {
    destination to;
    GB_TRY(io_claim_output(path));
    int error = destination_of(path, &to);
    if (!error && !to.in_place) {
        draft trial;
        error = draft_open(&to, &trial);
        draft_close(&trial);
    }
    if (error == ENOENT && *to.folder)
        return gb_fail(GB_INVALID, "cannot write %s: the folder %s does not exist", path,
                       to.folder);
    return write_outcome(GB_INVALID, path, error);
}

static int make_folder(const char *path) {
    int error = mkdir(path, ACCESSPERMS) == 0 ? 0 : errno;
    struct stat facts;
    if (error && stat(path, &facts) == 0)
        return S_ISDIR(facts.st_mode) ? 0 : ENOTDIR;
    return error;
}

gb_status io_make_folders(const char *path) {
    char parent[PATH_MAX];
    size_t length = strlen(path);
    int error = length == 0 ? ENOENT : length >= sizeof parent ? ENAMETOOLONG : 0;
    for (size_t end = 1; !error && end <= length; end++)
        if (path[end] == '/' || end == length) {
            memcpy(parent, path, end);
            parent[end] = '\0';
            error = make_folder(parent);
        }
    return error ? gb_fail(GB_INVALID, "cannot create the folder %s: %s", path, strerror(error))
                 : GB_OK;
}

static gb_status read_stream(FILE *in, const char *name, size_t limit, char **text, size_t *used) {
    for (size_t room = 1 << 16;; room = gb_product(room, 2)) {
        if (room > limit)
            room = limit + 1;
        char *larger = room < PTRDIFF_MAX ? realloc(*text, room + 1) : NULL;
        if (!larger)
            return gb_fail(GB_NO_MEMORY, "out of memory while reading %s", name);
        *text = larger;
        *used += fread(*text + *used, 1, room - *used, in);
        (*text)[*used] = '\0';
        if (ferror(in))
            return gb_fail(GB_INVALID, "cannot read %s: %s", name, strerror(errno));
        if (*used > limit)
            return gb_fail(GB_INVALID, "%s is larger than the limit of %zu bytes", name, limit);
        if (*used < room)
            return GB_OK;
    }
}

gb_status io_read_file(const char *path, size_t limit, char **text, size_t *length) {
    bool standard = strcmp(path, "-") == 0;
    *text = NULL;
    FILE *in = standard ? stdin : fopen(path, "rbe");
    if (!in)
        return gb_fail(GB_INVALID, "cannot read %s: %s", path, strerror(errno));
    size_t used = 0;
    gb_status status = read_stream(in, standard ? "standard input" : path, limit, text, &used);
    if (!standard)
        fclose(in);
    if (status != GB_OK) {
        free(*text);
        *text = NULL;
    } else if (length) {
        *length = used;
    }
    return status;
}
