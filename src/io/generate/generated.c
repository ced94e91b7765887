/* Making a file's text again costs less than parsing it. So a file is checked by comparing it with
 * what would be written, and needs no checksum, lock or second file to go stale. Runs that share a
 * folder at worst replace a file with the same bytes. */
#include "io/generate/generated.h"

#include "base/capacity.h"
#include "base/checksum.h"
#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/notes.h"
#include "base/status.h"
#include "base/threads.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum { CHUNK_ROOM = 1 << 20, MAX_THREADS = 16 };
static const double DECIMAL_BYTES = 10.5; /* with its separator; half the values have a sign */

typedef struct {
    const gb_file *file;
    uint64_t key;
} content;

static char *write_matrix(const gb_file *file, uint64_t key, size_t first, size_t count,
                          char *text) {
    uint64_t value_key = gb_random_bits(key, 0);
    for (size_t i = first, column = first % file->columns; i < first + count; i++) {
        text = gb_write_decimals(text, gb_random(value_key, i));
        column = column + 1 < file->columns ? column + 1 : 0;
        *text++ = column ? ' ' : '\n';
    }
    return text;
}

gb_file io_uniform_matrix(const char *role, size_t rows, size_t columns) {
    return (gb_file){.kind = "matrix",
                     .role = role,
                     .extension = "txt",
                     .rows = rows,
                     .columns = columns,
                     .items = gb_product(rows, columns),
                     .item_room = GB_NUMBER_ROOM + 1,
                     .expected_bytes = DECIMAL_BYTES * (double)rows * (double)columns,
                     .write = write_matrix};
}

uint64_t io_generated_key(const gb_file *file, uint64_t seed) {
    return gb_random_bits(io_checksum(seed, file->role, strlen(file->role)), file->stream);
}

/* Both return 0 or an errno value. */
typedef int chunk_action(FILE *stream, const char *text, size_t length);

static int write_chunk(FILE *out, const char *text, size_t length) {
    return fwrite(text, 1, length, out) == length ? 0 : errno;
}

static int compare_chunk(FILE *in, const char *text, size_t length) {
    char found[1 << 16];
    for (size_t done = 0, part; done < length; done += part) {
        part = gb_min(sizeof found, length - done);
        if (fread(found, 1, part, in) != part || memcmp(found, text + done, part) != 0)
            return EILSEQ;
    }
    return 0;
}

/* Threads format chunks side by side, and take turns at the stream. */
static int for_each_chunk(const content *source, chunk_action *action, FILE *stream) {
    const gb_file *file = source->file;
    size_t chunk_items = gb_min(gb_divide_up(CHUNK_ROOM, file->item_room), file->items);
    size_t chunks = gb_divide_up(file->items, chunk_items);
    atomic_int error = 0;
#pragma omp parallel num_threads(                                                                  \
    gb_team((int)gb_min(gb_min(chunks, MAX_THREADS), (size_t)gb_usable_cores())))
    {
        char *text = malloc(chunk_items * file->item_room);
        if (!text)
            error = ENOMEM;
#pragma omp for ordered schedule(dynamic)
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            size_t first = chunk * chunk_items, count = gb_min(chunk_items, file->items - first);
            size_t length =
                text && !error ? (size_t)(file->write(file, source->key, first, count, text) - text)
                               : 0;
#pragma omp ordered
            {
                int failure = text && !error ? action(stream, text, length) : 0;
                if (failure)
                    error = failure;
            }
        }
        free(text);
    }
    return error;
}

/* io_write_disposable() reports a stream's error with errno, which another thread got. */
static gb_status write_content(FILE *out, const void *file) {
    errno = for_each_chunk(file, write_chunk, out);
    return errno && !ferror(out) ? gb_fail(GB_NO_MEMORY, "out of memory for generated text")
                                 : GB_OK;
}

static bool matches(const char *path, const content *file) {
    FILE *in = fopen(path, "rbe");
    if (!in)
        return false;
    bool same = for_each_chunk(file, compare_chunk, in) == 0 && getc(in) == EOF;
    fclose(in);
    return same;
}

gb_status io_generated_path(const char *folder, const gb_file *file, uint64_t seed,
                            char path[PATH_MAX]) {
    if (!*folder ||
        snprintf(path, PATH_MAX, "%s/%s-%s-%zux%zu-seed%" PRIu64 ".%s", folder, file->kind,
                 file->role, file->rows, file->columns, seed, file->extension) >= PATH_MAX)
        return gb_fail(GB_INVALID, "the data folder's name is %s", *folder ? "too long" : "empty");
    return GB_OK;
}

double io_generated_bytes_missing(const char *path, const gb_file *file) {
    struct stat facts;
    bool present = stat(path, &facts) == 0 && (double)facts.st_size > 0.9 * file->expected_bytes;
    return present ? 0 : file->expected_bytes;
}

/* Asks the nearest folder that exists, so that a refusal leaves none behind. */
static gb_status check_disk(const char *path, double bytes) {
    char folder[PATH_MAX];
    struct statvfs disk;
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = folder; slash;) {
        if ((slash = strrchr(folder, '/')))
            *slash = '\0';
        if (statvfs(!slash ? "." : *folder ? folder : "/", &disk) != 0)
            continue;
        double room = (double)disk.f_bavail * (double)disk.f_frsize;
        if (disk.f_blocks > 0 && bytes > room)
            return gb_fail(GB_INVALID, "%s needs %s on the disk, and %s is free", path,
                           io_show_bytes(bytes).text, io_show_bytes(room).text);
        break;
    }
    return GB_OK;
}

gb_status io_ensure_generated(const char *folder, const gb_file *file, uint64_t seed,
                              char path[PATH_MAX], bool *written) {
    if (written)
        *written = false;
    GB_TRY(io_generated_path(folder, file, seed, path));
    size_t room = gb_product(file->items, file->item_room);
    if (room == 0 || room > PTRDIFF_MAX)
        return gb_fail(GB_INVALID, "%zu x %zu values cannot be generated: they need %s on the disk",
                       file->rows, file->columns, io_show_bytes(file->expected_bytes).text);

    GB_TRY(io_check_not_output(path));
    content source = {file, io_generated_key(file, seed)};
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return gb_fail(GB_INVALID, "%s is in the way: it is not a regular file", path);
    if (exists && matches(path, &source))
        return GB_OK;
    GB_TRY(check_disk(path, file->expected_bytes));
    GB_TRY(io_make_folders(folder));
    if (exists)
        io_note("%s was cut short or edited, and is written again", path);
    GB_TRY(io_write_disposable(path, write_content, &source));
    if (written)
        *written = true;
    return GB_OK;
}
