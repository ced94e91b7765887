/* The problems of the two bare loops over solves and sparse products, in double. */
#ifndef PEERS_BARE_ALGEBRA_H
#define PEERS_BARE_ALGEBRA_H

#include "bench/peers/bare.h"

#include <stdbool.h>

double *random_doubles(size_t count);

/* Random, or with a diagonal that makes either triangle's symmetric matrix positive definite. */
double *dense_matrix(int n, bool positive_definite);

typedef struct {
    int rows, entries;
    int *starts, *columns;
    double *values;
} csr_matrix;

/* The 7-point Laplacian on a cube of `side` points a side. */
csr_matrix poisson_matrix(int side);

#endif
