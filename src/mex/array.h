/* A dense column-major array on the host or on the card, and its passage from and to the host. */
#ifndef MEX_ARRAY_H
#define MEX_ARRAY_H

#include "mex/call.h"

enum { MAX_DIMENSIONS = 32, REAL = 0, IMAGINARY = 1 };

typedef struct {
    gb_location where;
    gb_precision precision;
    bool is_complex;
    bool symmetric; /* each signal is the spectrum of a real one: x[k] = conj(x[n - k]) */
    size_t rank;
    size_t sizes[MAX_DIMENSIONS];
    void *planes[2]; /* by REAL and IMAGINARY */
} array;

size_t array_count(const array *values);
size_t array_plane_bytes(const array *values);
/* The length along the first dimension that is not 1, which is the one that fft takes. */
size_t array_signal_length(const array *values);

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

/* Borrows a full single or double array of the host's. */
gb_status array_borrow(const mxArray *value, const char *name, array *values);
/* Makes a host array of the given class and sizes, and sets its planes, which are to be filled. */
gb_status array_create(array *values, mxArray **value);

/* Writes the transpose of a matrix whose `lines` of `length` values lie one after another. */
void transpose(gb_precision precision, size_t lines, size_t length, const void *from, void *to);

#endif
