/* For each compiler command the cache holds a list of the files that went into it, and an object
 * that is named after their contents. Times are not trusted: checkouts and quick edits defeat them.
 */
#include "harness/compile.h"

#include "base/checksum.h"
#include "base/claims.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/status.h"
#include "harness/compiler.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30 };

const option build_options[] = {
    {.name = "flags",
     .type = OPTION_TEXTS,
     .offset = offsetof(build_settings, flags),
     .value_name = "TEXT",
     .help = "for the compiler of a workload's source, such as '-DTILE=32 -lblas'; repeatable"},
    {0},
};

typedef struct {
    char *bytes;
    size_t length;
} file_content;

static gb_status write_content(FILE *out, const void *untyped) {
    const file_content *content = untyped;
    fwrite(content->bytes, 1, content->length, out);
    return GB_OK;
}

static gb_status add_file(uint64_t *checksum, const char *path) {
    file_content content = {0};
    GB_TRY(io_claim_input(path));
    GB_TRY(io_read_file(path, LARGEST_FILE, &content.bytes, &content.length));
    *checksum = io_checksum(*checksum, content.bytes, content.length);
    free(content.bytes);
    return GB_OK;
}

gb_status take_object(const char *path, built_object *object) {
    if (!realpath(path, object->path))
        return gb_fail(GB_INVALID, "cannot read %s: %s", path, strerror(errno));
    object->checksum = io_checksum(0, basename(path), strlen(basename(path)));
    return add_file(&object->checksum, path);
}

static gb_status cached(char path[PATH_MAX], uint64_t identity, const char *ending) {
    char name[NAME_MAX];
    snprintf(name, sizeof name, "workloads/%016" PRIx64 "%s", identity, ending);
    return cache_path(path, name);
}

static gb_status name_object(uint64_t identity, const file_content *list, built_object *object) {
    object->checksum = identity;
    for (const char *path = list->bytes; path < list->bytes + list->length;
         path += strlen(path) + 1)
        GB_TRY(add_file(&object->checksum, path));
    char ending[32];
    snprintf(ending, sizeof ending, "-%016" PRIx64 ".so", object->checksum);
    return cached(object->path, identity, ending);
}

static bool is_cached(uint64_t identity, const char *list_path, built_object *object) {
    file_content list = {0};
    bool found = io_read_file(list_path, LARGEST_FILE, &list.bytes, &list.length) == GB_OK &&
                 name_object(identity, &list, object) == GB_OK && access(object->path, R_OK) == 0;
    free(list.bytes);
    return found;
}

/* Each edit would otherwise leave an object behind. */
static void remove_earlier_object(const char *record_path, const char *current) {
    char earlier[NAME_MAX + 1] = "", path[PATH_MAX], name[PATH_MAX];
    if (readlink(record_path, earlier, NAME_MAX) > 0 && strcmp(earlier, basename(current)) != 0 &&
        path_join(name, "workloads", earlier) == GB_OK && cache_path(path, name) == GB_OK)
        (void)unlink(path);
    (void)unlink(record_path);
    (void)!symlink(basename(current), record_path); /* failing costs only disk space */
}

/* The files are read before the compiler reads them, so that an edit meanwhile is noticed next
 * time. */
static gb_status build(compiler *tool, uint64_t identity, const char *list_path, file_content *list,
                       built_object *object) {
    char path[PATH_MAX];
    GB_TRY(cache_path(path, "workloads"));
    if (io_make_folders(path) != GB_OK)
        return gb_fail(GB_INVALID, "%s; set XDG_CACHE_HOME to a folder for compiled workloads",
                       gb_last_error());
    GB_TRY(compiler_list_files(tool, &list->bytes, &list->length));
    GB_TRY(name_object(identity, list, object));
    GB_TRY(compiler_build(tool, path));
    file_content built = {0};
    GB_TRY(io_read_file(path, LARGEST_FILE, &built.bytes, &built.length));
    gb_status status = io_write_atomically(object->path, write_content, &built);
    free(built.bytes);
    GB_TRY(status);
    GB_TRY(cached(path, identity, ".latest"));
    remove_earlier_object(path, object->path);
    return io_write_atomically(list_path, write_content, list);
}

static gb_status find_or_build(compiler *tool, built_object *object) {
    char list_path[PATH_MAX];
    uint64_t identity = compiler_identity(tool);
    GB_TRY(cached(list_path, identity, ".files"));
    if (is_cached(identity, list_path, object))
        return GB_OK;
    if (isatty(STDERR_FILENO))
        gb_note("compiling %s", tool->source);
    file_content list = {0};
    gb_status status = build(tool, identity, list_path, &list, object);
    free(list.bytes);
    return status;
}

gb_status compile_source(const char *source, const build_settings *settings, built_object *object) {
    compiler tool = {0};
    gb_status status = compiler_choose(&tool, source, settings);
    if (status == GB_OK)
        status = find_or_build(&tool, object);
    compiler_free(&tool);
    return status;
}
