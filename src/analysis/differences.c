/* What, apart from the times, differs between two runs. */
#include "analysis/comparison.h"
#include "base/status.h"
#include "results/results_fields.h"

#include <string.h>

const char *const difference_names[] = {"hardware", "data", NULL};

const char *const hardware_facts[] = {"cpu", "usable_cores", "gpu", NULL};

static const char *const routine_facts[] = {"date", "command", "name", "no_gpu_reason", NULL};

/* A measured peak differs from run to run, and the code is what a comparison is about. */
static bool is_routine(const char *name) {
    return choice_index(routine_facts, name) >= 0 || strstr(name, "_peak_") ||
           strstr(name, "code_of_");
}

/* A file that does not record something contradicts nothing. */
static bool conflict(const char *base, const char *changed) {
    return base && changed && strcmp(base, changed) != 0;
}

/* A card that has gone is no refusal but a failure, which its timings will show. */
static gb_status check_hardware(const results *base, const results *changed) {
    for (const char *const *name = hardware_facts; *name; name++) {
        const char *before = results_fact(base, *name);
        const char *after = results_fact(changed, *name);
        if (conflict(before, after))
            return gb_fail(GB_INVALID,
                           "the hardware differs: %s was \"%s\" and is now \"%s\"; to compare all "
                           "the same, add --allow-different hardware",
                           *name, before, after);
    }
    return GB_OK;
}

static bool input_differs(const results *base, const case_result *measured) {
    const case_result *before = results_find_case(base, measured->id);
    return before && conflict(before->checksum, measured->checksum);
}

gb_status differences_check(const results *base, const results *changed, unsigned allowed) {
    if (!(allowed & DIFFERENT_HARDWARE))
        GB_TRY(check_hardware(base, changed));
    for (size_t i = 0; i < changed->case_count && !(allowed & DIFFERENT_DATA); i++)
        if (input_differs(base, &changed->cases[i]))
            return gb_fail(GB_INVALID,
                           "the input data of %s differs (another --seed or --input?); to compare "
                           "all the same, add --allow-different data",
                           changed->cases[i].id);
    return GB_OK;
}

gb_status differences_of_facts(const results *base, const results *changed, results *owner,
                               fact_change **changes, size_t *count) {
    for (size_t i = 0; i < base->fact_count + changed->fact_count; i++) {
        bool of_base = i < base->fact_count;
        const char *name = (of_base ? base->facts[i] : changed->facts[i - base->fact_count]).name;
        fact_change found = {name, results_fact(base, name), results_fact(changed, name)};
        bool differs = of_base
                           ? found.base && (!found.changed || conflict(found.base, found.changed))
                           : found.changed && !found.base;
        if (differs && !is_routine(name))
            GB_TRY(results_append(owner, changes, count, &found, 1, sizeof found));
    }
    return GB_OK;
}

/* Sets `is_new` unless the code was seen before. */
static gb_status see_code(name_index *seen, results *owner, const char *code, bool *is_new) {
    *is_new = !name_index_kept(seen, code);
    return *is_new ? name_index_add(seen, &owner->owned, code, 0) : GB_OK;
}

/* A warning that only one side has may be the change's cause. */
static gb_status note_own_warnings(const results *run, const char *side, const results *other,
                                   results *notes) {
    name_index seen = {0};
    bool is_new = false;
    for (size_t i = 0; i < other->warning_count; i++)
        GB_TRY(see_code(&seen, notes, other->warnings[i].code, &is_new));
    for (size_t i = 0; i < run->warning_count; i++) {
        const warning *own = &run->warnings[i];
        const char *text = NULL;
        GB_TRY(see_code(&seen, notes, own->code, &is_new));
        if (!is_new)
            continue;
        GB_TRY(results_text(notes, &text, "Only the %s run warns: %s", side, own->message));
        GB_TRY(results_add_warning(notes, own->code, text));
    }
    return GB_OK;
}

gb_status differences_list(const results *base, const results *changed, comparison *made) {
    GB_TRY(differences_of_facts(base, changed, &made->store, &made->changes, &made->change_count));
    for (size_t i = 0; i < changed->case_count; i++) {
        const char *text = NULL;
        if (!input_differs(base, &changed->cases[i]))
            continue;
        GB_TRY(results_text(&made->store, &text, "The input data of %s differs.",
                            changed->cases[i].id));
        GB_TRY(results_add_warning(&made->store, "different-data", text));
    }
    GB_TRY(note_own_warnings(base, "base", changed, &made->store));
    return note_own_warnings(changed, "new", base, &made->store);
}
