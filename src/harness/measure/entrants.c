#include "harness/measure/entrants.h"

#include "base/span.h"
#include "base/status.h"

#include <math.h>

/* Takes the next name off a list with commas between. False at its end. */
static bool next_name(const char **list, io_span *name) {
    if (!*list)
        return false;
    const char *end = *list + strcspn(*list, ",");
    *name = io_trim((io_span){*list, end});
    *list = *end ? end + 1 : NULL;
    return true;
}

static bool is_named(const char *list, const char *wanted) {
    for (io_span name; next_name(&list, &name);)
        if (io_same_text(name, io_span_of(wanted)))
            return true;
    return false;
}

static const cpu_library *libraries;

void entrants_use_libraries(const cpu_library *first) {
    libraries = first;
}

static gb_status add_entrant(entrant made, arena *owner, pointer_list *all) {
    entrant *added = arena_allocate(owner, 1, sizeof *added);
    if (!added || !made.name)
        return GB_NO_MEMORY;
    *added = made;
    return pointer_list_add(all, owner, added);
}

static bool calls_a_library(const gb_implementation *code) {
    return code->side == GB_ON_CPU && code->routines;
}

/* A library's name is enough, unless another implementation would then have it too. */
static const char *name_with(const workload *kind, const gb_implementation *code,
                             const cpu_library *library, arena *owner) {
    for (size_t i = 0; i < kind->implementations.count; i++) {
        const gb_implementation *other = workload_implementation(kind, i);
        if (other != code && (calls_a_library(other) || strcmp(other->name, library->name) == 0))
            return arena_print(owner, "%s-%s", code->name, library->name);
    }
    return library->name;
}

static gb_status add_with_libraries(const workload *kind, const gb_implementation *code,
                                    arena *owner, pointer_list *all) {
    gb_routines routines = GB_BLAS_ROUTINES;
    GB_TRY(routines_named(code->routines, &routines));
    for (const cpu_library *library = libraries; library; library = library->next)
        if (library->routines & GB_OFFERS(routines))
            GB_TRY(add_entrant(
                (entrant){name_with(kind, code, library, owner), code, library->optional, library},
                owner, all));
    return GB_OK;
}

static gb_status list_present(const workload *kind, gb_side side, arena *owner, pointer_list *all) {
    for (size_t i = 0; i < kind->implementations.count; i++) {
        const gb_implementation *code = workload_implementation(kind, i);
        if (code->side == side)
            GB_TRY(calls_a_library(code)
                       ? add_with_libraries(kind, code, owner, all)
                       : add_entrant((entrant){.name = code->name, .code = code}, owner, all));
    }
    return GB_OK;
}

gb_status entrants_advise(const planned_case *planned, results *run) {
    const workload *kind = planned->spec.workload;
    for (size_t i = 0; i < kind->implementations.count; i++) {
        const gb_implementation *code = workload_implementation(kind, i);
        gb_routines routines = GB_BLAS_ROUTINES;
        if (!calls_a_library(code))
            continue;
        GB_TRY(routines_named(code->routines, &routines));
        GB_TRY(libraries_advise(run, libraries, routines));
    }
    return GB_OK;
}

gb_status entrants_list(const planned_case *planned, gb_side side, arena *owner,
                        pointer_list *entrants) {
    pointer_list all = {0};
    *entrants = (pointer_list){0};
    GB_TRY(list_present(planned->spec.workload, side, owner, &all));
    for (size_t i = 0; i < all.count; i++) {
        entrant *each = all.items[i];
        if (!is_named(planned->measure.implementations, each->name))
            continue;
        each->optional = false;
        GB_TRY(pointer_list_add(entrants, owner, each));
    }
    *entrants = entrants->count > 0 ? *entrants : all;
    return GB_OK;
}

static gb_status check_name(const pointer_list *all, io_span name) {
    char known[GB_MESSAGE_SIZE / 2] = "";
    for (size_t i = 0; i < all->count; i++) {
        const char *other = ((const entrant *)all->items[i])->name;
        size_t used = strlen(known);
        if (io_same_text(name, io_span_of(other)))
            return GB_OK;
        if (!is_named(known, other))
            snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", other);
    }
    return gb_fail(GB_INVALID, "--implementations: '%s' is not one of %s", io_show(name).text,
                   known);
}

static gb_status check_names(const case_list *list, arena *owner) {
    pointer_list all = {0};
    const workload *listed = NULL;
    for (const planned_case *each = list->first; each; each = each->next)
        if (each->measure.implementations && each->spec.workload != listed) {
            listed = each->spec.workload;
            GB_TRY(list_present(listed, GB_ON_CPU, owner, &all));
            GB_TRY(list_present(listed, GB_ON_GPU, owner, &all));
        }
    for (const planned_case *each = list->first; each; each = each->next) {
        const char *names = each->measure.implementations;
        for (io_span name; next_name(&names, &name);)
            GB_TRY(check_name(&all, name));
    }
    return GB_OK;
}

gb_status entrants_check_names(const case_list *list) {
    arena owner = {0};
    gb_status status = check_names(list, &owner);
    arena_free(&owner);
    return status;
}

double entrant_time_limit(const entrant *self, double asked, double best_seconds) {
    /* On one thread, a library may be slower by the count of cores, and then by this much. */
    const double slowest_ratio = 20, least_seconds = 30;
    if (asked > 0 || !self->library || self->library->is_default || !isfinite(best_seconds))
        return asked;
    return ceil(least_seconds + slowest_ratio * gb_usable_cores() * best_seconds);
}

gb_status entrant_open(const entrant *self, int gpu_index, gb_device **device) {
    if (self->code->side == GB_ON_GPU)
        return gb_open_gpu(gpu_index, device);
    if (self->library && self->library->failure)
        return gb_fail(GB_FAILED, "%s", self->library->failure);
    GB_TRY(gb_open_cpu(device));
    return self->library ? gb_use_library(*device, self->library->file) : GB_OK;
}
