#include "base/folders.h"

#include "base/status.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gb_status path_join(char path[PATH_MAX], const char *folder, const char *name) {
    const char *separator = !*folder || folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, separator, name) >= PATH_MAX)
        return gb_fail(GB_INVALID, "the path %.200s... is too long", path);
    return GB_OK;
}

gb_status cache_path(char path[PATH_MAX], const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char ours[PATH_MAX];
    if (cache && cache[0] == '/')
        GB_TRY(path_join(ours, cache, "gpubench"));
    else if (home && *home)
        GB_TRY(path_join(ours, home, ".cache/gpubench"));
    else
        return gb_fail(GB_INVALID, "there is no cache folder, since HOME is not set; use --data");
    return path_join(path, ours, name);
}

/* False at the top. */
static bool go_up(char folder[PATH_MAX]) {
    bool at_top = strcmp(folder, "/") == 0 || strcmp(folder, ".") == 0;
    const char *parent = dirname(folder);
    memmove(folder, parent, strlen(parent) + 1);
    return !at_top;
}

gb_status data_folder(char path[PATH_MAX], const char *chosen) {
    chosen = chosen ? chosen : getenv("GPUBENCH_DATA");
    if (chosen && *chosen)
        return path_join(path, "", chosen);
    char folder[PATH_MAX];
    for (bool more = getcwd(folder, sizeof folder); more; more = go_up(folder))
        if (path_join(path, folder, "src/include/gpubench.h") == GB_OK && access(path, F_OK) == 0)
            return path_join(path, folder, "data");
    return cache_path(path, "data");
}

void existing_folder(char existing[PATH_MAX], const char *folder) {
    snprintf(existing, PATH_MAX, "%s", folder);
    while (access(existing, F_OK) != 0 && go_up(existing))
        continue;
}

bool resolve_path(char resolved[PATH_MAX], const char *path) {
    char parts[PATH_MAX], longer[PATH_MAX], *rest = parts;
    if (realpath(path, resolved))
        return true;
    if (path_join(parts, "", path) != GB_OK || !realpath(*path == '/' ? "/" : ".", resolved))
        return false;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0)
            go_up(resolved);
        if (!*part || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
            continue;
        if (path_join(longer, resolved, part) != GB_OK)
            return false;
        if (!realpath(longer, resolved))
            memcpy(resolved, longer, sizeof longer);
    }
    return true;
}
