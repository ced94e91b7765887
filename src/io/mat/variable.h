/* One variable of a MAT file, for the readers in this folder. Needs libmatio. */
#ifndef IO_MAT_VARIABLE_H
#define IO_MAT_VARIABLE_H

#include "base/status.h"
#include "gpubench_algebra.h"

#include <matio.h>

typedef struct {
    mat_t *file;
    matvar_t *array;            /* its header, until the data is read */
    char name[GB_MESSAGE_SIZE]; /* FILE.mat:NAME, for messages */
} io_mat_variable;

/* `wanted` is as io_read_mat()'s `variable`. Close `variable` also after a failure. */
gb_status io_mat_open_variable(const char *source, const char *wanted, io_mat_variable *variable);
void io_mat_close_variable(io_mat_variable *variable);
gb_status io_mat_read_data(io_mat_variable *variable);

gb_status io_mat_damaged(const char *name);
double io_mat_element(const void *data, enum matio_types type, size_t i);

/* The variable if it is sparse, or the sparse field A of a struct, as SuiteSparse has it. */
bool io_mat_is_sparse(const io_mat_variable *variable);
gb_status io_mat_read_sparse(io_mat_variable *variable, gb_precision precision, gb_csr *csr);

#endif
