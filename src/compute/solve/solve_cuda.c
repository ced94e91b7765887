/* Dense systems through cuSOLVER, on a copy of the matrix in a kept buffer. */
#include "base/host.h"
#include "compute/cuda/library.h"
#include "compute/cuda/pipeline.h"
#include "compute/solve/solve.h"

#include <cusolverDn.h>

enum { FACTORS, SOLUTION, PIVOTS, WORK }; /* kept buffers */

/* A triangle is uploaded as a staircase of this many steps, which is 56% of the matrix. */
enum { STAIRS = 8, STAIRS_FROM_BYTES = 16 << 20 };

#define CALLS(X)                                                                                   \
    X(cusolverDnCreate)                                                                            \
    X(cusolverDnDestroy)                                                                           \
    X(cusolverDnSetStream)                                                                         \
    X(cusolverDnCreateParams)                                                                      \
    X(cusolverDnDestroyParams)                                                                     \
    X(cusolverDnXgetrf_bufferSize)                                                                 \
    X(cusolverDnXgetrf)                                                                            \
    X(cusolverDnXgetrs)                                                                            \
    X(cusolverDnXpotrf_bufferSize)                                                                 \
    X(cusolverDnXpotrf)                                                                            \
    X(cusolverDnXpotrs)

typedef struct {
    struct {
        CALLS(GB_POINTER_TO)
    } call;
    cusolverDnHandle_t handle;
    cusolverDnParams_t settings;
} solver;

typedef struct {
    int64_t n;
    cudaDataType type;
    char *factors, *solution;
    int64_t *pivots;
    int *info;
} card_system;

static gb_status check(cusolverStatus_t status, const char *call) {
    if (status == CUSOLVER_STATUS_SUCCESS)
        return GB_OK;
    if (status == CUSOLVER_STATUS_ALLOC_FAILED)
        return gb_fail(GB_NO_MEMORY, "out of GPU memory in %s", call);
    return gb_fail(GB_FAILED, "%s failed with cuSOLVER error %d", call, (int)status);
}

#define CUSOLVER(library, function, ...) check((library)->call.function(__VA_ARGS__), #function)

static gb_status close_solver(void *state) {
    const solver *library = state;
    gb_status status =
        library->settings ? CUSOLVER(library, cusolverDnDestroyParams, library->settings) : GB_OK;
    if (library->handle)
        GB_TRY(CUSOLVER(library, cusolverDnDestroy, library->handle));
    return status;
}

static const gb_kept_kind kept_solver = {
    .size = sizeof(solver), .release = close_solver, .survives_trim = true};

static gb_status open_solver(const gb_cuda *cuda, solver *library) {
    static const char *const names[] = {CALLS(GB_NAME_OF) NULL};
    if (library->settings)
        return GB_OK;
    GB_TRY(gb_cuda_load_library("cusolver", CUSOLVER_VER_MAJOR, names, &library->call));
    if (!library->handle)
        GB_TRY(CUSOLVER(library, cusolverDnCreate, &library->handle));
    GB_TRY(CUSOLVER(library, cusolverDnSetStream, library->handle, cuda->stream));
    return CUSOLVER(library, cusolverDnCreateParams, &library->settings);
}

static gb_status reserve(gb_cuda *cuda, const gb_solve_shape *shape, card_system *system) {
    size_t n = shape->n, line = n * gb_element_size(shape->precision), room = 0;
    size_t bytes[] = {[FACTORS] = n * line,
                      [SOLUTION] = shape->right_sides * line,
                      [PIVOTS] = (n + 1) * sizeof(int64_t)};
    GB_TRY(gb_cuda_room_for(cuda, bytes, GB_COUNT_OF(bytes), &room));
    size_t needed = bytes[FACTORS] + bytes[SOLUTION] + bytes[PIVOTS];
    if (needed > room)
        return gb_fail(
            GB_NO_MEMORY,
            "a system of %zu unknowns needs %.3g GiB of GPU memory, and %.3g GiB is free", n,
            (double)needed * 0x1p-30, (double)room * 0x1p-30);
    GB_TRY(gb_cuda_reserve(cuda, FACTORS, bytes[FACTORS], (void **)&system->factors));
    GB_TRY(gb_cuda_reserve(cuda, SOLUTION, bytes[SOLUTION], (void **)&system->solution));
    GB_TRY(gb_cuda_reserve(cuda, PIVOTS, bytes[PIVOTS], (void **)&system->pivots));
    system->info = (int *)(system->pivots + n);
    return GB_OK;
}

static gb_status upload_triangle(gb_cuda *cuda, size_t n, size_t element, const void *a,
                                 char *factors) {
    size_t line = n * element, step = gb_divide_up(n, STAIRS);
    void *packed = NULL;
    GB_TRY(gb_cuda_reserve(cuda, WORK, step * line, &packed));
    for (size_t first = 0; first < n; first += step) {
        gb_host_block lines =
            gb_some_rows(gb_whole_rows(a, n, line), first, gb_min(step, n - first));
        gb_host_block stair = gb_some_columns(lines, first * element, (n - first) * element);
        GB_TRY(gb_cuda_transfer(cuda, cuda->stream, GB_UPLOAD, stair, packed));
        GB_CUDA_TRY(cudaMemcpy2DAsync(factors + first * (line + element), line, packed, stair.width,
                                      stair.width, stair.rows, cudaMemcpyDeviceToDevice,
                                      cuda->stream));
    }
    return GB_OK;
}

static gb_status copy_in(gb_cuda *cuda, gb_location where, void *to, const void *from,
                         size_t bytes) {
    if (where == GB_HOST)
        return gb_cuda_upload(cuda, cuda->stream, to, from, bytes);
    GB_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cuda->stream));
    return GB_OK;
}

static gb_status factor(gb_cuda *cuda, const solver *library, gb_factorization method,
                        const card_system *system) {
    int64_t n = system->n;
    cudaDataType type = system->type;
    size_t card_bytes = 0, host_bytes = 0;
    GB_TRY(method == GB_LU
               ? CUSOLVER(library, cusolverDnXgetrf_bufferSize, library->handle, library->settings,
                          n, n, type, system->factors, n, type, &card_bytes, &host_bytes)
               : CUSOLVER(library, cusolverDnXpotrf_bufferSize, library->handle, library->settings,
                          CUBLAS_FILL_MODE_LOWER, n, type, system->factors, n, type, &card_bytes,
                          &host_bytes));
    void *card_work = NULL;
    int *pinned = NULL; /* the factorization's info, and then its work area on the host */
    enum { INFO_ROOM = 256 };
    GB_TRY(gb_cuda_reserve(cuda, WORK, card_bytes, &card_work));
    GB_TRY(gb_cuda_reserve_pinned(cuda, INFO_ROOM + host_bytes, (void **)&pinned));
    void *host_work = (char *)pinned + INFO_ROOM;
    GB_TRY(method == GB_LU ? CUSOLVER(library, cusolverDnXgetrf, library->handle, library->settings,
                                      n, n, type, system->factors, n, system->pivots, type,
                                      card_work, card_bytes, host_work, host_bytes, system->info)
                           : CUSOLVER(library, cusolverDnXpotrf, library->handle, library->settings,
                                      CUBLAS_FILL_MODE_LOWER, n, type, system->factors, n, type,
                                      card_work, card_bytes, host_work, host_bytes, system->info));
    GB_CUDA_TRY(
        cudaMemcpyAsync(pinned, system->info, sizeof(int), cudaMemcpyDeviceToHost, cuda->stream));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    return gb_factorization_status(method, *pinned);
}

static gb_status substitute(const solver *library, const gb_solve_shape *shape,
                            const card_system *system) {
    int64_t n = system->n, right_sides = (int64_t)shape->right_sides;
    cudaDataType type = system->type;
    if (shape->method == GB_CHOLESKY)
        return CUSOLVER(library, cusolverDnXpotrs, library->handle, library->settings,
                        CUBLAS_FILL_MODE_LOWER, n, right_sides, type, system->factors, n, type,
                        system->solution, n, system->info);
    return CUSOLVER(library, cusolverDnXgetrs, library->handle, library->settings,
                    shape->column_major ? CUBLAS_OP_N : CUBLAS_OP_T, n, right_sides, type,
                    system->factors, n, system->pivots, type, system->solution, n, system->info);
}

static gb_status solve(gb_cuda *cuda, gb_location where, const gb_solve_shape *shape, const void *a,
                       const void *b, void *x) {
    solver *library = gb_kept_state(&cuda->kept, &kept_solver);
    if (!library)
        return GB_NO_MEMORY;
    GB_TRY(open_solver(cuda, library));
    size_t n = shape->n, element = gb_element_size(shape->precision);
    size_t matrix_bytes = n * n * element, bytes = shape->right_sides * n * element;
    card_system system = {.n = (int64_t)n,
                          .type = shape->precision == GB_F64 ? CUDA_R_64F : CUDA_R_32F};
    GB_TRY(reserve(cuda, shape, &system));
    if (where == GB_HOST && shape->method == GB_CHOLESKY && matrix_bytes >= STAIRS_FROM_BYTES)
        GB_TRY(upload_triangle(cuda, n, element, a, system.factors));
    else
        GB_TRY(copy_in(cuda, where, system.factors, a, matrix_bytes));
    GB_TRY(copy_in(cuda, where, system.solution, b, bytes));
    GB_TRY(factor(cuda, library, shape->method, &system));
    GB_TRY(substitute(library, shape, &system));
    return where == GB_HOST ? gb_cuda_download(cuda, cuda->stream, x, system.solution, bytes)
                            : copy_in(cuda, GB_DEVICE, x, system.solution, bytes);
}

gb_status gb_cuda_solve(void *context, gb_location where, const gb_solve_shape *shape,
                        const void *a, const void *b, void *x) {
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, solve(context, where, shape, a, b, x));
}
