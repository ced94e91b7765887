/* The residual that the steps update drifts from b - A x, and goes on falling when that no longer
 * does. So the true one has the last word, and the iteration restarts from it if it falls short. */
#include "compute/sparse/cg.h"

#include "base/status.h"

#include <float.h>
#include <math.h>

enum { MAX_RESTARTS = 4 };

/* A restart aims lower than the tolerance by this factor, or it would end after a step or two. */
static const double RESTART_AIM = 0.5;

static gb_status check_state(const gb_cg_state *state) {
    if (state->bad_diagonals > 0)
        return gb_fail(GB_INVALID,
                       "the matrix is not positive definite: %.0f of its diagonal entries are not "
                       "positive",
                       state->bad_diagonals);
    if (state->curvature <= 0)
        return gb_fail(GB_INVALID,
                       "the matrix is not positive definite: step %zu found a direction p with "
                       "p'Ap = %.3g",
                       state->steps + 1, state->curvature);
    if (!isfinite(state->rr) || !isfinite(state->curvature))
        return gb_fail(GB_NOT_CONVERGED,
                       "conjugate gradients did not converge: the residual is not finite after %zu "
                       "steps",
                       state->steps);
    return GB_OK;
}

static gb_status fell_short(const gb_cg_run *run) {
    return gb_fail(GB_NOT_CONVERGED,
                   "conjugate gradients did not converge: the residual is %.3g after %zu steps, "
                   "and the tolerance %.3g; %s",
                   run->residual, run->steps, run->tolerance,
                   run->steps < run->max_steps ? "this precision can reach no less"
                                               : "that is the limit of steps");
}

gb_status gb_drive_cg(gb_cg_stage_function *run_stage, void *side, gb_cg_run *run) {
    gb_cg_state state = {.curvature = 1, .max_steps = run->max_steps};
    run->residual = NAN;
    GB_TRY(run_stage(side, GB_CG_BEGIN, &state));
    double bb = state.rr, previous = INFINITY;
    for (int restarts = 0;; restarts++) {
        GB_TRY(check_state(&state));
        run->residual = bb > 0 ? sqrt(state.rr / bb) : 0;
        if (run->residual <= run->tolerance)
            return GB_OK;
        if (state.steps >= run->max_steps || restarts > MAX_RESTARTS || state.rr >= previous)
            return fell_short(run);
        previous = restarts ? state.rr : INFINITY;
        /* Far below the rounding errors, the updated residual would only underflow. */
        double aim = fmax(run->tolerance * (restarts ? RESTART_AIM : 1), DBL_EPSILON);
        state.goal = aim * aim * bb;
        while (gb_cg_goes_on(&state))
            GB_TRY(run_stage(side, GB_CG_ITERATE, &state));
        run->steps = state.steps;
        GB_TRY(run_stage(side, GB_CG_RESTART, &state));
    }
}
