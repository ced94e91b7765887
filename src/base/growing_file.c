/* Appending in place is not atomic: a kill can end a write between two pages. So two copies take
 * turns. The hidden one is a step behind; it catches up, gains the new part and is renamed over the
 * other, which becomes the hidden one. A kill leaves it behind, for the next write to remove. */
#include "base/growing_file.h"

#include "base/host.h"
#include "base/status.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 64 << 10 };

typedef struct {
    io_growing_file *file;
    io_writer *add, *end;
    const void *content;
} step;

static void drop(file_version *version) {
    if (version->is_open)
        draft_close(&version->file);
    *version = (file_version){0};
}

void io_stop_growing(io_growing_file *file) {
    drop(&file->shown);
    drop(&file->spare);
}

/* A write lease is granted only on a file that nobody else has open. Should somebody open it just
 * then, the signal that says so is one that is ignored. */
static bool is_unread(int descriptor) {
    return fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
           fcntl(descriptor, F_SETLEASE, F_WRLCK) == 0 &&
           fcntl(descriptor, F_SETLEASE, F_UNLCK) == 0;
}

/* Whoever opened or linked it while it was shown must not see it change. */
static bool can_reuse_spare(const io_growing_file *file) {
    struct stat facts;
    return file->spare.is_open && fstat(file->spare.file.descriptor, &facts) == 0 &&
           facts.st_nlink == 1 && (!file->sees_readers || is_unread(file->spare.file.descriptor));
}

static gb_status write_step(FILE *out, const void *content) {
    const step *next = content;
    const file_version *shown = &next->file->shown;
    file_version *spare = &next->file->spare;
    bool sound = ftruncate(spare->file.descriptor, spare->body_bytes) == 0 &&
                 fseeko(out, spare->body_bytes, SEEK_SET) == 0;
    while (sound && spare->body_bytes < shown->body_bytes) {
        char bytes[COPY_BYTES];
        size_t wanted = gb_min(sizeof bytes, (size_t)(shown->body_bytes - spare->body_bytes));
        sound = pread(shown->file.descriptor, bytes, wanted, spare->body_bytes) == (ssize_t)wanted;
        fwrite(bytes, 1, sound ? wanted : 0, out);
        spare->body_bytes += (off_t)wanted;
    }
    if (!sound)
        return gb_fail(GB_FAILED, "an output file was changed or lost while it was being written");
    GB_TRY(next->add(out, next->content));
    spare->body_bytes = ftello(out); /* fails only on a stream whose error is reported */
    return next->end ? next->end(out, next->content) : GB_OK;
}

static gb_status take_step(const char *path, const step *next) {
    io_growing_file *file = next->file;
    destination to;
    GB_TRY(draft_locate(path, &to));
    if (!can_reuse_spare(file)) {
        drop(&file->spare);
        drafts_remove_abandoned(to.folder);
        GB_TRY(write_outcome(GB_FAILED, path, draft_open(&to, &file->spare.file)));
        file->spare.is_open = true;
        file->sees_readers = is_unread(file->spare.file.descriptor);
    }
    GB_TRY(draft_fill(path, &file->spare.file, true, write_step, next));
    if (!file->shown.is_open || flock(file->shown.file.descriptor, LOCK_EX | LOCK_NB) != 0 ||
        draft_name(&file->shown.file) != 0)
        drop(&file->shown);
    GB_TRY(write_outcome(GB_FAILED, path, draft_publish(&file->spare.file, &to)));
    (void)flock(file->spare.file.descriptor, LOCK_UN); /* on SMB it would keep readers out */
    file_version older = file->shown;
    file->shown = file->spare;
    file->spare = older;
    return GB_OK;
}

gb_status io_grow(io_growing_file *file, const char *path, io_writer *add, io_writer *end,
                  const void *content) {
    gb_status status = take_step(path, &(step){file, add, end, content});
    if (status != GB_OK)
        io_stop_growing(file);
    return status;
}
