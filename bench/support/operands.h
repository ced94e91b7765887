/* What the product, the sum and the FFT share. */
#ifndef BENCH_OPERANDS_H
#define BENCH_OPERANDS_H

#include "harness/workload.h"
#include "io/matrix.h"

/* Half the distance from 1 to the next number in that storage. */
static inline double unit_roundoff(gb_precision precision) {
    return precision == GB_F64 ? 0x1p-53 : 0x1p-24;
}

#pragma omp declare reduction(worst:double                                                         \
                              : omp_out = worse_error(omp_out, omp_in)) initializer(omp_priv = 0)

/* Makes the matrix the problem's next input, and adds it to the checksum. */
gb_status add_operand(problem *loaded, const io_matrix *matrix, gb_precision precision);

/* Reads A and B as the first two inputs. A single file serves as both. */
gb_status read_operands(const case_spec *spec, const char *const *paths, size_t path_count,
                        problem *loaded, io_matrix *a, io_matrix *b);

#endif
