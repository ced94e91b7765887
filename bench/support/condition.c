/* Rounding gives most singular matrices a tiny pivot in place of a zero one. The solve then
 * succeeds, and even its scaled residual is small, since the solution is huge. So the condition
 * number is estimated: for b of random signs, the mean square of inv(A) b is inv(A)'s Frobenius
 * norm, squared.
 *
 * Rows and columns are scaled first. Mixed units, and penalties for boundary conditions, make a
 * condition number large without making a system hard. */
#include "bench/support/condition.h"

#include "bench/support/systems.h"

#include <math.h>
#include <stdlib.h>

enum { PROBES = 4 };

static gb_status check_symmetry(const gb_case *problem, const double *a, size_t n) {
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < row; column++) {
            double entry = a[row * n + column], across = a[column * n + row];
            if (entry != across &&
                !are_symmetric(problem->precision, entry, across,
                               sqrt(fabs(a[row * n + row])) * sqrt(fabs(a[column * n + column]))))
                return refuse_asymmetry(problem, "Cholesky", row, column, entry, across);
        }
    return GB_OK;
}

/* A power of two, since dividing by it rounds nothing. */
static double scale_of(double magnitude) {
    return magnitude > 0 ? ldexp(1, ilogb(magnitude)) : 1;
}

static void scale_symmetrically(double *a, size_t n, double *scales) {
    for (size_t i = 0; i < n; i++)
        scales[i] = scale_of(sqrt(fabs(a[i * n + i])));
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            a[row * n + column] = a[row * n + column] / scales[row] / scales[column];
}

static void scale_rows_then_columns(double *a, size_t n, double *scales) {
    for (size_t column = 0; column < n; column++)
        scales[column] = 0;
    for (double *row = a; row < a + n * n; row += n) {
        double largest = 0;
        for (size_t column = 0; column < n; column++)
            largest = gb_worse_error(largest, fabs(row[column]));
        double scale = scale_of(largest);
        for (size_t column = 0; column < n; column++)
            scales[column] = gb_worse_error(scales[column], fabs(row[column] /= scale));
    }
    for (size_t column = 0; column < n; column++)
        scales[column] = scale_of(scales[column]);
    for (double *row = a; row < a + n * n; row += n)
        for (size_t column = 0; column < n; column++)
            row[column] /= scales[column];
}

static gb_status probe(const gb_case *problem, gb_factorization method, double *a, size_t n,
                       double *x) {
    if (method == GB_CHOLESKY)
        GB_TRY(check_symmetry(problem, a, n));
    (method == GB_CHOLESKY ? scale_symmetrically : scale_rows_then_columns)(a, n, x);
    for (size_t i = 0; i < PROBES * n; i++)
        x[i] = copysign(1 + gb_random(1, i) / 2, gb_random(2, i)); /* never cancelling exactly */
    gb_solve_shape shape = {n, PROBES, GB_F64, method, false};
    gb_status status = gb_solve(problem->cpu, GB_HOST, &shape, a, x, x);
    if (status != GB_OK)
        return gb_fail(status, "%s: %s", problem->paths[0], gb_last_error());
    double squares = 0;
    for (size_t i = 0; i < PROBES * n; i++)
        squares += x[i] * x[i];
    double condition = largest_row_sum(&(gb_matrix){n, n, a}, GB_F64) * sqrt(squares / PROBES);
    if (condition * 2 * gb_unit_roundoff(problem->precision) < 1)
        return GB_OK;
    return gb_fail(GB_INVALID,
                   "%s: the matrix is singular to %s precision: its condition number is about %.0e",
                   problem->paths[0], problem->precision == GB_F64 ? "double" : "single",
                   isnan(condition) ? INFINITY : condition);
}

gb_status check_solvable(const gb_case *problem, const gb_matrix *a, gb_factorization method) {
    size_t n = a->rows, count = n * (n + PROBES);
    GB_TRY(gb_check_memory(problem->paths[0], 2 * (double)count * sizeof(double)));
    double *copy = gb_host_allocate(count, sizeof *copy);
    if (!copy)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < n * n; i++)
        copy[i] = gb_element(a->values, problem->precision, i);
    gb_status status = probe(problem, method, copy, n, copy + n * n);
    free(copy);
    return status;
}
