#include "mex/svm_arguments.h"

#include "mex/array.h"
#include "mex/session.h"
#include "mex/sparse.h"

#include <math.h>

static gb_status read_real_matrix(const mxArray *value, const char *name, array *matrix) {
    GB_TRY(array_borrow(value, name, matrix));
    if (matrix->is_complex)
        return REFUSE("class", "%s must be real", name);
    if (matrix->rank > 2)
        return REFUSE("shape", "%s must be a matrix, not %s", name, array_size_text(matrix).text);
    return GB_OK;
}

gb_status read_samples(const mxArray *value, const char *name, gb_rows *samples) {
    if (mxIsSparse(value)) {
        if (!mxIsDouble(value) || mxIsComplex(value))
            return REFUSE("class", "%s is sparse, and must then be real and double", name);
        sparse_to_rows(value, samples);
        return GB_OK;
    }
    array matrix;
    void *rows = NULL;
    GB_TRY(read_real_matrix(value, name, &matrix));
    GB_TRY(session_temporary(GB_HOST, array_plane_bytes(&matrix), &rows));
    *samples = (gb_rows){matrix.sizes[0], matrix.sizes[1], matrix.precision, rows, NULL, NULL};
    transpose(matrix.precision, samples->features, samples->rows, matrix.planes[REAL], rows);
    return GB_OK;
}

gb_status run_where_possible(svm_work *work, void *job) {
    static bool warned;
    gb_status status = work(session_device(), job);
    if (status != GB_UNSUPPORTED || !gb_is_gpu(session_device()))
        return status;
    if (!warned) {
        warned = true;
        mexWarnMsgIdAndTxt("gpubench:noGpu", "the SVM computes on the CPU: %s", gb_last_error());
    }
    gb_device *cpu = NULL;
    GB_TRY(gb_open_cpu(&cpu));
    status = work(cpu, job);
    gb_close(cpu);
    return status;
}

gb_status allocate_doubles(size_t count, double **values) {
    return session_temporary(GB_HOST, gb_product(count, sizeof **values), (void **)values);
}

gb_status read_column(const mxArray *value, const char *name, const char *rows_name, size_t rows,
                      double **column) {
    array vector;
    GB_TRY(read_real_matrix(value, name, &vector));
    if (array_count(&vector) != rows || gb_min(vector.sizes[0], vector.sizes[1]) > 1)
        return REFUSE("shape",
                      "%s must be a vector with a value for each of the %zu rows of %s, not %s",
                      name, rows, rows_name, array_size_text(&vector).text);
    GB_TRY(allocate_doubles(rows, column));
    for (size_t i = 0; i < rows; i++)
        if (!isfinite((*column)[i] = gb_element(vector.planes[REAL], vector.precision, i)))
            return gb_fail(GB_INVALID, "%s(%zu) is not finite", name, i + 1);
    return GB_OK;
}

gb_status create_matrix(gb_precision precision, size_t rows, size_t columns, mxArray **value,
                        void **values) {
    array matrix = {.precision = precision, .rank = 2, .sizes = {rows, columns}};
    GB_TRY(array_create(&matrix, value));
    *values = matrix.planes[REAL];
    return GB_OK;
}

gb_status give_vectors(const gb_rows *samples, const uint32_t *listed, size_t count,
                       mxArray **value) {
    if (samples->starts) {
        *value = sparse_from_rows(samples, listed, count);
        return GB_OK;
    }
    gb_precision precision = samples->precision;
    void *vectors = NULL;
    GB_TRY(create_matrix(precision, count, samples->features, value, &vectors));
    for (size_t place = 0; place < count; place++)
        for (size_t i = 0; i < samples->features; i++)
            gb_store(vectors, precision, i * count + place,
                     gb_element(samples->values, precision, listed[place] * samples->features + i));
    return GB_OK;
}
