#include "harness/plan/case_data.h"

#include "base/capacity.h"
#include "base/claims.h"
#include "base/folders.h"
#include "base/host.h"
#include "base/progress.h"
#include "base/status.h"
#include "io/generate/generated.h"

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
        double needed = each->spec.input_count ? 0 : problem_memory(&each->data);
        if (needed > most)
            most = needed, largest = each;
    }
    return largest ? io_check_memory(largest->id, most) : GB_OK;
}

/* Cases share files, and each counts once. */
static gb_status add_missing(const planned_case *planned, const char *folder, name_index *seen,
                             arena *owner, double *bytes) {
    for (size_t i = 0; i < planned->data.files.count; i++) {
        const gb_file *file = planned->data.files.items[i];
        char path[PATH_MAX];
        GB_TRY(io_generated_path(folder, file, planned->spec.seed, path));
        if (name_index_find(seen, path, &(size_t){0}))
            continue;
        const char *kept = arena_print(owner, "%s", path);
        GB_TRY(kept ? name_index_add(seen, owner, kept, 0) : GB_NO_MEMORY);
        GB_TRY(io_check_not_output(path));
        *bytes += io_generated_bytes_missing(path, file);
    }
    return GB_OK;
}

static gb_status bytes_missing(const case_list *list, const char *folder, double *bytes) {
    name_index seen = {0};
    arena owner = {0};
    gb_status status = GB_OK;
    for (const planned_case *each = list->first; each && status == GB_OK; each = each->next)
        status = add_missing(each, folder, &seen, &owner, bytes);
    arena_free(&owner);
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

gb_status case_generate(planned_case *planned, const char *folder, pointer_list *paths) {
    arena *owner = &planned->data.build.owned;
    *paths = (pointer_list){0};
    progress_step("generating data");
    for (size_t i = 0; i < planned->data.files.count; i++) {
        char *path = arena_allocate(owner, PATH_MAX, 1);
        GB_TRY(path ? pointer_list_add(paths, owner, path) : GB_NO_MEMORY);
        GB_TRY(io_ensure_generated(folder, planned->data.files.items[i], planned->spec.seed, path,
                                   NULL));
    }
    return GB_OK;
}
