#include "cli/reference_runs.h"

#include "base/folders.h"
#include "base/process.h"
#include "base/status.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char main_file[] = "results.json";

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Relative to the program: as it is installed, and as it is built in a checkout. */
static bool find_installed(const char *name, char folder[PATH_MAX]) {
    static const char *const places[] = {"../share/gpubench/results", "../results", "../../results",
                                         NULL};
    char program[PATH_MAX], all[PATH_MAX];
    if (!*name || strpbrk(name, "/.") || !realpath(PROCESS_SELF, program))
        return false;
    const char *home = dirname(program);
    for (const char *const *place = places; *place; place++)
        if (path_join(all, home, *place) == GB_OK && path_join(folder, all, name) == GB_OK &&
            is_folder(folder))
            return true;
    return false;
}

static int is_result_file(const struct dirent *entry) {
    return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

static int main_file_first(const struct dirent **a, const struct dirent **b) {
    int order = (strcmp((*b)->d_name, main_file) == 0) - (strcmp((*a)->d_name, main_file) == 0);
    return order ? order : strcmp((*a)->d_name, (*b)->d_name);
}

/* The first file with a card names it, and the first to hold a case gives its times. */
static gb_status merge(results *run, const results *more) {
    const char *card = results_fact(run, "gpu"), *its_card = results_fact(more, "gpu");
    if (!its_card || (card && strcmp(card, its_card) != 0))
        return GB_OK;
    GB_TRY(results_set_fact(run, "gpu", its_card, false));
    for (size_t i = 0; i < more->case_count; i++) {
        case_result copy;
        if (!more->cases[i].checksum || results_find_case(run, more->cases[i].id))
            continue;
        GB_TRY(case_copy(run, &more->cases[i], &copy));
        GB_TRY(results_put_case(run, &copy));
    }
    return GB_OK;
}

static gb_status merge_file(results *run, const char *folder, const char *name) {
    char path[PATH_MAX];
    results more = {0};
    GB_TRY(path_join(path, folder, name));
    gb_status status = results_read(path, &more);
    if (status == GB_OK)
        status = merge(run, &more);
    results_free(&more);
    return status;
}

static gb_status read_folder(const char *folder, results *run) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_result_file, main_file_first);
    gb_status status =
        count > 0 ? GB_OK : gb_fail(GB_INVALID, "cannot find a result file in %s", folder);
    for (int i = 0; i < count; i++) {
        if (status == GB_OK)
            status = merge_file(run, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return status;
}

gb_status reference_run_read(const char *name, results *run) {
    char folder[PATH_MAX];
    struct stat facts;
    if (stat(name, &facts) == 0 || strcmp(name, "-") == 0)
        return is_folder(name) ? read_folder(name, run) : results_read(name, run);
    if (find_installed(name, folder))
        return read_folder(folder, run);
    return gb_fail(
        GB_INVALID,
        "--against: %s is neither a file nor a run that came with gpubench, such as h100", name);
}
