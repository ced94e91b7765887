/* Sparse matrices from Matrix Market files and MAT variables. Sources and failures are as in
 * io/matrix.h. */
#ifndef IO_CSR_H
#define IO_CSR_H

#include "gpubench_algebra.h"
#include "io/matrix.h"

/* Repeated entries are summed, and a symmetric file's other triangle is filled in. */
gb_status io_read_csr(const char *source, gb_precision precision, gb_csr *csr);
void io_csr_free(gb_csr *csr);

/* Writes the zeros out, and frees `csr`, also after a failure. `name` is for messages. */
gb_status io_csr_to_dense(const char *name, gb_csr *csr, io_matrix *matrix);

#endif
