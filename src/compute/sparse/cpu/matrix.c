/* The CPU's sparse operations. Products are the device's library's if it has one, else our own. */
#include "base/host.h"
#include "base/status.h"
#include "compute/sparse/cg.h"
#include "compute/sparse/cpu/analysed.h"
#include "compute/sparse/cpu/passes.h"

#include <stdlib.h>

/* Vectors that are whole pages apart would meet in the same sets of the cache. */
enum { PAGE = 4096, STAGGER = 9 * 64 };

typedef struct {
    gb_csr csr;
    gb_analysed analysed;
    char *vectors; /* d, z, p and q, from the first solve on */
} host_matrix;

gb_status gb_cpu_sparse_store(void *context, const gb_csr *csr, void **stored) {
    gb_cpu *cpu = context;
    GB_TRY(gb_check_csr(csr, cpu->threads));
    if (!*stored) {
        if (!(*stored = calloc(1, sizeof(host_matrix))))
            return gb_fail(GB_NO_MEMORY, "out of host memory");
        size_t entries = (size_t)csr->row_starts[csr->rows];
        gb_csr *own = &((host_matrix *)*stored)->csr;
        *own = *csr;
        own->row_starts = gb_host_allocate(csr->rows + 1, sizeof(int32_t));
        own->column_indices = gb_host_allocate(entries, sizeof(int32_t));
        own->values = gb_host_allocate(entries, gb_element_size(csr->precision));
        if (!own->row_starts || !own->column_indices || !own->values)
            return GB_NO_MEMORY;
    }
    host_matrix *matrix = *stored;
    gb_forget_analysed(&matrix->analysed);
    gb_copy_csr(&matrix->csr, csr, cpu->threads);
    return gb_analyse(cpu, &matrix->csr, &matrix->analysed);
}

gb_status gb_cpu_sparse_free(void *context, void *stored) {
    (void)context;
    host_matrix *matrix = stored;
    gb_forget_analysed(&matrix->analysed);
    free((void *)matrix->csr.row_starts);
    free((void *)matrix->csr.column_indices);
    free((void *)matrix->csr.values);
    free(matrix->vectors);
    free(matrix);
    return GB_OK;
}

/* y = A x, and x.y unless `dot` is NULL. */
static gb_status multiply(gb_cpu *cpu, const host_matrix *matrix, const void *x, void *y,
                          double *dot) {
    gb_pass_data data = {.a = &matrix->csr, .p = (void *)x, .q = y};
    bool by_library = matrix->analysed.handle != NULL;
    if (by_library) /* MKL's fused product and dot is several times slower than the two apart */
        GB_TRY(gb_multiply_analysed(cpu, &matrix->analysed, x, y));
    if (dot)
        *dot = gb_run_pass(by_library ? GB_PASS_DOT : GB_PASS_MULTIPLY_AND_DOT, &data, cpu->threads)
                   .first;
    else if (!by_library)
        gb_run_pass(GB_PASS_MULTIPLY, &data, cpu->threads);
    return GB_OK;
}

gb_status gb_cpu_spmv(void *context, void *stored, gb_location where, const void *x, void *y) {
    (void)where;
    return multiply(context, stored, x, y, NULL);
}

typedef struct {
    gb_cpu *cpu;
    const host_matrix *matrix;
    gb_pass_data data;
} solver;

static gb_status take_step(solver *cg, gb_cg_state *state) {
    GB_TRY(multiply(cg->cpu, cg->matrix, cg->data.p, cg->data.q, &state->curvature));
    if (!(state->curvature > 0))
        return GB_OK;
    cg->data.alpha = state->rz / state->curvature;
    gb_sums sums = gb_run_pass(GB_PASS_UPDATE, &cg->data, cg->cpu->threads);
    cg->data.beta = sums.first / state->rz;
    gb_run_pass(GB_PASS_ADVANCE, &cg->data, cg->cpu->threads);
    state->rz = sums.first;
    state->rr = sums.second;
    state->steps++;
    return GB_OK;
}

static gb_status run_stage(void *side, gb_cg_stage stage, gb_cg_state *state) {
    solver *cg = side;
    if (stage == GB_CG_ITERATE)
        return take_step(cg, state);
    if (stage == GB_CG_BEGIN)
        state->bad_diagonals = gb_run_pass(GB_PASS_BEGIN, &cg->data, cg->cpu->threads).first;
    else
        GB_TRY(multiply(cg->cpu, cg->matrix, cg->data.x, cg->data.q, NULL));
    gb_sums sums = gb_run_pass(GB_PASS_RESTART, &cg->data, cg->cpu->threads);
    state->rz = sums.first;
    state->rr = sums.second;
    return GB_OK;
}

gb_status gb_cpu_cg(void *context, void *stored, gb_location where, const void *b, void *x,
                    gb_cg_run *run) {
    (void)where;
    host_matrix *matrix = stored;
    size_t bytes = matrix->csr.rows * gb_element_size(matrix->csr.precision);
    size_t pitch = gb_divide_up(bytes, PAGE) * PAGE + STAGGER;
    if (!matrix->vectors && !(matrix->vectors = gb_host_allocate(4, pitch)))
        return GB_NO_MEMORY;
    char *d = matrix->vectors;
    solver cg = {
        context,
        matrix,
        {&matrix->csr, b, x, .d = d, .z = d + pitch, .p = d + 2 * pitch, .q = d + 3 * pitch}};
    return gb_drive_cg(run_stage, &cg, run);
}
