/* Of each file only the facts and the medians are kept, so that thousands fit in memory. */
#include "analysis/history.h"
#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/status.h"
#include "base/threads.h"
#include "results/imported.h"
#include "results/results_fields.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_READERS = 8 }; /* each holds a whole file */

typedef struct {
    const char **items;
    size_t count;
} path_list;

void history_free(history *all) {
    for (size_t i = 0; i < all->run_count; i++)
        results_free(&all->runs[i].kept);
    results_free(&all->store);
    *all = (history){0};
}

static gb_status share_text(history *all, const char *text, const char **shared) {
    *shared = text ? name_index_kept(&all->text_index, text) : NULL;
    if (!text || *shared)
        return GB_OK;
    GB_TRY(results_text(&all->store, shared, "%s", text));
    return name_index_add(&all->text_index, &all->store.owned, *shared, 0);
}

static gb_status find_subject(history *all, results *file, history_subject wanted, size_t *place) {
    const char *label = wanted.timing, *key = NULL;
    if (wanted.implementation &&
        !(label = arena_print(&file->owned, "%s/%s", label, wanted.implementation)))
        return GB_NO_MEMORY;
    if (!(key = arena_print(&file->owned, "%s\n%s", wanted.id, label)))
        return GB_NO_MEMORY;
    if (name_index_find(&all->subject_index, key, place))
        return GB_OK;
    history_subject added;
    GB_TRY(share_text(all, wanted.id, &added.id));
    GB_TRY(share_text(all, wanted.timing, &added.timing));
    GB_TRY(share_text(all, wanted.implementation, &added.implementation));
    GB_TRY(share_text(all, label, &added.label));
    GB_TRY(share_text(all, key, &key));
    *place = all->subject_count;
    GB_TRY(name_index_add(&all->subject_index, &all->store.owned, key, *place));
    return results_append(&all->store, &all->subjects, &all->subject_count, &added, 1,
                          sizeof added);
}

/* An only implementation has no line of its own, which would repeat the timing's. */
static gb_status keep_timing(history *all, results *file, const case_result *measured,
                             const timing_result *whole) {
    history_run *run = &all->runs[all->run_count - 1];
    size_t rivals = whole->implementations.count > 1 ? whole->implementations.count : 0;
    for (size_t i = 0; i <= rivals; i++) {
        const timing_result *timing = i ? &whole->implementations.items[i - 1] : whole;
        history_subject wanted = {measured->id, whole->name, i ? timing->name : NULL, NULL};
        history_reading reading = {.seconds = timing->seconds.value};
        if (timing->status != STATUS_OK)
            continue;
        GB_TRY(find_subject(all, file, wanted, &reading.subject));
        GB_TRY(share_text(all, measured->checksum, &reading.checksum));
        GB_TRY(share_text(all, timing->implementation, &reading.fastest));
        GB_TRY(results_append(&run->kept, &run->readings, &run->reading_count, &reading, 1,
                              sizeof reading));
    }
    return GB_OK;
}

static gb_status keep_run(history *all, const char *path, results *file) {
    GB_TRY(results_append(&all->store, &all->runs, &all->run_count,
                          &(history_run){.given = all->run_count}, 1, sizeof(history_run)));
    history_run *run = &all->runs[all->run_count - 1];
    GB_TRY(results_text(&run->kept, &run->file, "%s", path));
    for (const fact *each = file->facts; each < file->facts + file->fact_count; each++)
        GB_TRY(results_set_fact(&run->kept, each->name, each->value, each->is_number));
    run->revision = results_fact(&run->kept, "revision");
    run->date = results_fact(&run->kept, "date");
    for (const case_result *each = file->cases; each < file->cases + file->case_count; each++)
        for (size_t i = 0; i < each->timings.count; i++)
            GB_TRY(keep_timing(all, file, each, &each->timings.items[i]));
    for (size_t i = 0; i < file->warning_count; i++)
        if (strcmp(file->warnings[i].code, WARNING_UNCHECKED) == 0)
            GB_TRY(results_add_warning(&all->store, WARNING_UNCHECKED, file->warnings[i].message));
    return GB_OK;
}

/* The length of the list of numbers that begins at `text`, or 0 if there is none. */
static size_t numbers_at(const char *text) {
    size_t inside = *text == '[' ? strspn(text + 1, "0123456789.eE+-, \t\r\n") : 0;
    return inside > 0 && text[1 + inside] == ']' ? inside + 2 : 0;
}

/* The samples are most of a file, and reading them would take most of the time. Inside a string the
 * key's last quote would be escaped, so it matches only keys. Lines keep their numbers. */
static size_t drop_samples(char *text, size_t length) {
    static const char key[] = "\"samples\":";
    char *from = text, *to = text, *end = text + length;
    for (char *at = text; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at += strlen(key) + strspn(at + strlen(key), " \t");
        size_t span = numbers_at(at);
        if (span == 0)
            continue;
        to = (char *)memmove(to, from, (size_t)(at + 1 - from)) + (at + 1 - from);
        from = at + span - 1;
        while ((at = memchr(at + 1, '\n', (size_t)(from - at - 1))))
            *to++ = '\n';
        at = from;
    }
    memmove(to, from, (size_t)(end - from));
    return (size_t)(to - text + end - from);
}

static gb_status skip(history *all, const char *path) {
    struct history_skip added;
    GB_TRY(results_text(&all->store, &added.reason, "%s", gb_last_error()));
    GB_TRY(results_text(&all->store, &added.file, "%s", path));
    return results_append(&all->store, &all->skipped, &all->skipped_count, &added, 1, sizeof added);
}

/* Sets `is_history` for this command's own JSON, which is no input and may be replaced. */
static gb_status parse_file(const char *path, results *file, bool *is_history) {
    static const char own[] = "\"" HISTORY_SCHEMA_NAME "\"";
    char *text = NULL;
    size_t length = 0;
    GB_TRY(io_read_file(path, RESULTS_MAX_BYTES, &text, &length));
    *is_history = strncmp(text + strspn(text, "{ \t\n"), own, strlen(own)) == 0;
    gb_status status =
        *is_history ? GB_OK : results_parse(path, text, drop_samples(text, length), file);
    free(text);
    return status;
}

static gb_status take_file(history *all, const char *path, gb_status parsed, results *file) {
    if (parsed == GB_NO_MEMORY)
        return parsed;
    GB_TRY(parsed == GB_OK ? keep_run(all, path, file) : skip(all, path));
    return io_claim_input(path);
}

/* Parsing is nearly all of the work, so threads share it, and take turns for the rest. */
static gb_status read_files(history *all, const path_list *paths) {
    gb_status status = GB_OK;
    char message[GB_MESSAGE_SIZE] = "";
#pragma omp parallel for ordered schedule(dynamic) num_threads(                                    \
    gb_team((int)gb_min(gb_min(paths->count, MOST_READERS), (size_t)gb_usable_cores())))
    for (size_t i = 0; i < paths->count; i++) {
        results file = {0};
        bool is_history = false;
        gb_status parsed = parse_file(paths->items[i], &file, &is_history);
#pragma omp ordered
        if (status == GB_OK && !is_history &&
            (status = take_file(all, paths->items[i], parsed, &file)) != GB_OK)
            snprintf(message, sizeof message, "%s", gb_last_error());
        results_free(&file);
    }
    return status == GB_OK ? GB_OK : gb_fail(status, "%s", message);
}

static int by_natural_name(const FTSENT **left, const FTSENT **right) {
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

static gb_status add_entry(history *all, FTS *walk, FTSENT *entry, path_list *paths) {
    const char *extension = strrchr(entry->fts_name, '.');
    bool was_named = entry->fts_level == FTS_ROOTLEVEL;
    if (!was_named && entry->fts_name[0] == '.') {
        (void)fts_set(walk, entry, FTS_SKIP); /* fails only for an unknown instruction */
        return GB_OK;
    }
    if (entry->fts_info == FTS_DNR) {
        gb_set_error("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        return skip(all, entry->fts_path);
    }
    if (entry->fts_info == FTS_NS && was_named && strcmp(entry->fts_path, "-") != 0)
        return gb_fail(GB_INVALID, "cannot read %s: %s", entry->fts_path,
                       strerror(entry->fts_errno));
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
        return GB_OK;
    bool is_result =
        extension && strcasecmp(extension, ".json") == 0 && !io_is_stream(entry->fts_path);
    if (!was_named && !is_result)
        return GB_OK;
    const char *path = arena_print(&all->store.owned, "%s", entry->fts_path);
    return path ? results_append(&all->store, &paths->items, &paths->count, &path, 1, sizeof path)
                : GB_NO_MEMORY;
}

static gb_status list_files(history *all, const char *path, path_list *paths) {
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_natural_name);
    if (!walk)
        return gb_fail(GB_INVALID, "cannot read '%s': %s", path, strerror(errno));
    gb_status status = GB_OK;
    for (FTSENT *entry; status == GB_OK && (errno = 0, entry = fts_read(walk));)
        status = add_entry(all, walk, entry, paths);
    if (status == GB_OK && errno != 0)
        status = gb_fail(GB_FAILED, "cannot list %s: %s", path, strerror(errno));
    fts_close(walk);
    return status;
}

gb_status history_read(history *all, char *const *names, size_t count) {
    path_list paths = {0};
    for (size_t i = 0; i < count; i++)
        GB_TRY(list_files(all, names[i], &paths));
    return paths.count > 0 ? read_files(all, &paths) : GB_OK;
}
