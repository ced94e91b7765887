#include "tests/support/scratch.h"

#include "base/notes.h"
#include "tests/support/testing.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>

static char root[PATH_MAX / 2], notes[4096];

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

static void remove_root(void) {
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char paths[16][PATH_MAX];
    static size_t next;
    if (!*root) {
        const char *folder = getenv("TMPDIR");
        snprintf(root, sizeof root, "%s/gpubench-test-XXXXXX", folder ? folder : P_tmpdir);
        require(mkdtemp(root) && atexit(remove_root) == 0, "cannot create %s", root);
    }
    char *path = paths[next++ % 16];
    snprintf(path, PATH_MAX, "%s/%s", root, name);
    return path;
}

const char *scratch_bytes(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    FILE *out = fopen(path, "wb");
    require(out && fwrite(data, 1, size, out) == size && fclose(out) == 0, "cannot write %s", path);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}

size_t scratch_count(const char *folder) {
    DIR *listing = opendir(folder);
    require(listing, "cannot list %s", folder);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

static void keep_note(const char *note) {
    snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", note);
}

const char *scratch_notes(void) {
    static char taken[sizeof notes];
    io_listen_to_notes(keep_note);
    memcpy(taken, notes, sizeof notes);
    *notes = '\0';
    return taken;
}
