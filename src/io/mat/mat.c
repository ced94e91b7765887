#include "io/mat/mat.h"

#include "base/host.h"
#include "base/span.h"
#include "base/status.h"
#include "io/allocate.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool ends_in_mat(const char *begin, const char *end) {
    return end - begin >= 4 && io_same_text((io_span){end - 4, end}, io_span_of(".mat"));
}

/* The colon before NAME, or NULL. */
static const char *find_colon(const char *source) {
    const char *colon = strrchr(source, ':');
    return colon && ends_in_mat(source, colon) && access(source, F_OK) != 0 ? colon : NULL;
}

/* Every version has a zero byte in its 128-byte header. Peeking would rob a pipe. */
static bool is_binary_file(const char *path) {
    struct stat facts;
    FILE *in = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!in)
        return false;
    char start[128];
    size_t length = fread(start, 1, sizeof start, in);
    fclose(in);
    return memchr(start, 0, length) != NULL;
}

bool io_is_mat(const char *source) {
    return find_colon(source) ||
           (ends_in_mat(source, source + strlen(source)) && is_binary_file(source));
}

#ifndef HAVE_MATIO

gb_status io_read_mat(const char *source, const char *variable, io_mat_shape shape,
                      gb_precision precision, io_matrix *matrix) {
    (void)variable, (void)shape, (void)precision, (void)matrix;
    return gb_fail(GB_INVALID,
                   "%s: this build cannot read MAT files; install libmatio (libmatio-dev) and "
                   "build again, or save the matrix as text",
                   source);
}

bool io_mat_has_variable(const char *source, const char *variable) {
    (void)source, (void)variable;
    return false;
}

#else

#include "io/mat/variable.h"
#include "io/sparse/csr.h"

#define AN_OBJECT                                                                                  \
    "a MATLAB object, such as a table or a datetime; convert it to an array with table2array() "   \
    "or double(), and save that"

enum { TILE = 64 };

/* libmatio reports some damage only to its log, and returns what it has. */
static _Thread_local char complaint[256];

static void keep_complaint(int level, const char *message) {
    if (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL | MATIO_LOG_LEVEL_WARNING) &&
        !*complaint)
        snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(message, "\n"), message);
}

gb_status io_mat_damaged(const char *name) {
    return gb_fail(GB_INVALID, "%s: the MAT file is damaged or cut short (%s)", name,
                   *complaint ? complaint : "libmatio cannot read it");
}

double io_mat_element(const void *data, enum matio_types type, size_t i) {
    switch (type) {
    case MAT_T_DOUBLE:
        return ((const double *)data)[i];
    case MAT_T_SINGLE:
        return ((const float *)data)[i];
    case MAT_T_INT8:
        return ((const int8_t *)data)[i];
    case MAT_T_UINT8:
        return ((const uint8_t *)data)[i];
    case MAT_T_INT16:
        return ((const int16_t *)data)[i];
    case MAT_T_UINT16:
        return ((const uint16_t *)data)[i];
    case MAT_T_INT32:
        return ((const int32_t *)data)[i];
    case MAT_T_UINT32:
        return ((const uint32_t *)data)[i];
    case MAT_T_INT64:
        return (double)((const int64_t *)data)[i];
    case MAT_T_UINT64:
        return (double)((const uint64_t *)data)[i];
    default:
        return NAN;
    }
}

/* Copies a column-major array into rows that are `stride` values apart, a band at a time so that
 * both sides stay in the cache. */
static gb_status transpose(const char *name, const matvar_t *array, const void *data,
                           gb_precision precision, size_t stride, size_t step, void *values) {
    size_t rows = array->dims[0], columns = array->dims[1];
    for (size_t top = 0; top < rows; top += TILE)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = top; row < gb_min(top + TILE, rows); row++) {
                double value = io_mat_element(data, array->data_type, column * rows + row);
                size_t place = row * stride + column * step;
                gb_store(values, precision, place, value);
                if (!isfinite(gb_element(values, precision, place)))
                    return gb_fail(GB_INVALID, "%s, row %zu, column %zu: %g %s", name, row + 1,
                                   column + 1, value,
                                   isfinite(value) ? "overflows single precision (f32)"
                                                   : "is not a finite number");
            }
    return GB_OK;
}

static gb_status convert(const char *name, const matvar_t *array, io_mat_shape shape,
                         gb_precision precision, io_matrix *matrix) {
    size_t rows = array->dims[0], columns = array->dims[1], size = gb_element_size(precision);
    const mat_complex_split_t *parts = array->isComplex ? array->data : NULL;
    const void *real = parts ? parts->Re : array->data;
    if (shape == IO_MAT_MATRIX || (rows > 1 && columns > 1)) {
        GB_TRY(io_allocate_matrix(name, rows, columns, precision, matrix));
        return transpose(name, array, real, precision, columns, 1, matrix->values);
    }
    GB_TRY(io_allocate_matrix(name, rows * columns, 2, precision, matrix));
    memset(matrix->values, 0, matrix->rows * 2 * size);
    GB_TRY(transpose(name, array, real, precision, 2, 2, matrix->values));
    return parts ? transpose(name, array, parts->Im, precision, 2, 2, (char *)matrix->values + size)
                 : GB_OK;
}

static gb_status check_array(const char *name, const matvar_t *array, io_mat_shape shape,
                             gb_precision precision) {
    if (array->class_type == MAT_C_SPARSE)
        return gb_fail(GB_INVALID, "%s is sparse; save full(%s)", name, array->name);
    if (array->class_type == MAT_C_OBJECT || array->class_type == MAT_C_OPAQUE)
        return gb_fail(GB_INVALID, "%s is " AN_OBJECT, name);
    if (array->class_type == MAT_C_EMPTY)
        return gb_fail(
            GB_INVALID,
            "%s: libmatio cannot tell its class, as happens with objects and with version "
            "7.3 files from Python; write it with scipy.io.savemat, or save -v7",
            name);
    if (array->class_type < MAT_C_DOUBLE || array->class_type > MAT_C_UINT64)
        return gb_fail(GB_INVALID, "%s is not a numeric array", name);
    if (array->rank != 2 || !array->dims)
        return gb_fail(GB_INVALID, "%s has %d dimensions, and two are needed", name, array->rank);
    size_t rows = array->dims[0], columns = array->dims[1];
    if (rows == 0 || columns == 0)
        return gb_fail(GB_INVALID, "%s is empty", name);
    if (shape == IO_MAT_MATRIX && array->isComplex)
        return gb_fail(GB_INVALID, "%s is complex, and real numbers are needed", name);
    if (shape == IO_MAT_SIGNAL && rows > 1 && columns > (array->isComplex ? 1 : 2))
        return gb_fail(GB_INVALID, "%s is %zu x %zu; a signal is a vector, or two real columns",
                       name, rows, columns);
    /* libmatio's copy and ours exist side by side. */
    size_t both = Mat_SizeOfClass(array->class_type) + gb_element_size(precision);
    return io_check_matrix(name, rows, columns, shape == IO_MAT_SIGNAL ? 2 * both : both);
}

/* Leaves in `chosen` the header of the variable called `wanted`, or of the only one. */
static gb_status choose(mat_t *file, const char *path, const char *wanted, matvar_t **chosen) {
    char names[256] = "";
    size_t count = 0, objects = 0;
    for (matvar_t *next; !*complaint && (next = Mat_VarReadNextInfo(file));) {
        bool named = next->name && *next->name;
        objects += !named && next->class_type == MAT_C_OPAQUE; /* libmatio drops their names */
        if (named)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s",
                     count++ ? ", " : "", io_show(io_span_of(next->name)).text);
        if (named && !*chosen && (!*wanted || strcmp(next->name, wanted) == 0))
            *chosen = next;
        else
            Mat_VarFree(next);
        if (*chosen && *wanted)
            return GB_OK;
    }
    /* In version 7.3 one such variable hides all that follow it. */
    if (strstr(complaint, "H5Literate"))
        return gb_fail(GB_INVALID,
                       "%s: libmatio stops at a variable that it cannot decode, such as a function "
                       "handle or an object; save the array alone, as in save array.mat %s -v7",
                       path, *wanted ? wanted : "A");
    if (objects > 0 && !*complaint && !*chosen)
        return gb_fail(GB_INVALID, "%s has no array%s%s%s%s, and holds " AN_OBJECT, path,
                       *wanted ? " called " : "", wanted, count ? " among " : "", names);
    if (*complaint || count == 0)
        return io_mat_damaged(path);
    if (*wanted)
        return gb_fail(GB_INVALID, "%s has no variable '%s'; it has %s", path, wanted, names);
    if (count > 1)
        return gb_fail(GB_INVALID, "%s has several variables (%s); name one, as in %s:%s", path,
                       names, path, (*chosen)->name);
    return GB_OK;
}

gb_status io_mat_read_data(io_mat_variable *variable) {
    bool read = Mat_VarReadDataAll(variable->file, variable->array) == 0;
    return read && !*complaint && variable->array->data ? GB_OK : io_mat_damaged(variable->name);
}

static gb_status read_variable(io_mat_variable *variable, io_mat_shape shape,
                               gb_precision precision, io_matrix *matrix) {
    const char *name = variable->name;
    const matvar_t *array = variable->array;
    if (shape == IO_MAT_MATRIX && io_mat_is_sparse(variable)) {
        gb_csr csr;
        GB_TRY(io_mat_read_sparse(variable, precision, &csr));
        return io_csr_to_dense(name, &csr, matrix);
    }
    GB_TRY(check_array(name, array, shape, precision));
    GB_TRY(io_mat_read_data(variable));
    if (array->nbytes < array->dims[0] * array->dims[1] * Mat_SizeOf(array->data_type))
        return io_mat_damaged(name);
    return convert(name, array, shape, precision, matrix);
}

static gb_status open_mat(const char *source, char path[PATH_MAX], mat_t **file) {
    const char *colon = find_colon(source);
    size_t length = colon ? (size_t)(colon - source) : strlen(source);
    snprintf(path, PATH_MAX, "%.*s", (int)length, source);
    if (access(path, R_OK) != 0)
        return gb_fail(GB_INVALID, "cannot read %s: %s", path, strerror(errno));
    *complaint = '\0';
    /* The message is const only in newer releases, and a plain pointer suits both. */
    Mat_LogInitFunc("gpubench", (void *)keep_complaint);
    *file = is_binary_file(path) ? Mat_Open(path, MAT_ACC_RDONLY) : NULL;
    if (!*file)
        return gb_fail(GB_INVALID, "%s is not a readable MAT file; write it with save -v7", path);
    return GB_OK;
}

gb_status io_mat_open_variable(const char *source, const char *wanted, io_mat_variable *variable) {
    const char *colon = find_colon(source);
    char path[PATH_MAX];
    *variable = (io_mat_variable){0};
    GB_TRY(open_mat(source, path, &variable->file));
    GB_TRY(choose(variable->file, path,
                  wanted  ? wanted
                  : colon ? colon + 1
                          : "",
                  &variable->array));
    snprintf(variable->name, sizeof variable->name, "%.900s:%s", path,
             io_show(io_span_of(variable->array->name)).text);
    return GB_OK;
}

void io_mat_close_variable(io_mat_variable *variable) {
    Mat_VarFree(variable->array);
    if (variable->file)
        Mat_Close(variable->file);
}

gb_status io_read_mat(const char *source, const char *variable, io_mat_shape shape,
                      gb_precision precision, io_matrix *matrix) {
    io_mat_variable found;
    *matrix = (io_matrix){0};
    gb_status status = io_mat_open_variable(source, variable, &found);
    if (status == GB_OK)
        status = read_variable(&found, shape, precision, matrix);
    if (status != GB_OK) {
        free(matrix->values);
        *matrix = (io_matrix){0};
    }
    io_mat_close_variable(&found);
    return status;
}

bool io_mat_has_variable(const char *source, const char *variable) {
    io_mat_variable found;
    bool has = io_mat_open_variable(source, variable, &found) == GB_OK;
    io_mat_close_variable(&found);
    return has;
}

#endif
