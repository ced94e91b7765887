/* The CPU's passes over a range of rows, as cg.h describes them. passes.c includes this once
 * for each precision, with REAL and NAMED() defined. */

static inline REAL NAMED(row_times)(const int32_t *columns, const REAL *values, const REAL *x,
                                    size_t at, size_t end) {
#define TERM(i) (values[at + (i)] * x[columns[at + (i)]])
    /* In groups, so that few additions wait for the one before, and a short row takes few branches.
     */
    REAL sum = 0;
    for (; at + 4 <= end; at += 4) {
        __builtin_prefetch(values + at + PREFETCH_ENTRIES);
        __builtin_prefetch(columns + at + PREFETCH_ENTRIES);
        sum += (TERM(0) + TERM(1)) + (TERM(2) + TERM(3));
    }
    if (at + 2 <= end) {
        sum += TERM(0) + TERM(1);
        at += 2;
    }
    return at < end ? sum + TERM(0) : sum;
#undef TERM
}

static inline double NAMED(multiply_rows)(const gb_pass_data *data, size_t first, size_t end,
                                          bool with_dot) {
    const int32_t *starts = data->a->row_starts, *columns = data->a->column_indices;
    const REAL *values = data->a->values, *p = data->p;
    REAL *q = data->q;
    double pq = 0;
    for (size_t row = first; row < end; row++) {
        REAL sum = NAMED(row_times)(columns, values, p, starts[row], starts[row + 1]);
        q[row] = sum;
        if (with_dot)
            pq += (double)p[row] * sum;
    }
    return pq;
}

static gb_sums NAMED(multiply)(const gb_pass_data *data, size_t first, size_t end) {
    return (gb_sums){NAMED(multiply_rows)(data, first, end, false), 0};
}

static gb_sums NAMED(multiply_and_dot)(const gb_pass_data *data, size_t first, size_t end) {
    return (gb_sums){NAMED(multiply_rows)(data, first, end, true), 0};
}

GB_VECTOR_CLONES static gb_sums NAMED(dot)(const gb_pass_data *data, size_t first, size_t end) {
    const REAL *p = data->p, *q = data->q;
    double pq = 0;
#pragma omp simd reduction(+ : pq)
    for (size_t i = first; i < end; i++)
        pq += (double)p[i] * q[i];
    return (gb_sums){pq, 0};
}

static gb_sums NAMED(begin)(const gb_pass_data *data, size_t first, size_t end) {
    const int32_t *starts = data->a->row_starts, *columns = data->a->column_indices;
    const REAL *values = data->a->values;
    REAL *d = data->d, *x = data->x, *q = data->q;
    size_t bad = 0;
    for (size_t row = first; row < end; row++) {
        int32_t at = starts[row];
        while (at < starts[row + 1] && (size_t)columns[at] != row)
            at++;
        d[row] = at < starts[row + 1] ? values[at] : 0;
        bad += !(d[row] > 0);
        x[row] = q[row] = 0;
    }
    return (gb_sums){(double)bad, 0};
}

GB_VECTOR_CLONES static gb_sums NAMED(restart)(const gb_pass_data *data, size_t first, size_t end) {
    const REAL *b = data->b, *q = data->q, *d = data->d;
    REAL *z = data->z, *p = data->p;
    double rz = 0, rr = 0;
#pragma omp simd reduction(+ : rz, rr)
    for (size_t i = first; i < end; i++) {
        REAL r = b[i] - q[i];
        p[i] = z[i] = r / d[i];
        rz += (double)r * z[i];
        rr += (double)r * r;
    }
    return (gb_sums){rz, rr};
}

GB_VECTOR_CLONES static gb_sums NAMED(update)(const gb_pass_data *data, size_t first, size_t end) {
    const REAL *q = data->q, *d = data->d, alpha = (REAL)data->alpha;
    REAL *z = data->z;
    double rz = 0, rr = 0;
#pragma omp simd reduction(+ : rz, rr)
    for (size_t i = first; i < end; i++) {
        z[i] -= alpha * q[i] / d[i];
        double r = d[i] * z[i];
        rz += r * z[i];
        rr += r * r;
    }
    return (gb_sums){rz, rr};
}

GB_VECTOR_CLONES static gb_sums NAMED(advance)(const gb_pass_data *data, size_t first, size_t end) {
    const REAL *z = data->z, alpha = (REAL)data->alpha, beta = (REAL)data->beta;
    REAL *x = data->x, *p = data->p;
#pragma omp simd
    for (size_t i = first; i < end; i++) {
        x[i] += alpha * p[i];
        p[i] = z[i] + beta * p[i];
    }
    return (gb_sums){0, 0};
}

static pass_function *const NAMED(passes)[] = {
    [GB_PASS_MULTIPLY] = NAMED(multiply), [GB_PASS_MULTIPLY_AND_DOT] = NAMED(multiply_and_dot),
    [GB_PASS_DOT] = NAMED(dot),           [GB_PASS_BEGIN] = NAMED(begin),
    [GB_PASS_RESTART] = NAMED(restart),   [GB_PASS_UPDATE] = NAMED(update),
    [GB_PASS_ADVANCE] = NAMED(advance)};
