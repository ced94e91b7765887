/* Sparse, positive definite matrices from a box of nodes, written as Matrix Market files. */
#ifndef BENCH_GRIDS_H
#define BENCH_GRIDS_H

#include "gpubench_workload.h"

typedef enum { GRID_POISSON, GRID_ELASTICITY } grid_problem;

/* In the order of grid_problem; then NULL. */
extern const char *const grid_names[];

/* Adds the file for the case's three sizes, and gives the matrix's rows and entries. */
gb_status add_grid_file(gb_case *problem, grid_problem kind, size_t *rows, size_t *entries);

#endif
