/* MATLAB's MAT files, through libmatio where the build found it. */
#ifndef IO_MAT_H
#define IO_MAT_H

#include "gpubench_algebra.h"
#include "io/matrix.h"

/* FILE.mat:NAME, or FILE.mat unless it holds text, as `save -ascii` leaves it. */
bool io_is_mat(const char *source);

typedef enum { IO_MAT_MATRIX, IO_MAT_SIGNAL } io_mat_shape;

/* `variable` replaces the source's NAME, unless it is NULL. With neither, the file must hold one
 * variable. The result is as from io_read_matrix() or io_read_signal(). */
gb_status io_read_mat(const char *source, const char *variable, io_mat_shape shape,
                      gb_precision precision, io_matrix *matrix);

/* As io_read_csr(). */
gb_status io_read_mat_csr(const char *source, gb_precision precision, gb_csr *csr);

bool io_mat_has_variable(const char *source, const char *variable);

#endif
