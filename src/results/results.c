#include "results/results.h"

#include "base/status.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

const char *const timing_names[] = {"cpu",        "cpu-serial",   "gpu",       "gpu-plain",
                                    "gpu-pinned", "gpu-resident", "gpu-first", NULL};
const char *const status_names[] = {"absent", "ok",    "unavailable", "skipped",
                                    "failed", "wrong", NULL};
const char *const phase_names[] = {"allocate", "plan", "upload", "compute",
                                   "download", "free", NULL};
const char *const precision_names[] = {"f32", "f64", "tf32", NULL};

void results_free(results *run) {
    arena_free(&run->owned);
    *run = (results){0};
}

void *results_allocate(results *run, size_t count, size_t element_size) {
    return arena_allocate(&run->owned, count, element_size);
}

/* JSON must be UTF-8, and a file's name need not be. */
gb_status mask_invalid_bytes(char *text) {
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

/* `list` is the address of the pointer to the items. */
static gb_status append(results *run, void *list, size_t *count, const void *items, size_t added,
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

static fact *find_fact(const results *run, const char *name) {
    for (size_t i = 0; i < run->fact_count; i++)
        if (strcmp(run->facts[i].name, name) == 0)
            return &run->facts[i];
    return NULL;
}

const char *results_fact(const results *run, const char *name) {
    const fact *found = find_fact(run, name);
    return found ? found->value : NULL;
}

gb_status results_set_fact(results *run, const char *name, const char *value, bool is_number) {
    fact added = {.is_number = is_number}, *known = find_fact(run, name);
    GB_TRY(results_text(run, &added.name, "%s", name));
    if (value)
        GB_TRY(results_text(run, &added.value, "%s", value));
    if (!known)
        return append(run, &run->facts, &run->fact_count, &added, 1, sizeof added);
    *known = added;
    return GB_OK;
}

gb_status results_add_warning(results *run, const char *code, const char *message) {
    warning added = {0};
    GB_TRY(results_text(run, &added.code, "%s", code));
    GB_TRY(results_text(run, &added.message, "%s", message));
    for (size_t i = 0; i < run->warning_count; i++)
        if (strcmp(run->warnings[i].code, added.code) == 0 &&
            strcmp(run->warnings[i].message, added.message) == 0)
            return GB_OK;
    return append(run, &run->warnings, &run->warning_count, &added, 1, sizeof added);
}

gb_status figures_add(results *run, figure_list *list, const char *name, double value) {
    figure added = {.value = value};
    GB_TRY(results_text(run, &added.name, "%s", name));
    return append(run, &list->items, &list->count, &added, 1, sizeof added);
}

double figures_find(const figure_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return list->items[i].value;
    return NAN;
}

gb_status series_append(results *run, series *list, const double *values, size_t count) {
    return append(run, &list->values, &list->count, values, count, sizeof *values);
}

case_result *results_find_case(const results *run, const char *id) {
    for (size_t i = 0; i < run->case_count; i++)
        if (strcmp(run->cases[i].id, id) == 0)
            return &run->cases[i];
    return NULL;
}

gb_status results_put_case(results *run, const case_result *measured) {
    case_result *known = results_find_case(run, measured->id);
    if (!known)
        return append(run, &run->cases, &run->case_count, measured, 1, sizeof *measured);
    *known = *measured;
    return GB_OK;
}

gb_status results_add_crossover(results *run, const crossover_result *found) {
    return append(run, &run->crossovers, &run->crossover_count, found, 1, sizeof *found);
}

timing_result timing_blank(timing_status status) {
    return (timing_result){.status = status,
                           .seconds = estimate_unknown(),
                           .calls_per_sample = NAN,
                           .error = NAN,
                           .tolerance = NAN,
                           .speedup = estimate_unknown(),
                           .gflops = NAN,
                           .gbytes_per_second = NAN,
                           .threads = NAN,
                           .device_seconds = NAN,
                           .cpu_seconds = estimate_unknown()};
}

void case_compute_speedups(case_result *measured) {
    const timing_result *cpu = &measured->timings[TIMING_CPU];
    estimate baseline = cpu->status == STATUS_OK ? cpu->seconds : estimate_unknown();
    for (int kind = TIMING_CPU + 1; kind < TIMING_COUNT; kind++) {
        timing_result *timing = &measured->timings[kind];
        timing->speedup =
            timing->status != STATUS_OK
                ? estimate_unknown()
                : estimate_ratio(kind == TIMING_GPU_FIRST ? timing->cpu_seconds : baseline,
                                 timing->seconds);
    }
}
