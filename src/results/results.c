#include "results/results.h"

#include "base/status.h"
#include "results/released.h"
#include "results/results_fields.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

const char *const status_names[] = {"absent", "ok",    "unavailable", "skipped",
                                    "failed", "wrong", NULL};
const char *const phase_names[] = {"allocate", "plan", "upload", "compute",
                                   "download", "free", NULL};
const char *const precision_names[] = {"f32", "f64", "tf32", "split32", NULL};

void results_free(results *run) {
    arena_free(&run->owned);
    *run = (results){0};
}

void *results_allocate(results *run, size_t count, size_t element_size) {
    return arena_allocate(&run->owned, count, element_size);
}

/* JSON must be UTF-8, and a file's name need not be. */
gb_status mask_invalid_bytes(char *text) {
    while (*text && isascii(*text)) /* opening a decoder takes longer than the rest of a read */
        text++;
    if (!*text)
        return GB_OK;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        return gb_fail(GB_FAILED, "iconv_open failed: %s", strerror(errno));
    for (size_t left = strlen(text); left > 0;) {
        wchar_t discarded[64] = {0};
        char *out = (char *)discarded;
        size_t room = sizeof discarded;
        if (iconv(decoder, &text, &left, &out, &room) == (size_t)-1 && errno != E2BIG)
            *text = '?';
    }
    iconv_close(decoder);
    return GB_OK;
}

gb_status results_text(results *run, const char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *kept = arena_vprint(&run->owned, format, arguments);
    va_end(arguments);
    *text = kept;
    return kept ? mask_invalid_bytes(kept) : GB_NO_MEMORY;
}

/* A list's room is the next power of two, so that it needs no field for it. */
static size_t room_for(size_t count) {
    size_t room = count > 0;
    while (room < count)
        room *= 2;
    return room;
}

gb_status results_append(results *run, void *list, size_t *count, const void *items, size_t added,
                         size_t size) {
    char *all = NULL;
    memcpy(&all, list, sizeof all);
    if (*count + added > room_for(*count)) {
        char *grown = results_allocate(run, room_for(*count + added), size);
        if (!grown)
            return GB_NO_MEMORY;
        if (*count > 0)
            memcpy(grown, all, *count * size);
        all = grown;
        memcpy(list, &all, sizeof all);
    }
    if (added > 0)
        memcpy(all + *count * size, items, added * size);
    *count += added;
    return GB_OK;
}

/* Adds an item under `key`, which `run` owns, or replaces the one that is there. */
static gb_status put(results *run, name_index *index, const char *key, void *list, size_t *count,
                     const void *item, size_t size) {
    size_t place = *count;
    if (!name_index_find(index, key, &place)) {
        GB_TRY(results_append(run, list, count, item, 1, size));
        return name_index_add(index, &run->owned, key, place);
    }
    char *all = NULL;
    memcpy(&all, list, sizeof all);
    memmove(all + place * size, item, size);
    return GB_OK;
}

const char *results_fact(const results *run, const char *name) {
    size_t place = 0;
    return name_index_find(&run->fact_index, name, &place) ? run->facts[place].value : NULL;
}

gb_status results_set_fact(results *run, const char *name, const char *value, bool is_number) {
    fact added = {.is_number = is_number};
    GB_TRY(results_text(run, &added.name, "%s", name));
    if (value)
        GB_TRY(results_text(run, &added.value, "%s", value));
    return put(run, &run->fact_index, added.name, &run->facts, &run->fact_count, &added,
               sizeof added);
}

gb_status results_add_warning(results *run, const char *code, const char *message) {
    warning added = {code, message};
    const char *key = NULL;
    GB_TRY(fields_own(run, warning_fields, &added));
    GB_TRY(results_text(run, &key, "%zu %s%s", strlen(code), code, message));
    return put(run, &run->warning_index, key, &run->warnings, &run->warning_count, &added,
               sizeof added);
}

gb_status results_describe_workload(results *run, const workload_description *described) {
    workload_description copy = *described;
    metric_description *metrics = results_allocate(run, copy.metric_count, sizeof *metrics);
    if (!metrics)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < copy.metric_count; i++) {
        metrics[i] = described->metrics[i];
        GB_TRY(results_text(run, &metrics[i].name, "%s", metrics[i].name));
        GB_TRY(fields_own(run, metric_fields, &metrics[i]));
    }
    copy.metrics = metrics;
    GB_TRY(results_text(run, &copy.name, "%s", copy.name));
    GB_TRY(fields_own(run, workload_fields, &copy));
    return put(run, &run->workload_index, copy.name, &run->workloads, &run->workload_count, &copy,
               sizeof copy);
}

const workload_description *results_workload(const results *run, const char *name) {
    static const workload_description unknown = {0};
    size_t place = 0;
    if (name_index_find(&run->workload_index, name, &place))
        return &run->workloads[place];
    return released_workload(name) ? released_workload(name) : &unknown;
}

gb_status figures_add(results *run, figure_list *list, const char *name, double value) {
    figure added = {.value = value};
    GB_TRY(results_text(run, &added.name, "%s", name));
    return results_append(run, &list->items, &list->count, &added, 1, sizeof added);
}

double figures_find(const figure_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return list->items[i].value;
    return NAN;
}

gb_status series_append(results *run, series *list, const double *values, size_t count) {
    return results_append(run, &list->values, &list->count, values, count, sizeof *values);
}

case_result *results_find_case(const results *run, const char *id) {
    size_t place = 0;
    return name_index_find(&run->case_index, id, &place) ? &run->cases[place] : NULL;
}

gb_status results_put_case(results *run, const case_result *measured) {
    return put(run, &run->case_index, measured->id, &run->cases, &run->case_count, measured,
               sizeof *measured);
}

gb_status results_add_crossover(results *run, const crossover_result *found) {
    return results_append(run, &run->crossovers, &run->crossover_count, found, 1, sizeof *found);
}
