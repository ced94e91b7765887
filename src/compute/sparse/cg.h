/* Conjugate gradients with A's diagonal d as the preconditioner: what the two sides share.
 *
 * A step is bound by memory, so it is three passes, each ending where a sum is needed:
 *
 *   q = A p, with p.q                                  alpha = r.z / p.q
 *   z -= alpha q / d, with the new r.z and r.r         beta = new r.z / old r.z
 *   x += alpha p, and p = z + beta p
 *
 * The residual r is not stored, since it is d z. That leaves eleven transfers of a vector, beside
 * the matrix's. Sums are taken in double, and in a fixed order. */
#ifndef GB_CG_H
#define GB_CG_H

#include "compute/sparse/sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    GB_CG_BEGIN,   /* x = 0, d, and then as at a restart */
    GB_CG_RESTART, /* p = z = (b - A x) / d, with r.z and r.r */
    GB_CG_ITERATE  /* steps while gb_cg_goes_on(). It may return earlier, after at least one */
} gb_cg_stage;

typedef struct {
    double rz, rr;
    double curvature;     /* the last p.q */
    double bad_diagonals; /* how many of d are not positive */
    double goal;          /* for r.r */
    size_t steps, max_steps;
} gb_cg_state;

#ifdef __CUDACC__
__host__ __device__
#endif
    static inline bool
    gb_cg_goes_on(const gb_cg_state *state) {
    return state->rr > state->goal && state->curvature > 0 && state->steps < state->max_steps;
}

typedef gb_status gb_cg_stage_function(void *side, gb_cg_stage stage, gb_cg_state *state);

/* Runs one side's stages to the tolerance, or says why that cannot be done. */
gb_status gb_drive_cg(gb_cg_stage_function *run_stage, void *side, gb_cg_run *run);

#ifdef __cplusplus
}
#endif

#endif
