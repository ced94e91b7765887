#include "bench/peers/bare_algebra.h"

#include <math.h>
#include <stdlib.h>

enum { STENCIL = 7, LARGEST_SIDE = 600 };

double *random_doubles(size_t count) {
    double *values = allocate(count * sizeof *values);
    unsigned long long state = count;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL; /* Knuth's MMIX */
        values[i] = (double)(state >> 11) * 0x1p-52 - 1;
    }
    return values;
}

double *dense_matrix(int n, bool positive_definite) {
    double *a = random_doubles((size_t)n * n);
    for (size_t i = 0; positive_definite && i < (size_t)n; i++)
        a[i * n + i] = 2 * sqrt(n);
    return a;
}

csr_matrix poisson_matrix(int side) {
    must(side > LARGEST_SIDE, "counting the entries in 32 bits");
    size_t rows = (size_t)side * side * side;
    csr_matrix a = {(int)rows, 0, allocate((rows + 1) * sizeof(int)),
                    allocate(STENCIL * rows * sizeof(int)),
                    allocate(STENCIL * rows * sizeof(double))};
    const int offsets[STENCIL] = {-side * side, -side, -1, 0, 1, side, side * side};
    a.starts[0] = 0;
    for (int row = 0; row < a.rows; row++) {
        int x = row % side, y = row / side % side, z = row / side / side, last = side - 1;
        const bool inside[STENCIL] = {z > 0, y > 0, x > 0, true, x < last, y < last, z < last};
        for (int i = 0; i < STENCIL; i++)
            if (inside[i]) {
                a.columns[a.entries] = row + offsets[i];
                a.values[a.entries++] = i == STENCIL / 2 ? 6 : -1;
            }
        a.starts[row + 1] = a.entries;
    }
    return a;
}
