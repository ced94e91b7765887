#include "machine/cpu_libraries.h"

#include "base/checksum.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/invocation.h"
#include "base/options.h"
#include "base/process.h"
#include "base/status.h"

#include <cblas.h>
#include <fftw3.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL_VARIABLE "OPENBLAS_CORETYPE"
#define REPLACED_VARIABLE "GPUBENCH_REPLACED_BLAS_KERNEL"

const char *vector_level_name(gb_vector_level level) {
    static const char *const names[] = {"SSE", "AVX", "AVX2", "AVX-512"};
    return names[level];
}

/* A name that is not listed is newer than this list, or not an x86 kernel: nothing to correct. */
gb_vector_level blas_kernel_level(const char *kernel) {
    static const char *const avx2[] = {"Haswell", "Zen", NULL};
    static const char *const avx[] = {"Sandybridge", "Bulldozer", "Piledriver",
                                      "Steamroller", "Excavator", NULL};
    static const char *const sse[] = {
        "Katmai",  "Coppermine", "Northwood", "Prescott",     "Banias",  "Atom", "Core2",
        "Penryn",  "Dunnington", "Nehalem",   "Athlon",       "Opteron", "Nano", "Bobcat",
        "Generic", "Unknown",    "Barcelona", "Opteron_SSE3", NULL};
    return choice_index(sse, kernel) >= 0    ? GB_VECTOR_BASE
           : choice_index(avx, kernel) >= 0  ? GB_VECTOR_AVX
           : choice_index(avx2, kernel) >= 0 ? GB_VECTOR_AVX2
                                             : GB_VECTOR_AVX512;
}

gb_vector_level fftw_level(const char *version) {
    return strstr(version, "avx512") ? GB_VECTOR_AVX512
           : strstr(version, "avx2") ? GB_VECTOR_AVX2
           : strstr(version, "avx")  ? GB_VECTOR_AVX
                                     : GB_VECTOR_BASE;
}

void blas_correct_kernel(void) {
    /* The oldest name of each level, which every release accepts. */
    static const char *const kernels[] = {NULL, "Sandybridge", "Haswell", "SkylakeX"};
    gb_vector_level level = gb_host_vector_level();
    const char *picked = openblas_get_corename();
    char program[PATH_MAX]; /* by its real name, which ps and pkill go by */
    if (blas_kernel_level(picked) >= level || getenv(KERNEL_VARIABLE) ||
        !realpath(PROCESS_SELF, program))
        return;
    if (setenv(REPLACED_VARIABLE, picked, 1) == 0 &&
        setenv(KERNEL_VARIABLE, kernels[level], 1) == 0)
        execv(program, invocation_words());
    (void)unsetenv(REPLACED_VARIABLE); /* the audit will find the weak kernel still in use */
    (void)unsetenv(KERNEL_VARIABLE);
}

const char *blas_replaced_kernel(void) {
    return getenv(REPLACED_VARIABLE);
}

/* A home folder may be shared by machines with different CPUs. */
static gb_status wisdom_path(char path[PATH_MAX], const char *cpu_name, const char *precision) {
    char name[64];
    uint64_t key =
        io_checksum(io_checksum(0, cpu_name, strlen(cpu_name)), fftw_version, strlen(fftw_version));
    snprintf(name, sizeof name, "fftw-%016" PRIx64 "-%s.wisdom", key, precision);
    return cache_path(path, name);
}

void wisdom_load(const char *cpu_name) {
    char path[PATH_MAX];
    /* Wisdom is accepted only by a planner that has the same, threaded, algorithms. */
    if (fftwf_init_threads() && wisdom_path(path, cpu_name, "f32") == GB_OK)
        (void)fftwf_import_wisdom_from_filename(path);
    if (fftw_init_threads() && wisdom_path(path, cpu_name, "f64") == GB_OK)
        (void)fftw_import_wisdom_from_filename(path);
}

static gb_status export_wisdom(FILE *out, const void *is_double) {
    (*(const bool *)is_double ? fftw_export_wisdom_to_file : fftwf_export_wisdom_to_file)(out);
    return GB_OK;
}

gb_status wisdom_save(const char *cpu_name) {
    char path[PATH_MAX];
    wisdom_load(cpu_name); /* keeps what another run has added meanwhile */
    GB_TRY(cache_path(path, ""));
    GB_TRY(io_make_folders(path));
    GB_TRY(wisdom_path(path, cpu_name, "f32"));
    GB_TRY(io_write_disposable(path, export_wisdom, &(bool){false}));
    GB_TRY(wisdom_path(path, cpu_name, "f64"));
    return io_write_disposable(path, export_wisdom, &(bool){true});
}
