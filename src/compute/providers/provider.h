/* The inside of a library, and what a provider adds for one family of them. */
#ifndef GB_PROVIDER_H
#define GB_PROVIDER_H

#include "base/host.h"
#include "compute/providers/catalogue.h"
#include "compute/providers/fftw_api.h"
#include "compute/providers/library.h"

#include <pthread.h>

/* Any function may be NULL. */
typedef struct {
    const char *marks[3]; /* symbols that only this family has; then NULL */
    gb_status (*start)(gb_library *library);

    /* Lowers `threads` to what can run. Without this the library's threads are an OpenMP team. */
    gb_status (*afford_threads)(gb_library *library, int *threads);
    /* Sets the count, and returns the setting that it replaced. */
    int (*swap_threads)(gb_library *library, int threads);
    /* The count that it would use now. */
    int (*threads)(const gb_library *library);
    bool threads_are_local;  /* the setting is each calling thread's, and not the process's */
    bool plans_keep_threads; /* an FFT planned for one thread runs on one, whatever is set then */

    void (*describe)(const gb_library *library, const char *name, gb_fact_sink *report, void *sink);
    void (*audit)(const gb_library *library, gb_fact_sink *warn, void *sink);
} gb_provider;

extern const gb_provider gb_openblas_provider, gb_mkl_provider, gb_blis_provider, gb_fftw_provider;

struct gb_library {
    char name[GB_LIBRARY_NAME_SIZE], file[PATH_MAX];
    void *handle;
    bool is_hosts; /* the process had loaded it already */
    const gb_provider *provider;
    unsigned offers;
    gb_cblas cblas;
    gb_fftw_api fftw[2]; /* single, then double precision */

    /* For the provider, which sets them as it starts. */
    bool is_serial;       /* as far as can be told */
    bool has_own_threads; /* which take the cores of the thread that starts them */
    void *set_threads, *get_threads;
    int paid_threads;
    char replaced_kernel[32];

    /* The calls under way, which share one thread count. Guarded by the libraries' lock. */
    int callers, callers_threads, hosts_threads;
    gb_library *next;
};

/* Opens each file once. `file` is a path, or a name for the loader. */
gb_status gb_open_library(const char *file, gb_library **library);

/* Guards the list of libraries and their settings, and is held across fork(). */
void gb_lock_libraries(void);
void gb_unlock_libraries(void);
/* Makes fork() wait for calls under way. Repeat it after loading a library: the latest handler runs
 * first, and a library's own stops its threads. */
void gb_hold_forks_for_calls(void);
/* Whether any library has a call under way. Needs the lock. */
bool gb_libraries_are_busy(void);

/* dlopen() with the symbols kept apart, and with the limits on the process in mind. */
gb_status gb_load_file(const char *file, void **handle);

/* An OpenBLAS thread maps 128 MiB to work in, and tries for ever if it cannot. */
enum { GB_BLAS_BUFFER_BYTES = 136 << 20 };

/* Calls a library's function that takes no argument, if it has that function. */
const char *gb_library_text(const gb_library *library, const char *function, const char *otherwise);
int gb_library_number(const gb_library *library, const char *function, int otherwise);

gb_status gb_refuse_wide_integers(const gb_library *library);

/* Reports the fact `name``suffix`. */
void gb_report_part(gb_fact_sink *report, void *sink, const char *name, const char *suffix,
                    const char *value);

/* The widest instructions that an OpenBLAS kernel, or an FFTW of that version string, uses. */
gb_vector_level gb_openblas_kernel_level(const char *kernel);
gb_vector_level gb_fftw_level(const char *version);

/* What gb_advise_libraries() says when MKL is absent. */
void gb_advise_mkl(gb_routines routines, gb_fact_sink *warn, void *sink);

#endif
