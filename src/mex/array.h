/* A dense column-major array on the host or on the card, and its passage from and to the host. */
#ifndef MEX_ARRAY_H
#define MEX_ARRAY_H

#include "gpubench_algebra.h"
#include "mex/call.h"

enum { MAX_DIMENSIONS = 32, REAL = 0, IMAGINARY = 1 };

typedef struct {
    gb_location where;
    gb_precision precision;
    bool is_complex;
    bool is_logical; /* a byte each; `precision` is then double, the class that it computes in */
    bool is_sparse;  /* it then has no planes */
    size_t rank;
    size_t sizes[MAX_DIMENSIONS];
    void *planes[2]; /* by REAL and IMAGINARY */
} array;

size_t array_count(const array *values);
size_t array_plane_bytes(const array *values);
/* The length along the first dimension that is not 1, which is the one that fft takes. */
size_t array_signal_length(const array *values);

static inline size_t array_size(const array *values, size_t dimension) {
    return dimension < values->rank ? values->sizes[dimension] : 1;
}

/* The count of elements in the dimensions from `first` to before `end`. */
size_t array_span(const array *values, size_t first, size_t end);

static inline int array_plane_count(const array *values) {
    return values->is_complex ? 2 : 1;
}

static inline const char *class_name(gb_precision precision) {
    return precision == GB_F64 ? "double" : "single";
}

/* "3x4", for a message. */
typedef struct {
    char text[96];
} size_text;
size_text array_size_text(const array *values);

/* Reads the class and the sizes of a single, double or logical array of the host's. */
gb_status array_describe(const mxArray *value, const char *name, array *values);
/* Borrows a full one of those. */
gb_status array_borrow_any(const mxArray *value, const char *name, array *values);
/* Borrows a full single or double array of the host's. */
gb_status array_borrow(const mxArray *value, const char *name, array *values);
gb_status array_require_numbers(const array *values, const char *name);
/* Makes a host array of the given class and sizes, and sets its planes, which are to be filled. */
gb_status array_create(array *values, mxArray **value);

/* Reads a dimension's number, from 1, as an index from 0. All beyond any array's are alike. */
gb_status read_dimension(const mxArray *value, size_t *dimension);

/* Writes the transpose of a matrix whose `lines` of `length` values lie one after another. */
void transpose(gb_precision precision, size_t lines, size_t length, const void *from, void *to);

#endif
