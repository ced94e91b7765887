/* The product through cuSPARSE, with its descriptors and its analysis kept beside the matrix. */
#include "compute/cuda/library.h"
#include "compute/sparse/cuda/matrix.h"

#include <cusparse.h>
#include <stdlib.h>

#if CUSPARSE_VERSION >= 12300 /* CUDA 12.4 */
#define IF_ANALYSIS(...) __VA_ARGS__
#else
#define IF_ANALYSIS(...)
#endif

#define CALLS(X)                                                                                   \
    X(cusparseGetErrorString)                                                                      \
    X(cusparseCreate)                                                                              \
    X(cusparseDestroy)                                                                             \
    X(cusparseSetStream)                                                                           \
    X(cusparseCreateCsr)                                                                           \
    X(cusparseDestroySpMat)                                                                        \
    X(cusparseCreateDnVec)                                                                         \
    X(cusparseDestroyDnVec)                                                                        \
    X(cusparseDnVecSetValues)                                                                      \
    X(cusparseSpMV_bufferSize)                                                                     \
    X(cusparseSpMV)                                                                                \
    IF_ANALYSIS(X(cusparseSpMV_preprocess))

typedef struct {
    struct {
        CALLS(GB_POINTER_TO)
    } call;
    cusparseHandle_t handle;
} sparse_library;

typedef struct gb_cusparse_product {
    const sparse_library *library;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    gb_cuda_buffer analysis;
    bool ready;
} product;

static gb_status check(const sparse_library *library, cusparseStatus_t status, const char *call) {
    if (status == CUSPARSE_STATUS_SUCCESS)
        return GB_OK;
    return gb_fail(status == CUSPARSE_STATUS_ALLOC_FAILED ? GB_NO_MEMORY : GB_FAILED,
                   "%s failed: %s", call, library->call.cusparseGetErrorString(status));
}

#define CUSPARSE(library, function, ...)                                                           \
    check(library, (library)->call.function(__VA_ARGS__), #function)

static gb_status close_library(void *state) {
    const sparse_library *library = state;
    return library->handle ? CUSPARSE(library, cusparseDestroy, library->handle) : GB_OK;
}

static const gb_kept_kind kept_library = {
    .size = sizeof(sparse_library), .release = close_library, .survives_trim = true};

static gb_status make_product(gb_cuda *cuda, gb_card_matrix *matrix) {
    static const char *const names[] = {CALLS(GB_NAME_OF) NULL};
    sparse_library *library = gb_kept_state(&cuda->kept, &kept_library);
    if (!library)
        return GB_NO_MEMORY;
    if (!library->handle) {
        GB_TRY(gb_cuda_load_library("cusparse", CUSPARSE_VER_MAJOR, names, &library->call));
        GB_TRY(CUSPARSE(library, cusparseCreate, &library->handle));
    }
    GB_TRY(CUSPARSE(library, cusparseSetStream, library->handle, cuda->stream));
    if (!(matrix->product = calloc(1, sizeof(product))))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    matrix->product->library = library;
    return GB_OK;
}

/* Destroying a descriptor only frees host memory, and cannot fail. */
void gb_cuda_outdate_product(gb_card_matrix *matrix) {
    product *old = matrix->product;
    if (!old)
        return;
    if (old->a)
        (void)old->library->call.cusparseDestroySpMat(old->a);
    if (old->x)
        (void)old->library->call.cusparseDestroyDnVec(old->x);
    if (old->y)
        (void)old->library->call.cusparseDestroyDnVec(old->y);
    *old = (product){.library = old->library, .analysis = old->analysis};
}

void gb_cuda_free_product(gb_card_matrix *matrix) {
    gb_cuda_outdate_product(matrix);
    if (matrix->product)
        (void)cudaFree(matrix->product->analysis.memory);
    free(matrix->product);
}

static cudaDataType type_of(const gb_card_matrix *matrix) {
    return matrix->csr.precision == GB_F64 ? CUDA_R_64F : CUDA_R_32F;
}

static const void *scalar(const gb_card_matrix *matrix, int zero_or_one) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return type_of(matrix) == CUDA_R_64F ? (const void *)&doubles[zero_or_one]
                                         : &floats[zero_or_one];
}

/* The three calls for y = 1 A x + 0 y differ in their last argument alone. */
#define SPMV(matrix, function, last)                                                               \
    CUSPARSE((matrix)->product->library, function, (matrix)->product->library->handle,             \
             CUSPARSE_OPERATION_NON_TRANSPOSE, scalar(matrix, 1), (matrix)->product->a,            \
             (matrix)->product->x, scalar(matrix, 0), (matrix)->product->y, type_of(matrix),       \
             CUSPARSE_SPMV_ALG_DEFAULT, last)

static gb_status analyse(gb_cuda *cuda, gb_card_matrix *matrix, void *x, void *y) {
    gb_cuda_outdate_product(matrix);
    product *kept = matrix->product;
    const gb_csr *csr = &matrix->csr;
    int64_t rows = (int64_t)csr->rows, columns = (int64_t)csr->columns;
    GB_TRY(CUSPARSE(kept->library, cusparseCreateCsr, &kept->a, rows, columns,
                    (int64_t)matrix->entries, (void *)csr->row_starts, (void *)csr->column_indices,
                    (void *)csr->values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_BASE_ZERO, type_of(matrix)));
    GB_TRY(CUSPARSE(kept->library, cusparseCreateDnVec, &kept->x, columns, x, type_of(matrix)));
    GB_TRY(CUSPARSE(kept->library, cusparseCreateDnVec, &kept->y, rows, y, type_of(matrix)));
    size_t bytes = 0;
    GB_TRY(SPMV(matrix, cusparseSpMV_bufferSize, &bytes));
    if (bytes > kept->analysis.bytes) {
        void *smaller = kept->analysis.memory;
        kept->analysis = (gb_cuda_buffer){0};
        GB_CUDA_TRY(cudaFree(smaller));
        GB_TRY(gb_cuda_allocate(cuda, bytes, &kept->analysis.memory));
        kept->analysis.bytes = bytes;
    }
    IF_ANALYSIS(GB_TRY(SPMV(matrix, cusparseSpMV_preprocess, kept->analysis.memory));)
    kept->ready = true;
    return GB_OK;
}

static gb_status multiply(gb_cuda *cuda, gb_card_matrix *matrix, gb_location where, const void *x,
                          void *y) {
    void *card_y = y;
    GB_TRY(gb_cuda_take_vectors(cuda, &matrix->csr, where, &x, &card_y));
    if (!matrix->product)
        GB_TRY(make_product(cuda, matrix));
    const product *kept = matrix->product;
    if (!kept->ready)
        GB_TRY(analyse(cuda, matrix, (void *)x, card_y));
    GB_TRY(CUSPARSE(kept->library, cusparseDnVecSetValues, kept->x, (void *)x));
    GB_TRY(CUSPARSE(kept->library, cusparseDnVecSetValues, kept->y, card_y));
    GB_TRY(SPMV(matrix, cusparseSpMV, kept->analysis.memory));
    return gb_cuda_return_vector(cuda, &matrix->csr, where, y, card_y);
}

gb_status gb_cuda_spmv(void *context, void *stored, gb_location where, const void *x, void *y) {
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, multiply(context, stored, where, x, y));
}
