#include "compute/sparse/cuda/matrix.h"

#include "base/host.h"

#include <stdlib.h>

enum { ARRAY_ALIGNMENT = 256 };

static size_t aligned(size_t bytes) {
    return gb_divide_up(bytes, ARRAY_ALIGNMENT) * ARRAY_ALIGNMENT;
}

/* One allocation holds the three arrays, the rows' starts first. */
static gb_status allocate(gb_cuda *cuda, const gb_csr *csr, gb_card_matrix *matrix) {
    size_t entries = (size_t)csr->row_starts[csr->rows];
    size_t starts = aligned((csr->rows + 1) * sizeof(int32_t));
    size_t columns = aligned(entries * sizeof(int32_t));
    size_t bytes = starts + columns + entries * gb_element_size(csr->precision);
    char *memory = NULL;
    GB_TRY(gb_cuda_allocate(cuda, bytes, (void **)&memory));
    matrix->csr = *csr;
    matrix->csr.row_starts = (int32_t *)memory;
    matrix->csr.column_indices = (int32_t *)(memory + starts);
    matrix->csr.values = memory + starts + columns;
    matrix->entries = entries;
    return GB_OK;
}

static gb_status store(gb_cuda *cuda, const gb_csr *csr, gb_card_matrix *matrix) {
    const gb_csr *card = &matrix->csr;
    if (!card->row_starts)
        GB_TRY(allocate(cuda, csr, matrix));
    gb_cuda_outdate_product(matrix);
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)card->row_starts, csr->row_starts,
                          (csr->rows + 1) * sizeof(int32_t)));
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)card->column_indices, csr->column_indices,
                          matrix->entries * sizeof(int32_t)));
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)card->values, csr->values,
                          matrix->entries * gb_element_size(csr->precision)));
    return gb_check_csr(csr, cuda->threads); /* while the last bytes are on their way */
}

gb_status gb_cuda_sparse_store(void *context, const gb_csr *csr, void **stored) {
    if (!*stored && !(*stored = calloc(1, sizeof(gb_card_matrix))))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    GB_TRY(gb_cuda_begin(context));
    return gb_cuda_finish(context, store(context, csr, *stored));
}

/* Errors are ignored: a broken context refuses every call, and there is nobody left to tell. */
gb_status gb_cuda_sparse_free(void *context, void *stored) {
    gb_card_matrix *matrix = stored;
    (void)gb_cuda_select(context);
    gb_cuda_free_product(matrix);
    (void)cudaFree((void *)matrix->csr.row_starts);
    free(matrix);
    return GB_OK;
}

gb_status gb_cuda_take_vectors(gb_cuda *cuda, const gb_csr *csr, gb_location where, const void **in,
                               void **out) {
    if (where == GB_DEVICE)
        return GB_OK;
    size_t element = gb_element_size(csr->precision);
    void *card_in = NULL;
    GB_TRY(gb_cuda_reserve(cuda, 0, csr->columns * element, &card_in));
    GB_TRY(gb_cuda_reserve(cuda, 1, csr->rows * element, out));
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, card_in, *in, csr->columns * element));
    *in = card_in;
    return GB_OK;
}

gb_status gb_cuda_return_vector(gb_cuda *cuda, const gb_csr *csr, gb_location where, void *to,
                                const void *out) {
    if (where == GB_DEVICE)
        return GB_OK;
    return gb_cuda_download(cuda, cuda->stream, to, out,
                            csr->rows * gb_element_size(csr->precision));
}
