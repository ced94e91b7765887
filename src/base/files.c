/* New content goes into a file without a name (O_TMPFILE), which vanishes if the process dies, and
 * is named only when it is whole. NFS and a few other file systems lack such files. There the draft
 * has a hidden name and a lock, and a later write removes drafts whose lock has died. */
#include "base/files.h"

#include "base/host.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Replacing the file behind a descriptor would cut it off from whoever opened it. */
static bool names_descriptor(const char *path) {
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/fd/");
}

/* Like the other helpers here, returns 0 or an errno value. */
static int locate(const char *path, destination *to) {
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

static void remove_abandoned_drafts(const char *folder) {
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

static int open_draft(const destination *to, draft *new) {
    uint64_t unique;
    *new = (draft){.descriptor = -1};
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return errno;
    snprintf(new->path, sizeof new->path, "%s" DRAFT_PREFIX "%016" PRIx64, to->folder, unique);
    new->descriptor = open(to->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (new->descriptor < 0) {
        new->descriptor = open(new->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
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

static void close_draft(const draft *old) {
    if (old->named)
        unlink(old->path);
    if (old->descriptor >= 0)
        close(old->descriptor);
}

static int publish(draft *whole, const destination *to) {
    if (!whole->named) {
        char handle[64];
        snprintf(handle, sizeof handle, "/proc/self/fd/%d", whole->descriptor);
        if (linkat(AT_FDCWD, handle, AT_FDCWD, whole->path, AT_SYMLINK_FOLLOW) != 0)
            return errno;
        whole->named = true;
    }
    if (rename(whole->path, to->path) != 0)
        return errno;
    whole->named = false;
    return 0;
}

static gb_status outcome(gb_status failure, const char *path, int error) {
    return error ? gb_fail(failure, "cannot write %s: %s", path, strerror(error)) : GB_OK;
}

/* Takes the descriptor over, which may be the -1 of a call that has just failed. */
static gb_status fill(const char *path, int descriptor, io_writer *write, const void *content) {
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out) {
        int error = errno;
        if (descriptor >= 0)
            close(descriptor);
        return outcome(GB_FAILED, path, error);
    }
    errno = 0;
    gb_status status = write(out, content);
    int error = !ferror(out) ? 0 : errno ? errno : EIO;
    if (fclose(out) != 0)
        error = errno;
    return status != GB_OK ? status : outcome(GB_FAILED, path, error);
}

static gb_status replace(const char *path, bool durable, io_writer *write, const void *content) {
    destination to;
    GB_TRY(outcome(GB_FAILED, path, locate(path, &to)));
    if (to.in_place)
        return fill(path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), write, content);

    draft new;
    remove_abandoned_drafts(to.folder);
    gb_status status = outcome(GB_FAILED, path, open_draft(&to, &new));
    if (status == GB_OK)
        status = fill(path, fcntl(new.descriptor, F_DUPFD_CLOEXEC, 0), write, content);
    if (status == GB_OK && durable && fsync(new.descriptor) != 0 && errno != EINVAL)
        status = outcome(GB_FAILED, path, errno);
    if (status == GB_OK)
        status = outcome(GB_FAILED, path, publish(&new, &to));
    close_draft(&new);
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
    int error = locate(path, &to);
    if (!error && !to.in_place) {
        draft trial;
        error = open_draft(&to, &trial);
        close_draft(&trial);
    }
    if (error == ENOENT && *to.folder)
        return gb_fail(GB_INVALID, "cannot write %s: the folder %s does not exist", path,
                       to.folder);
    return outcome(GB_INVALID, path, error);
}

bool io_is_stream(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) &&
           (!S_ISREG(facts.st_mode) || names_descriptor(path));
}

static int make_folder(const char *path) {
    int error = mkdir(path, ACCESSPERMS) == 0 ? 0 : errno;
    struct stat facts;
    if (error && stat(path, &facts) == 0)
        return S_ISDIR(facts.st_mode) ? 0 : ENOTDIR;
    return error;
}

gb_status io_check_distinct(const char *output, const char *input) {
    struct stat written, read;
    if (stat(output, &written) == 0 && S_ISREG(written.st_mode) && stat(input, &read) == 0 &&
        written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        return gb_fail(GB_INVALID, "the output %s would replace the input %s", output, input);
    return GB_OK;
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
