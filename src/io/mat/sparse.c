/* Sparse MAT variables, which are stored as compressed columns. */
#include "io/mat/mat.h"

#ifdef HAVE_MATIO

#include "io/mat/variable.h"
#include "io/sparse/entries.h"

#include <stdlib.h>

static matvar_t *sparse_array(const io_mat_variable *variable) {
    matvar_t *array = variable->array;
    if (array->class_type == MAT_C_STRUCT && array->rank == 2 && array->dims &&
        array->dims[0] == 1 && array->dims[1] == 1 && array->data)
        array = Mat_VarGetStructFieldByName(array, "A", 0);
    return array && array->class_type == MAT_C_SPARSE ? array : NULL;
}

bool io_mat_is_sparse(const io_mat_variable *variable) {
    return sparse_array(variable) != NULL;
}

static gb_status list_entries(const matvar_t *array, io_entries *entries) {
    if (!array || array->rank != 2 || !array->dims)
        return io_mat_damaged(entries->name);
    /* Only now: until the data is read, version 4 gives the size of its list of entries. */
    entries->rows = array->dims[0];
    entries->columns = array->dims[1];
    const mat_sparse_t *stored = array->data;
    if (!stored || !stored->jc || stored->njc != entries->columns + 1 || stored->jc[0] != 0)
        return io_mat_damaged(entries->name);
    entries->count = stored->jc[entries->columns];
    if (entries->count > 0 && (!stored->ir || !stored->data || entries->count > stored->nir ||
                               entries->count > stored->ndata))
        return io_mat_damaged(entries->name);
    GB_TRY(io_allocate_entries(entries));
    for (size_t column = 0; column < entries->columns; column++) {
        size_t at = stored->jc[column], end = stored->jc[column + 1];
        if (at > end || end > entries->count)
            return io_mat_damaged(entries->name);
        for (; at < end; at++) {
            if (stored->ir[at] >= entries->rows)
                return io_mat_damaged(entries->name);
            double value =
                array->isLogical ? 1 : io_mat_element(stored->data, array->data_type, at);
            entries->list[at] = (io_entry){(int32_t)stored->ir[at], (int32_t)column, value};
        }
    }
    return GB_OK;
}

gb_status io_mat_read_sparse(io_mat_variable *variable, gb_precision precision, gb_csr *csr) {
    const matvar_t *array = sparse_array(variable);
    if (!array)
        return gb_fail(GB_INVALID, "%s is not a sparse matrix; save sparse(...) of it",
                       variable->name);
    if (array->isComplex)
        return gb_fail(GB_INVALID, "%s is complex, and real numbers are needed", variable->name);
    if (array->rank != 2 || !array->dims)
        return io_mat_damaged(variable->name);
    io_entries entries = {variable->name, .rows = array->dims[0], .columns = array->dims[1]};
    GB_TRY(io_check_entries(&entries));
    GB_TRY(io_mat_read_data(variable));
    gb_status status = list_entries(sparse_array(variable), &entries);
    if (status == GB_OK)
        status = io_compress_entries(&entries, precision, csr);
    free(entries.list);
    return status;
}

gb_status io_read_mat_csr(const char *source, gb_precision precision, gb_csr *csr) {
    io_mat_variable variable;
    gb_status status = io_mat_open_variable(source, NULL, &variable);
    if (status == GB_OK)
        status = io_mat_read_sparse(&variable, precision, csr);
    io_mat_close_variable(&variable);
    return status;
}

#else

gb_status io_read_mat_csr(const char *source, gb_precision precision, gb_csr *csr) {
    (void)csr;
    return io_read_mat(source, NULL, IO_MAT_MATRIX, precision, NULL); /* for its refusal */
}

#endif
