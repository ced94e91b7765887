#include "io/sparse/csr.h"

#include "base/host.h"
#include "io/allocate.h"
#include "io/mat/mat.h"
#include "io/sparse/market.h"

#include <stdlib.h>

gb_status io_read_csr(const char *source, gb_precision precision, gb_csr *csr) {
    *csr = (gb_csr){0};
    if (io_is_mat(source))
        return io_read_mat_csr(source, precision, csr);
    io_text text;
    gb_status status = io_text_open(source, &text);
    if (status == GB_OK)
        status = io_read_market(&text, precision, csr);
    io_text_close(&text);
    return status;
}

void io_csr_free(gb_csr *csr) {
    free((void *)csr->row_starts);
    free((void *)csr->column_indices);
    free((void *)csr->values);
    *csr = (gb_csr){0};
}

gb_status io_csr_to_dense(const char *name, gb_csr *csr, io_matrix *matrix) {
    gb_precision precision = csr->precision;
    gb_status status = io_allocate_matrix(name, csr->rows, csr->columns, precision, matrix);
    if (status == GB_OK) {
        memset(matrix->values, 0, csr->rows * csr->columns * gb_element_size(precision));
        for (size_t row = 0; row < csr->rows; row++)
            for (int32_t at = csr->row_starts[row]; at < csr->row_starts[row + 1]; at++)
                gb_store(matrix->values, precision, row * csr->columns + csr->column_indices[at],
                         gb_element(csr->values, precision, at));
    }
    io_csr_free(csr);
    return status;
}
