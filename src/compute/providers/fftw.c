/* FFTW itself, which comes as a file for each precision and another for each one's threads; and
 * the symbols of any library with its interface. */
#include "base/checksum.h"
#include "base/cpu_name.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/host.h"
#include "compute/device/diagnosis.h"
#include "compute/providers/provider.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

static void *symbol_of(void *handle, bool is_double, const char *name) {
    char whole[64];
    snprintf(whole, sizeof whole, "fftw%s_%s", is_double ? "" : "f", name);
    return handle ? dlsym(handle, whole) : NULL;
}

/* From .../libfftw3f.so.3.6.10 to, say, .../libfftw3_omp.so.3.6.10. */
static void *open_sibling(const gb_library *library, bool is_double, const char *part,
                          bool only_if_loaded) {
    const char *stem = strstr(basename(library->file), "fftw3");
    char path[PATH_MAX];
    void *handle = NULL;
    if (!stem ||
        snprintf(path, sizeof path, "%.*sfftw3%s%s%s", (int)(stem - library->file), library->file,
                 is_double ? "" : "f", part, stem + strcspn(stem, ".")) >= PATH_MAX)
        return NULL;
    if (only_if_loaded)
        return dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    return gb_load_file(path, &handle) == GB_OK ? handle : NULL;
}

/* A host such as Octave shares the planner, so its choice of threads comes first. */
static void *open_threads(gb_library *library, void *planner, bool is_double) {
    static const struct {
        const char *part;
        bool only_if_loaded;
    } choices[] = {{"_omp", true}, {"_threads", true}, {"_omp", false}, {"_threads", false}};
    if (symbol_of(planner, is_double, "init_threads"))
        return planner;
    for (size_t i = 0; i < GB_COUNT_OF(choices); i++) {
        void *handle = open_sibling(library, is_double, choices[i].part, choices[i].only_if_loaded);
        /* With two builds in the process, the loader ties it to the first. */
        if (symbol_of(handle, is_double, "destroy_plan") ==
            symbol_of(planner, is_double, "destroy_plan"))
            return handle;
    }
    return NULL;
}

static void find_precision(gb_library *library, bool is_double) {
    void *planner = symbol_of(library->handle, is_double, "execute_dft")
                        ? library->handle
                        : open_sibling(library, is_double, "", false);
    gb_fftw_api api = {
        .plan = symbol_of(planner, is_double, "plan_guru64_dft"),
        .execute = symbol_of(planner, is_double, "execute_dft"),
        .destroy = symbol_of(planner, is_double, "destroy_plan"),
        .plan_from_real = symbol_of(planner, is_double, "plan_guru64_dft_r2c"),
        .plan_to_real = symbol_of(planner, is_double, "plan_guru64_dft_c2r"),
        .execute_from_real = symbol_of(planner, is_double, "execute_dft_r2c"),
        .execute_to_real = symbol_of(planner, is_double, "execute_dft_c2r"),
        .set_time_limit = symbol_of(planner, is_double, "set_timelimit"),
        .import_wisdom = symbol_of(planner, is_double, "import_wisdom_from_filename"),
        .export_wisdom = symbol_of(planner, is_double, "export_wisdom_to_file"),
        .version = symbol_of(planner, is_double, "version"),
        .fork_depth = gb_fork_depth(),
    };
    if (!api.plan || !api.execute || !api.destroy)
        return;
    api.searches = symbol_of(planner, is_double, "the_planner") && api.set_time_limit &&
                   api.import_wisdom && api.export_wisdom && api.version;
    void *threads = open_threads(library, planner, is_double);
    int (*start_threads)(void) = symbol_of(threads, is_double, "init_threads");
    if (start_threads && start_threads()) {
        api.set_threads = symbol_of(threads, is_double, "plan_with_nthreads");
        api.threads = symbol_of(threads, is_double, "planner_nthreads"); /* from 3.3.9 */
        library->has_own_threads |= api.searches && !dlsym(threads, "omp_get_max_threads");
    }
    library->fftw[is_double] = api;
}

bool gb_find_fftw_api(gb_library *library) {
    find_precision(library, false);
    find_precision(library, true);
    return library->fftw[0].plan || library->fftw[1].plan;
}

/* A home folder may be shared by machines with different CPUs. */
static gb_status wisdom_path(char path[PATH_MAX], const gb_fftw_api *api, bool is_double) {
    char cpu[GB_CPU_NAME_SIZE], name[64];
    gb_cpu_name("", cpu);
    uint64_t key =
        io_checksum(io_checksum(0, cpu, strlen(cpu)), api->version, strlen(api->version));
    snprintf(name, sizeof name, "fftw-%016" PRIx64 "-%s.wisdom", key, is_double ? "f64" : "f32");
    return cache_path(path, name);
}

void gb_load_wisdom(gb_fftw_api *api, bool is_double) {
    char path[PATH_MAX];
    if (wisdom_path(path, api, is_double) == GB_OK)
        (void)api->import_wisdom(path);
    api->has_wisdom = true;
}

static gb_status export_wisdom(FILE *out, const void *api) {
    ((const gb_fftw_api *)api)->export_wisdom(out);
    return GB_OK;
}

gb_status gb_save_wisdom(gb_fftw_api *api, bool is_double) {
    char path[PATH_MAX];
    gb_load_wisdom(api, is_double); /* keeps what another run has added meanwhile */
    GB_TRY(cache_path(path, ""));
    GB_TRY(io_make_folders(path));
    GB_TRY(wisdom_path(path, api, is_double));
    return io_write_disposable(path, export_wisdom, api);
}

gb_vector_level gb_fftw_level(const char *version) {
    return strstr(version, "avx512") ? GB_VECTOR_AVX512
           : strstr(version, "avx2") ? GB_VECTOR_AVX2
           : strstr(version, "avx")  ? GB_VECTOR_AVX
                                     : GB_VECTOR_BASE;
}

static const char *version_of(const gb_library *library) {
    const char *version = library->fftw[library->fftw[0].plan ? 0 : 1].version;
    return version ? version : "FFTW";
}

static void describe(const gb_library *library, const char *name, gb_fact_sink *report,
                     void *sink) {
    report(sink, name, version_of(library));
}

static void audit(const gb_library *library, gb_fact_sink *warn, void *sink) {
    gb_vector_level used = gb_fftw_level(version_of(library)), level = gb_host_vector_level();
    if (used < level)
        gb_report_fact(warn, sink, "fftw-simd",
                       "FFTW (%s) was built without this CPU's %s, so speedups over it may be too "
                       "high, by up to a factor of %d at sizes that fit the cache" GB_REMEDY
                       "build FFTW with --enable-avx2 --enable-avx512",
                       version_of(library), gb_vector_level_name(level), used ? 2 : 4);
}

const gb_provider gb_fftw_provider = {
    .marks = {"fftwf_the_planner", "fftw_the_planner"},
    .plans_keep_threads = true,
    .describe = describe,
    .audit = audit,
};
