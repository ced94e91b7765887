/* New content goes into a file without a name (O_TMPFILE), which vanishes if the process dies, and
 * is named only when it is whole. NFS and a few other file systems lack such files. There the draft
 * has a hidden name and a lock, and a later write removes drafts whose lock has died. */
#include "base/drafts.h"

#include "base/claims.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Replacing the file behind a descriptor would cut it off from whoever opened it. */
static bool names_descriptor(const char *path) {
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/fd/");
}

bool io_is_stream(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) &&
           (!S_ISREG(facts.st_mode) || names_descriptor(path));
}

int destination_of(const char *path, destination *to) {
    struct stat facts = {0};
    *to = (destination){.exists = stat(path, &facts) == 0};
    if (!to->exists && (errno != ENOENT || !*path))
        return errno;
    if (S_ISDIR(facts.st_mode) || path[strlen(path) - 1] == '/')
        return EISDIR;
    if (to->exists && access(path, W_OK) != 0)
        return errno;
    to->mode = facts.st_mode & ACCESSPERMS;
    to->in_place = to->exists && (!S_ISREG(facts.st_mode) || names_descriptor(path));
    if (!to->exists || to->in_place)
        snprintf(to->path, sizeof to->path, "%s", path);
    else if (!realpath(path, to->path))
        return errno;

    const char *slash = strrchr(to->path, '/');
    if (slash)
        memcpy(to->folder, to->path, (size_t)(slash - to->path) + 1);
    else
        memcpy(to->folder, "./", 2);
    return 0;
}

void drafts_remove_abandoned(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (!starts_with(entry->d_name, DRAFT_PREFIX))
            continue;
        int descriptor = openat(dirfd(listing), entry->d_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        /* An empty draft may be one whose writer is about to lock it. */
        if (lseek(descriptor, 0, SEEK_END) > 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
        close(descriptor);
    }
    closedir(listing);
}

int draft_open(const destination *to, draft *new) {
    uint64_t unique;
    *new = (draft){.descriptor = -1};
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return errno;
    snprintf(new->path, sizeof new->path, "%s" DRAFT_PREFIX "%016" PRIx64, to->folder, unique);
    new->descriptor = open(to->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
    if (new->descriptor < 0) {
        new->descriptor = open(new->path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, DEFFILEMODE);
        if (new->descriptor < 0)
            return errno;
        new->named = true;
    }
    /* A file system may lack locks or modes. The content is safe without them. */
    (void)flock(new->descriptor, LOCK_EX);
    if (to->exists)
        (void)fchmod(new->descriptor, to->mode);
    return 0;
}

void draft_close(const draft *old) {
    if (old->named)
        unlink(old->path);
    if (old->descriptor >= 0)
        close(old->descriptor);
}

int draft_name(draft *whole) {
    char handle[64];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", whole->descriptor);
    if (!whole->named && linkat(AT_FDCWD, handle, AT_FDCWD, whole->path, AT_SYMLINK_FOLLOW) != 0)
        return errno;
    whole->named = true;
    return 0;
}

int draft_publish(draft *whole, const destination *to) {
    int error = draft_name(whole);
    if (error)
        return error;
    if (rename(whole->path, to->path) != 0)
        return errno;
    whole->named = false;
    return 0;
}

gb_status write_outcome(gb_status failure, const char *path, int error) {
    return error ? gb_fail(failure, "cannot write %s: %s", path, strerror(error)) : GB_OK;
}

/* Takes the descriptor over, which may be the -1 of a call that has just failed. */
static gb_status fill(const char *path, int descriptor, io_writer *write, const void *content) {
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out) {
        int error = errno;
        if (descriptor >= 0)
            close(descriptor);
        return write_outcome(GB_FAILED, path, error);
    }
    errno = 0;
    gb_status status = write(out, content);
    int error = !ferror(out) ? 0 : errno ? errno : EIO;
    if (fclose(out) != 0)
        error = errno;
    return status != GB_OK ? status : write_outcome(GB_FAILED, path, error);
}

gb_status write_in_place(const char *path, io_writer *write, const void *content) {
    return fill(path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), write, content);
}

gb_status draft_fill(const char *path, const draft *open, bool durable, io_writer *write,
                     const void *content) {
    GB_TRY(fill(path, fcntl(open->descriptor, F_DUPFD_CLOEXEC, 0), write, content));
    bool lost = durable && fsync(open->descriptor) != 0 && errno != EINVAL;
    return write_outcome(GB_FAILED, path, lost ? errno : 0);
}

gb_status draft_locate(const char *path, destination *to) {
    GB_TRY(io_check_not_input(path));
    return write_outcome(GB_FAILED, path, destination_of(path, to));
}
