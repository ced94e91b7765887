#include "harness/plan/case_data.h"

#include "base/capacity.h"
#include "base/folders.h"
#include "base/host.h"
#include "base/progress.h"
#include "base/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

gb_status cases_check_memory(const case_list *list) {
    const planned_case *largest = NULL;
    double most = 0;
    for (const planned_case *each = list->first; each; each = each->next) {
        double needed =
            each->spec.input_count ? 0 : each->spec.workload->memory_needed(&each->spec);
        if (needed > most)
            most = needed, largest = each;
    }
    return largest ? io_check_memory(largest->id, most) : GB_OK;
}

static int compare_recipes(const void *left, const void *right) {
    const io_recipe *a = left, *b = right;
    uint64_t first[] = {a->distribution, a->rows, a->columns, a->seed};
    uint64_t second[] = {b->distribution, b->rows, b->columns, b->seed};
    int order = memcmp(first, second, sizeof first);
    return order ? order : strcmp(a->role, b->role);
}

/* Cases share files, and each counts once. */
static gb_status bytes_missing(const case_list *list, const char *folder, double *bytes) {
    io_recipe *recipes = gb_host_allocate(list->count * MAX_CASE_FILES, sizeof *recipes);
    if (!recipes)
        return GB_NO_MEMORY;
    size_t count = 0;
    for (const planned_case *each = list->first; each; each = each->next)
        if (each->spec.input_count == 0)
            count += each->spec.workload->recipes(&each->spec, recipes + count);
    qsort(recipes, count, sizeof *recipes, compare_recipes);
    gb_status status = GB_OK;
    for (size_t i = 0; i < count && status == GB_OK; i++)
        if (i == 0 || compare_recipes(&recipes[i - 1], &recipes[i]) != 0) {
            *bytes += io_generated_bytes_missing(folder, &recipes[i]);
            status = io_check_generated_place(folder, &recipes[i]);
        }
    free(recipes);
    return status;
}

gb_status cases_check_disk(const case_list *list, const char *folder) {
    double needed = 0;
    GB_TRY(bytes_missing(list, folder, &needed));
    if (needed == 0)
        return GB_OK;
    char existing[PATH_MAX], inside[PATH_MAX];
    existing_folder(existing, folder);
    GB_TRY(path_join(inside, existing, ".")); /* fails below if it is a file */
    struct statvfs disk;
    if (access(inside, W_OK | X_OK) != 0 || statvfs(inside, &disk) != 0)
        return gb_fail(GB_INVALID, "cannot write data to %s: %s; choose a folder with --data",
                       folder, strerror(errno));
    double available = (double)disk.f_bavail * (double)disk.f_frsize;
    if (disk.f_blocks > 0 && needed > available)
        return gb_fail(GB_INVALID,
                       "the data needs %s of disk in %s, and %s is available; choose "
                       "smaller sizes, or another folder with --data",
                       io_show_bytes(needed).text, folder, io_show_bytes(available).text);
    return GB_OK;
}

gb_status case_generate(const planned_case *planned, const char *folder,
                        char paths[MAX_CASE_FILES][PATH_MAX], size_t *count) {
    io_recipe recipes[MAX_CASE_FILES];
    *count = planned->spec.workload->recipes(&planned->spec, recipes);
    progress_step("generating data");
    for (size_t i = 0; i < *count; i++)
        GB_TRY(io_ensure_generated(folder, &recipes[i], paths[i], NULL));
    return GB_OK;
}

gb_status case_load(planned_case *planned, const char *folder, gb_device *cpu) {
    if (planned->spec.input_count > 0)
        return GB_OK;
    char paths[MAX_CASE_FILES][PATH_MAX];
    const char *names[MAX_CASE_FILES];
    size_t count = 0;
    GB_TRY(case_generate(planned, folder, paths, &count));
    for (size_t i = 0; i < count; i++)
        names[i] = paths[i];
    progress_step("reading data");
    GB_TRY(gb_set_threads(cpu, gb_usable_cores()));
    return planned->spec.workload->load(&planned->spec, names, count, cpu, &planned->loaded);
}
