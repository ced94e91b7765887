/* Threaded passes over a sparse matrix and its vectors, which are named as in cg.h. */
#ifndef GB_SPARSE_PASSES_H
#define GB_SPARSE_PASSES_H

#include "gpubench_algebra.h"

typedef enum {
    GB_PASS_MULTIPLY,         /* q = A p */
    GB_PASS_MULTIPLY_AND_DOT, /* the same; gives p.q */
    GB_PASS_DOT,              /* gives p.q */
    GB_PASS_BEGIN,            /* d, and x = q = 0; gives how many of d are not positive */
    GB_PASS_RESTART,          /* p = z = (b - q) / d; gives r.z and r.r */
    GB_PASS_UPDATE,           /* z -= alpha q / d; gives r.z and r.r */
    GB_PASS_ADVANCE           /* x += alpha p, and p = z + beta p */
} gb_pass;

typedef struct {
    const gb_csr *a;
    const void *b;
    void *x, *d, *z, *p, *q;
    double alpha, beta;
} gb_pass_data;

typedef struct {
    double first, second;
} gb_sums;

gb_sums gb_run_pass(gb_pass pass, const gb_pass_data *data, int threads);

/* Fills the arrays of `to`. Each thread copies the rows that it gets in a pass, which places them
 * in its own node's memory. */
void gb_copy_csr(const gb_csr *to, const gb_csr *from, int threads);

#endif
