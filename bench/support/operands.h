/* What the product, the sum and the FFT share. */
#ifndef BENCH_OPERANDS_H
#define BENCH_OPERANDS_H

#include "gpubench_workload.h"

#pragma omp declare reduction(worst:double                                                         \
                              : omp_out = gb_worse_error(omp_out, omp_in))                         \
    initializer(omp_priv = 0)

/* Makes the matrix the case's next input, and adds it to the checksum. */
void add_operand(gb_case *problem, const char *name, const gb_matrix *matrix);

/* Reads A and B as the first two inputs. A single file serves as both. */
gb_status read_operands(gb_case *problem, gb_matrix *a, gb_matrix *b);

#endif
