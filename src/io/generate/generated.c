/* Making a file's text again costs less than parsing it. So a file is checked by comparing it with
 * what would be written, and needs no checksum, lock or second file to go stale. Runs that share a
 * folder at worst replace a file with the same bytes. */
#include "io/generate/generated.h"

#include "base/capacity.h"
#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/status.h"
#include "io/generate/draws.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    CHUNK_VALUES = 32768,
    VALUE_ROOM = 2 * IO_NUMBER_SIZE, /* a label, an index and a value */
    MAX_THREADS = 16,
    PAPER_MEAN = 180000, /* 0.018 */
    PAPER_DEVIATION = IO_DRAW_SCALE / 10,
    RINGS_FLIP_ONE_IN = 20,
};

typedef struct {
    io_distribution distribution;
    size_t columns, count;
    uint64_t value_key, label_key;
} content;

static bool has_labels(io_distribution distribution) {
    return distribution == IO_SVM_PAPER || distribution == IO_SVM_RINGS;
}

static content content_of(const io_recipe *recipe) {
    uint64_t key = io_checksum(recipe->seed, recipe->role, strlen(recipe->role));
    key = io_draw_bits(key, recipe->distribution);
    return (content){recipe->distribution, recipe->columns, recipe->rows * recipe->columns,
                     io_draw_bits(key, 0), io_draw_bits(key, 1)};
}

static bool is_positive(const content *file, size_t row) {
    uint64_t bits = io_draw_bits(file->label_key, row);
    if (file->distribution == IO_SVM_PAPER)
        return bits >> 63;
    /* The mean square is 1/3. Each term is exact, so the sum is the same everywhere. */
    double excess = 0;
    for (size_t i = 0; i < file->columns; i++) {
        int64_t x = io_draw_uniform(file->value_key, row * file->columns + i);
        excess += (double)(3 * x * x - (int64_t)IO_DRAW_SCALE * IO_DRAW_SCALE);
    }
    return (excess > 0) != (bits % RINGS_FLIP_ONE_IN == 0);
}

/* Seven decimals: 10 added before them keeps their zeros, and its digits then make way for the
 * units and the point. */
static char *put_value(char *text, int64_t value) {
    uint64_t size = (uint64_t)llabs(value);
    *text = '-';
    text += value < 0;
    char *end = io_format_count(text, size % IO_DRAW_SCALE + 10 * (uint64_t)IO_DRAW_SCALE);
    text[0] = (char)('0' + size / IO_DRAW_SCALE);
    text[1] = '.';
    return end;
}

static size_t format_chunk(const content *file, size_t chunk, char *text) {
    size_t first = chunk * CHUNK_VALUES, last = gb_min(first + CHUNK_VALUES, file->count);
    size_t column = first % file->columns;
    bool labelled = has_labels(file->distribution), positive = false;
    char *next = text;
    for (size_t i = first; i < last; i++) {
        if (labelled && (column == 0 || i == first))
            positive = is_positive(file, i / file->columns);
        if (labelled && column == 0)
            next = stpcpy(next, positive ? "+1 " : "-1 ");
        if (labelled) {
            next = io_format_count(next, column + 1);
            *next++ = ':';
        }
        next = put_value(next, file->distribution == IO_SVM_PAPER
                                   ? (positive ? PAPER_MEAN : -PAPER_MEAN) +
                                         io_draw_normal(file->value_key, i, PAPER_DEVIATION)
                                   : io_draw_uniform(file->value_key, i));
        column = column + 1 < file->columns ? column + 1 : 0;
        *next++ = column ? ' ' : '\n';
    }
    return (size_t)(next - text);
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
static int for_each_chunk(const content *file, chunk_action *action, FILE *stream) {
    size_t chunks = gb_divide_up(file->count, CHUNK_VALUES);
    atomic_int error = 0;
#pragma omp parallel num_threads(gb_min(gb_min(chunks, MAX_THREADS), (size_t)gb_usable_cores()))
    {
        char *text = malloc(gb_min(file->count, CHUNK_VALUES) * VALUE_ROOM);
        if (!text)
            error = ENOMEM;
#pragma omp for ordered schedule(dynamic)
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            size_t length = text && !error ? format_chunk(file, chunk, text) : 0;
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

static bool name_file(const char *folder, const io_recipe *recipe, char path[PATH_MAX]) {
    static const char *const kinds[] = {[IO_MATRIX] = "matrix",
                                        [IO_SIGNAL] = "signal",
                                        [IO_SVM_PAPER] = "svm-paper",
                                        [IO_SVM_RINGS] = "svm-rings"};
    return snprintf(path, PATH_MAX, "%s/%s-%s-%zux%zu-seed%" PRIu64 ".%s", folder,
                    kinds[recipe->distribution], recipe->role, recipe->rows, recipe->columns,
                    recipe->seed, has_labels(recipe->distribution) ? "libsvm" : "txt") < PATH_MAX;
}

static double expected_bytes(const io_recipe *recipe) {
    double columns = (double)recipe->columns;
    double row = 10.5 * columns; /* half the values have a sign */
    if (has_labels(recipe->distribution)) {
        row += 3 + columns; /* the label and the colons, and then the indices' digits */
        for (int digit = 0; pow(10, digit) <= columns; digit++)
            row += columns + 1 - pow(10, digit);
    }
    return row * (double)recipe->rows;
}

double io_generated_bytes_missing(const char *folder, const io_recipe *recipe) {
    char path[PATH_MAX];
    struct stat facts;
    double bytes = expected_bytes(recipe);
    bool present = name_file(folder, recipe, path) && stat(path, &facts) == 0 &&
                   (double)facts.st_size > 0.9 * bytes;
    return present ? 0 : bytes;
}

gb_status io_check_generated_place(const char *folder, const io_recipe *recipe) {
    char path[PATH_MAX];
    return name_file(folder, recipe, path) ? io_check_not_output(path) : GB_OK;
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

gb_status io_ensure_generated(const char *folder, const io_recipe *recipe, char path[PATH_MAX],
                              bool *written) {
    if (written)
        *written = false;
    if (!*folder || !name_file(folder, recipe, path))
        return gb_fail(GB_INVALID, "the data folder's name is %s", *folder ? "too long" : "empty");
    size_t count = gb_product(recipe->rows, recipe->columns);
    if (count == 0 || count > PTRDIFF_MAX / VALUE_ROOM)
        return gb_fail(GB_INVALID, "%zu x %zu values cannot be generated: they need %s on the disk",
                       recipe->rows, recipe->columns, io_show_bytes(expected_bytes(recipe)).text);

    GB_TRY(io_check_not_output(path));
    content file = content_of(recipe);
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return gb_fail(GB_INVALID, "%s is in the way: it is not a regular file", path);
    if (exists && matches(path, &file))
        return GB_OK;
    GB_TRY(check_disk(path, expected_bytes(recipe)));
    GB_TRY(io_make_folders(folder));
    if (exists)
        io_note("%s was cut short or edited, and is written again", path);
    GB_TRY(io_write_disposable(path, write_content, &file));
    if (written)
        *written = true;
    return GB_OK;
}
