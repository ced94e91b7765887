/* Looking for the libraries that are known by name, without loading any. */
#include "base/folders.h"
#include "base/host.h"
#include "compute/providers/provider.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "library_folders.h"

enum {
    BLAS = GB_OFFERS(GB_BLAS_ROUTINES),
    LAPACK = GB_OFFERS(GB_LAPACK_ROUTINES),
    FFT = GB_OFFERS(GB_FFT_ROUTINES),
    SPARSE = GB_OFFERS(GB_SPARSE_ROUTINES),
    MOST_FILES = 5
};

typedef struct {
    const char *name, *files[MOST_FILES];
    unsigned routines;
    bool is_default;
    void (*advise)(gb_routines routines, gb_fact_sink *warn, void *sink);
} family;

static const family families[] = {
    {"openblas", {"libopenblas.so.0"}, BLAS | LAPACK, true, NULL},
    {"fftw", {"libfftw3f.so.3", "libfftw3.so.3"}, FFT, true, NULL},
    {"mkl",
     {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so.1", "libmkl_rt.so"},
     BLAS | LAPACK | FFT | SPARSE,
     false,
     gb_advise_mkl},
    {"blis", {"libblis.so.5", "libblis.so.4", "libblis.so.3"}, BLAS, false, NULL},
    {"aocl", {"libblis-mt.so.5", "libblis-mt.so.4", "libblis-mt.so.3"}, BLAS, false, NULL},
    {"armpl", {"libarmpl_lp64_mp.so", "libarmpl_mp.so"}, BLAS | LAPACK | FFT, false, NULL},
    {"nvpl", {"libnvpl_blas_lp64_gomp.so.0"}, BLAS, false, NULL},
};

/* After the loader's own path. pip puts libraries in ~/.local or /usr/local, unknown to the loader.
 */
static const struct {
    const char *label, *variable, *folder;
} places[] = {
    {"mklroot", "MKLROOT", "lib"},
    {"mklroot", "MKLROOT", "lib/intel64"},
    {"venv", "VIRTUAL_ENV", "lib"},
    {"conda", "CONDA_PREFIX", "lib"},
    {"python", "PATH", "../lib"},
    {"aocl", "AOCL_ROOT", "lib"},
    {"armpl", "ARMPL_DIR", "lib"},
    {"user", "HOME", ".local/lib"},
    {"local", NULL, "/usr/local/lib"},
    {"oneapi", NULL, "/opt/intel/oneapi/mkl/latest/lib"},
    {"oneapi", NULL, "/opt/intel/oneapi/mkl/latest/lib/intel64"},
};

/* Told not to load, dlopen() still searches. Its message starts with the bare name only if it found
 * nothing: a damaged file is named by its path, and counts as found so that it gets reported. */
bool gb_loader_finds(const char *name) {
    (void)dlerror();
    void *loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    const char *failure = loaded ? NULL : dlerror();
    if (loaded)
        dlclose(loaded);
    return !failure || strncmp(failure, name, strlen(name)) != 0;
}

/* A NULL folder stands for the loader's path. */
static bool find_in(const family *known, const char *folder, char file[PATH_MAX]) {
    for (const char *const *name = known->files; *name; name++)
        if (path_join(file, folder ? folder : "", *name) == GB_OK &&
            (folder ? access(file, F_OK) == 0 : gb_loader_finds(file)))
            return true;
    return false;
}

/* As if it had been linked: on the loader's path, or else where the build found it. */
static void find_default(const family *known, char file[PATH_MAX]) {
    static const char *const built_with[] = {LIBRARY_FOLDERS NULL};
    bool found = find_in(known, NULL, file);
    for (const char *const *folder = built_with; !found && *folder; folder++)
        found = find_in(known, *folder, file);
    if (!found)
        snprintf(file, PATH_MAX, "%s", known->files[0]);
}

/* Of the PATH, the folder that counts is that of the Python which pip would install for. */
static bool find_place(const char *variable, const char *below, char folder[PATH_MAX]) {
    const char *root = variable ? getenv(variable) : "";
    if (!variable || strcmp(variable, "PATH") != 0)
        return root && (!variable || *root) && path_join(folder, root, below) == GB_OK;
    for (int length = 0; root && *root; root += length + (root[length] == ':')) {
        length = (int)strcspn(root, ":");
        if (*root == '/' && snprintf(folder, PATH_MAX, "%.*s/python3", length, root) < PATH_MAX &&
            access(folder, X_OK) == 0)
            return snprintf(folder, PATH_MAX, "%.*s/%s", length, root, below) < PATH_MAX;
    }
    return false;
}

static bool visit_others(const family *known, gb_library_visitor *visit, void *context) {
    gb_library_file found = {.routines = known->routines};
    bool has_first = known->is_default;
    snprintf(found.name, sizeof found.name, "%s", known->name);
    if (!has_first && (has_first = find_in(known, NULL, found.file)) && !visit(context, &found))
        return false;
    for (size_t i = 0; i < GB_COUNT_OF(places); i++) {
        char folder[PATH_MAX];
        if (!find_place(places[i].variable, places[i].folder, folder) ||
            !find_in(known, folder, found.file))
            continue;
        if (has_first)
            snprintf(found.name, sizeof found.name, "%s-%s", known->name, places[i].label);
        has_first = true;
        if (!visit(context, &found))
            return false;
    }
    return true;
}

void gb_find_libraries(gb_library_visitor *visit, void *context) {
    const family *end = families + GB_COUNT_OF(families);
    for (const family *known = families; known < end && known->is_default; known++) {
        gb_library_file found = {.routines = known->routines, .is_default = true};
        snprintf(found.name, sizeof found.name, "%s", known->name);
        find_default(known, found.file);
        if (!visit(context, &found))
            return;
    }
    for (const family *known = families; known < end && visit_others(known, visit, context);)
        known++;
}

void gb_name_library(char name[GB_LIBRARY_NAME_SIZE], const char *file) {
    file = basename(file);
    size_t length = strcspn(file, ".");
    for (const family *known = families; known < families + GB_COUNT_OF(families); known++)
        for (const char *const *usual = known->files; *usual; usual++)
            if (strncmp(*usual, file, length + 1) == 0) {
                snprintf(name, GB_LIBRARY_NAME_SIZE, "%s", known->name);
                return;
            }
    size_t skipped = length > 3 && strncmp(file, "lib", 3) == 0 ? 3 : 0;
    snprintf(name, GB_LIBRARY_NAME_SIZE / 2, "%.*s", length ? (int)(length - skipped) : INT_MAX,
             length ? file + skipped : "library");
    for (char *letter = name; *letter; letter++) /* it is typed in lists, and shown in tables */
        if (!isascii(*letter) || !(isalnum(*letter) || *letter == '-'))
            *letter = '_';
}

void gb_advise_libraries(gb_routines routines, bool (*is_present)(void *sink, const char *name),
                         gb_fact_sink *warn, void *sink) {
    for (const family *known = families; known < families + GB_COUNT_OF(families); known++)
        if (known->advise && !is_present(sink, known->name))
            known->advise(routines, warn, sink);
}
