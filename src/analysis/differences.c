/* What, apart from the times, differs between two runs. */
#include "analysis/comparison.h"
#include "base/host.h"
#include "base/status.h"

#include <string.h>

const char *const difference_names[] = {"hardware", "data", NULL};

/* The usual causes of a change first. Dates and command lines differ as a matter of course. */
static const char *const listed_facts[] = {
    "driver",   "cuda_driver",     "cuda_toolkit", "cublas",     "cufft",
    "openblas", "openblas_kernel", "fftw",         "compiler",   "build_flags",
    "version",  "commit",          "environment",  "os",         "host",
    "cpu",      "usable_cores",    "gpu",          "memory_mib", "gpu_pci_address"};

/* A file that does not record something contradicts nothing. */
static bool conflict(const char *base, const char *changed) {
    return base && changed && strcmp(base, changed) != 0;
}

/* A card that has gone is no refusal but a failure, which its timings will show. */
static gb_status check_hardware(const results *base, const results *changed) {
    static const char *const hardware[] = {"cpu", "usable_cores", "gpu"};
    for (size_t i = 0; i < GB_COUNT_OF(hardware); i++) {
        const char *before = results_fact(base, hardware[i]);
        const char *after = results_fact(changed, hardware[i]);
        if (conflict(before, after))
            return gb_fail(GB_INVALID,
                           "the hardware differs: %s was \"%s\" and is now \"%s\"; to compare all "
                           "the same, add --allow-different hardware",
                           hardware[i], before, after);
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

static gb_status list_facts(const results *base, const results *changed, comparison *made) {
    made->changes = results_allocate(&made->store, GB_COUNT_OF(listed_facts), sizeof(fact_change));
    if (!made->changes)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < GB_COUNT_OF(listed_facts); i++) {
        const char *before = results_fact(base, listed_facts[i]);
        const char *after = results_fact(changed, listed_facts[i]);
        if (conflict(before, after) || !before != !after)
            made->changes[made->change_count++] = (fact_change){listed_facts[i], before, after};
    }
    return GB_OK;
}

static bool has_warning(const results *run, const char *code) {
    for (size_t i = 0; i < run->warning_count; i++)
        if (strcmp(run->warnings[i].code, code) == 0)
            return true;
    return false;
}

/* A warning that only one side has may be the change's cause. */
static gb_status note_own_warnings(const results *run, const char *side, const results *other,
                                   results *notes) {
    for (size_t i = 0; i < run->warning_count; i++) {
        const warning *own = &run->warnings[i];
        const char *text = NULL;
        if (has_warning(other, own->code) || has_warning(notes, own->code))
            continue;
        GB_TRY(results_text(notes, &text, "Only the %s run warns: %s", side, own->message));
        GB_TRY(results_add_warning(notes, own->code, text));
    }
    return GB_OK;
}

gb_status differences_list(const results *base, const results *changed, comparison *made) {
    GB_TRY(list_facts(base, changed, made));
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
