#include "harness/workloads.h"

#include "base/status.h"
#include "harness/isolate.h"

#include "registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DECLARE(name) extern const gb_workload_entry name##_workload;
#define ADDRESS(name) &name##_workload,
EACH_WORKLOAD(DECLARE)
static const gb_workload_entry *const built_in[] = {EACH_WORKLOAD(ADDRESS)};

static struct {
    workload *first, *last;
    option *option_rows;
    size_t option_count;
    arena owned;
} known;

static gb_status list_options(const workload *kind) {
    size_t count = known.option_count + kind->options.count;
    option *rows = arena_allocate(&known.owned, count + 1, sizeof *rows);
    if (!rows)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        rows[i] = i < known.option_count ? known.option_rows[i]
                                         : kind->option_rows[i - known.option_count];
    known.option_rows = rows;
    known.option_count = count;
    return GB_OK;
}

static gb_status add_workload_from(const gb_workload_entry *entry, const char *default_name) {
    workload *kind = arena_allocate(&known.owned, 1, sizeof *kind);
    if (!kind)
        return GB_NO_MEMORY;
    GB_TRY(workload_define(kind, entry, default_name));
    GB_TRY(list_options(kind));
    *(known.last ? &known.last->next : &known.first) = kind;
    known.last = kind;
    return GB_OK;
}

gb_status workloads_start(void) {
    for (size_t i = known.first ? GB_COUNT_OF(built_in) : 0; i < GB_COUNT_OF(built_in); i++)
        GB_TRY(add_workload_from(built_in[i], NULL));
    return GB_OK;
}

const workload *workloads_first(void) {
    return known.first;
}

const option *workloads_option_rows(void) {
    return known.option_rows;
}

static bool is_shared_object(const char *path) {
    const char *name = basename(path), *extension = strrchr(name, '.');
    return (extension && strcmp(extension, ".so") == 0) || strstr(name, ".so.");
}

bool is_workload_file(const char *word) {
    return is_shared_object(word) || is_source_file(word);
}

const workload *find_workload(const char *name) {
    char names[GB_MESSAGE_SIZE / 2] = "";
    for (const workload *each = known.first; each && !each->source; each = each->next) {
        if (strcasecmp(each->view.name, name) == 0)
            return each;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s, ", each->view.name);
    }
    gb_set_error("'%s' is not a workload; choose from %sor name a .c, .cpp, .cu or .so file", name,
                 names);
    return NULL;
}

/* The file's own, without its extensions and a library's prefix. */
static const char *name_after(const char *path) {
    const char *name = basename(path), *versioned = strstr(name, ".so.");
    const char *end = versioned ? versioned : strrchr(name, '.');
    if (is_shared_object(path) && strncmp(name, "lib", 3) == 0 && end > name + 3)
        name += 3;
    char *stem = arena_print(&known.owned, "%.*s", (int)gb_min((size_t)(end - name), 63), name);
    for (char *at = stem; at && *at; at++)
        if (*at == ',' || *at == '=' || (unsigned char)*at < ' ')
            *at = '-';
    return stem;
}

/* It is never closed: its texts, and maybe a CUDA runtime's exit handlers, live in it. */
static gb_status load(const char *source, const built_object *object, const workload **kind) {
    for (*kind = known.first; *kind; *kind = (*kind)->next)
        if ((*kind)->source && (*kind)->code_checksum == object->checksum)
            return GB_OK;
    void *library = dlopen(object->path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return gb_fail(GB_INVALID, "it does not load: %s%s", dlerror(),
                       is_shared_object(source) ? "" : "; name its libraries with --flags");
    const gb_workload_entry *entry = dlsym(library, "gb_workload_entry_point");
    if (!entry)
        return gb_fail(GB_INVALID, "it has no GB_WORKLOAD(); 'gpubench new' writes an example");
    const char *name = name_after(source), *kept = arena_print(&known.owned, "%s", source);
    GB_TRY(name && kept ? add_workload_from(entry, name) : GB_NO_MEMORY);
    known.last->source = kept;
    known.last->code_checksum = object->checksum;
    *kind = known.last;
    return GB_OK;
}

gb_status workloads_open(const char *word, const build_settings *build, const workload **kind) {
    if (!build || !is_workload_file(word))
        return (*kind = find_workload(word)) ? GB_OK : GB_INVALID;
    built_object object;
    GB_TRY(is_shared_object(word) ? take_object(word, &object)
                                  : compile_source(word, build, &object));
    foreign_stretch stretch = foreign_code_begin(word);
    gb_status status = load(word, &object, kind);
    foreign_code_end(stretch);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", word, gb_last_error());
}
