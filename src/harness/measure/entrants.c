#include "harness/measure/entrants.h"

#include "base/span.h"
#include "base/status.h"
#include "machine/libraries.h"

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

static gb_status list_present(const workload *kind, gb_side side, arena *owner, pointer_list *all) {
    for (size_t i = 0; i < kind->implementations.count; i++) {
        const gb_implementation *code = workload_implementation(kind, i);
        if (code->side != side)
            continue;
        entrant *added = arena_allocate(owner, 1, sizeof *added);
        GB_TRY(added ? pointer_list_add(all, owner, added) : GB_NO_MEMORY);
        *added = (entrant){.name = code->name, .code = code};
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

static void ignore_fact(void *sink, const char *name, const char *value) {
    (void)sink, (void)name, (void)value;
}

gb_status entrant_open(const entrant *self, int gpu_index, gb_device **device) {
    if (self->code->side == GB_ON_GPU)
        return gb_open_gpu(gpu_index, device);
    GB_TRY(gb_open_cpu(device));
    if (!self->code->routines)
        return GB_OK;
    /* Now, so that loading the library is not part of the CPU's first call. */
    gb_routines routines = GB_BLAS_ROUTINES;
    GB_TRY(routines_named(self->code->routines, &routines));
    return gb_describe_library(*device, routines, NULL, ignore_fact, NULL);
}
