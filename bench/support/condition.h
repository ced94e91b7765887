/* Whether a dense system is worth timing. */
#ifndef BENCH_CONDITION_H
#define BENCH_CONDITION_H

#include "gpubench_workload.h"

/* GB_INVALID, saying why, if the user's square matrix is singular to the case's precision, or is
 * not what the method needs. It costs one factorization. */
gb_status check_solvable(const gb_case *problem, const gb_matrix *a, gb_factorization method);

#endif
