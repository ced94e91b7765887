#include "machine/libraries.h"

#include "base/claims.h"
#include "base/status.h"
#include "compute/device/diagnosis.h"
#include "machine/audit.h"
#include "machine/library_probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const option library_options[] = {
    {.name = "library",
     .type = OPTION_TEXTS,
     .offset = offsetof(library_search, files),
     .value_name = "FILE",
     .help = "one more BLAS, LAPACK or FFTW library to try on the CPU; repeatable"},
    {0},
};

typedef struct {
    results *run;
    bool with_warnings;
    cpu_library *first;
    gb_status status;
} survey;

static cpu_library *with_file(cpu_library *library, const char *file) {
    while (library && strcmp(library->file, file) != 0)
        library = library->next;
    return library;
}

static const cpu_library *with_name(const cpu_library *library, const char *name) {
    while (library && strcmp(library->name, name) != 0)
        library = library->next;
    return library;
}

/* A library's name is also that of a fact, so it must not replace one such as "cpu". */
static gb_status choose_name(survey *found, const char *wish, const char **name) {
    GB_TRY(results_text(found->run, name, "%s", wish));
    for (int number = 2; with_name(found->first, *name) || results_fact(found->run, *name) ||
                         strcmp(*name, "gpu") == 0;
         number++)
        GB_TRY(results_text(found->run, name, "%s-%d", wish, number));
    return GB_OK;
}

static gb_status record(survey *found, const library_probe *probe, cpu_library *library) {
    results *run = found->run;
    if (*probe->failure) {
        GB_TRY(results_text(run, &library->failure, "%s", probe->failure));
        return found->with_warnings
                   ? audit_warn(run, ABOUT_CASE, "library-failed", "%s%s", library->failure,
                                strstr(library->failure, GB_REMEDY) ? ""
                                                                    : GB_REMEDY
                                    "install it again, or remove it")
                   : GB_OK;
    }
    library->routines = probe->routines;
    for (size_t i = 0; i < probe->facts.count; i++)
        GB_TRY(
            results_set_fact(run, probe->facts.items[i].name, probe->facts.items[i].text, false));
    for (size_t i = 0; i < probe->warnings.count; i++)
        GB_TRY(
            results_add_warning(run, probe->warnings.items[i].name, probe->warnings.items[i].text));
    return GB_OK;
}

static gb_status add(survey *found, const gb_library_file *candidate, bool optional) {
    char real[PATH_MAX];
    bool is_path = strchr(candidate->file, '/') && realpath(candidate->file, real);
    const char *file = is_path ? real : candidate->file, *name = NULL;
    cpu_library *known = with_file(found->first, file);
    static library_probe probe; /* too large for a small stack */
    if (!known) {
        GB_TRY(choose_name(found, candidate->name, &name));
        GB_TRY(probe_library(file, name, found->with_warnings, &probe));
        file = *probe.file ? probe.file : file;
        known = with_file(found->first, file);
    }
    if (known) {
        known->optional = known->optional && optional;
        return GB_OK;
    }
    cpu_library **end = &found->first;
    while (*end)
        end = &(*end)->next;
    char *kept_file = results_allocate(found->run, strlen(file) + 1, 1);
    if (!kept_file || !(*end = results_allocate(found->run, 1, sizeof **end)))
        return GB_NO_MEMORY;
    memcpy(kept_file, file, strlen(file) + 1);
    **end = (cpu_library){name, kept_file, candidate->routines, candidate->is_default, optional,
                          NULL, NULL};
    return record(found, &probe, *end);
}

static bool add_found(void *context, const gb_library_file *candidate) {
    survey *found = context;
    found->status = add(found, candidate, !candidate->is_default);
    return found->status == GB_OK;
}

/* A bare name is a file in this folder if there is one, and else is left to the loader. */
static gb_status add_named(survey *found, const char *file) {
    gb_library_file candidate = {.routines = GB_OFFERS(GB_ROUTINE_KINDS) - 1};
    GB_TRY(io_claim_input(file));
    if (!realpath(file, candidate.file)) {
        int error = errno;
        if (strchr(file, '/') || !gb_loader_finds(file))
            return gb_fail(GB_INVALID, "the library %s cannot be read: %s", file, strerror(error));
        snprintf(candidate.file, sizeof candidate.file, "%s", file);
    }
    gb_name_library(candidate.name, file);
    return add(found, &candidate, false);
}

gb_status libraries_survey(results *run, const library_search *search, cpu_library **first) {
    survey found = {run, search->with_warnings, NULL, GB_OK};
    gb_find_libraries(add_found, &found);
    GB_TRY(found.status);
    for (size_t i = 0; i < search->files.count; i++)
        GB_TRY(add_named(&found, search->files.items[i]));
    *first = found.first;
    return GB_OK;
}

gb_status routines_named(const char *name, gb_routines *routines) {
    int index = choice_index(gb_routine_names, name);
    if (index < 0)
        return gb_fail(GB_INVALID, "the routines must be blas, lapack, fft or sparse, not '%s'",
                       name);
    *routines = (gb_routines)index;
    return GB_OK;
}

static void warn(void *sink, const char *code, const char *message) {
    survey *found = sink;
    if (found->status == GB_OK)
        found->status = audit_warn(found->run, ABOUT_CASE, code, "%s", message);
}

gb_status library_audit(results *run, gb_device *cpu, gb_routines routines) {
    survey found = {.run = run};
    GB_TRY(gb_audit_library(cpu, routines, warn, &found));
    return found.status;
}

static bool is_present(void *sink, const char *name) {
    for (const cpu_library *library = ((survey *)sink)->first; library; library = library->next)
        if (!library->failure && strncmp(library->name, name, strlen(name)) == 0)
            return true;
    return false;
}

gb_status libraries_advise(results *run, const cpu_library *first, gb_routines routines) {
    survey found = {.run = run, .first = (cpu_library *)first};
    gb_advise_libraries(routines, is_present, warn, &found);
    return found.status;
}
