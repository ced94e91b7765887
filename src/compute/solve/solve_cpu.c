/* Dense systems through the device's LAPACK, on a kept copy of the matrix. */
#include "base/host.h"
#include "base/status.h"
#include "compute/providers/library.h"
#include "compute/solve/solve.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, THREADED_COPY_FROM = 256 };
/* Lines that are a multiple of this many bytes apart compete for a few of a cache's sets. */
enum { CRITICAL_STRIDE = 1024 };

/* Fortran passes each text's length after the other arguments. */
typedef void getrf_routine(const int *m, const int *n, void *a, const int *lda, int *pivots,
                           int *info);
typedef void getrs_routine(const char *form, const int *n, const int *right_sides, const void *a,
                           const int *lda, const int *pivots, void *b, const int *ldb, int *info,
                           size_t);
typedef void potrf_routine(const char *triangle, const int *n, void *a, const int *lda, int *info,
                           size_t);
typedef void potrs_routine(const char *triangle, const int *n, const int *right_sides,
                           const void *a, const int *lda, void *b, const int *ldb, int *info,
                           size_t);

/* Kept, so that a call does not pay for fresh pages. */
typedef struct {
    char *memory;
    size_t bytes;
} workspace;

static gb_status release_workspace(void *state) {
    free(((workspace *)state)->memory);
    return GB_OK;
}

static const gb_kept_kind kept_workspace = {.size = sizeof(workspace),
                                            .release = release_workspace};

static gb_status reserve(gb_cpu *cpu, size_t bytes, char **memory) {
    workspace *kept = gb_kept_state(&cpu->kept, &kept_workspace);
    if (!kept)
        return GB_NO_MEMORY;
    if (kept->bytes < bytes) {
        free(kept->memory);
        kept->memory = gb_host_allocate(bytes, 1);
        kept->bytes = kept->memory ? bytes : 0;
    }
    *memory = kept->memory;
    return *memory ? GB_OK : GB_NO_MEMORY;
}

static size_t pitch_for(size_t line_bytes) {
    size_t pitch = gb_divide_up(line_bytes, CACHE_LINE) * CACHE_LINE;
    return pitch % CRITICAL_STRIDE == 0 ? pitch + CACHE_LINE : pitch;
}

static void copy_matrix(const gb_solve_shape *shape, const char *a, char *factors, size_t pitch,
                        int team) {
    size_t n = shape->n, element = gb_element_size(shape->precision);
#pragma omp parallel for num_threads(team) schedule(static, 16)
    for (size_t line = 0; line < n; line++) {
        size_t first = shape->method == GB_CHOLESKY ? line : 0;
        memcpy(factors + line * pitch + first * element, a + (line * n + first) * element,
               (n - first) * element);
    }
}

static gb_status call_lapack(const gb_library *library, const gb_solve_shape *shape, void *factors,
                             int lda, int *pivots, const void *b, void *x) {
    static const char *const names[][2][2] = {
        [GB_LU] = {{"sgetrf_", "sgetrs_"}, {"dgetrf_", "dgetrs_"}},
        [GB_CHOLESKY] = {{"spotrf_", "spotrs_"}, {"dpotrf_", "dpotrs_"}}};
    const char *const *wanted = names[shape->method][shape->precision == GB_F64];
    void *factor = gb_library_symbol(library, wanted[0]);
    void *substitute = gb_library_symbol(library, wanted[1]);
    if (!factor || !substitute)
        return gb_library_lacks(library, wanted[factor != NULL]);

    int n = (int)shape->n, right_sides = (int)shape->right_sides, info = 0;
    if (shape->method == GB_LU)
        ((getrf_routine *)factor)(&n, &n, factors, &lda, pivots, &info);
    else
        ((potrf_routine *)factor)("L", &n, factors, &lda, &info, 1);
    GB_TRY(gb_factorization_status(shape->method, info));
    memmove(x, b, shape->right_sides * shape->n * gb_element_size(shape->precision));
    if (shape->method == GB_LU)
        ((getrs_routine *)substitute)(shape->column_major ? "N" : "T", &n, &right_sides, factors,
                                      &lda, pivots, x, &n, &info, 1);
    else
        ((potrs_routine *)substitute)("L", &n, &right_sides, factors, &lda, x, &n, &info, 1);
    return gb_factorization_status(shape->method, info);
}

gb_status gb_cpu_solve(void *context, gb_location where, const gb_solve_shape *shape, const void *a,
                       const void *b, void *x) {
    (void)where;
    gb_cpu *cpu = context;
    size_t n = shape->n, element = gb_element_size(shape->precision);
    size_t pitch = pitch_for(n * element);
    char *factors = NULL;
    GB_TRY(reserve(cpu, n * (pitch + sizeof(int)), &factors));
    copy_matrix(shape, a, factors, pitch, n < THREADED_COPY_FROM ? 1 : gb_team(cpu->threads));
    gb_library_call call;
    GB_TRY(gb_library_enter(cpu, GB_LAPACK_ROUTINES, &call));
    gb_status status = call_lapack(call.library, shape, factors, (int)(pitch / element),
                                   (int *)(factors + n * pitch), b, x);
    gb_library_leave(&call);
    return status;
}
