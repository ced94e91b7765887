/* Sequential minimal optimisation in double, by one block for each problem, on a working set whose
 * kernel matrix is stored. Each step moves the pair that second-order selection picks (Fan, Chen
 * and Lin, 2005), and now and then a Newton step moves many rows (newton.cuh).
 *
 * Keys hold distances from the last step's top, which shrink with the gap. */
#include "compute/svm/cuda/newton.cuh"

namespace {

/* Equal rows have no curvature. The first is a share of the diagonal, which may be zero too. */
constexpr double LEAST_CURVATURE = 1e-12, TINY_CURVATURE = 1e-30;
/* In inner tolerances: keys that are further from their origin are too coarse to trust. */
constexpr double FINE_KEYS = 64;
/* In steps. A round ends after this much work, so that a launch is short and the problems that have
 * finished theirs do not wait long. */
constexpr unsigned ROUND_WORK = 2048;
/* A Newton step costs as much as this many steps, and comes after as many. The wait doubles
 * whenever it gains less than they did. */
constexpr unsigned NEWTON_COST = 64;

__device__ double least_curvature(double diagonal) {
    return LEAST_CURVATURE * fabs(diagonal) + TINY_CURVATURE;
}

__device__ unsigned best_riser(const OwnRows &own, double origin, double scale) {
    unsigned best = 0;
#pragma unroll
    for (int i = 0; i < SMO_SHARE; i++)
        if (own.can_rise[i])
            best = max(best, key_of(float((own.gradient[i] - origin) * scale), own.row(i)));
    return best;
}

/* The row whose fall gains most. Sets `violated` if any lies a whole tolerance below the top. */
__device__ unsigned best_faller(const OwnRows &own, double top, double scale, double diagonal,
                                const double (&kernel)[SMO_SHARE], bool &violated) {
    unsigned best = 0;
#pragma unroll
    for (int i = 0; i < SMO_SHARE; i++) {
        float drop = float((top - own.gradient[i]) * scale);
        float curvature = fmaxf(float(diagonal + own.diagonal[i] - 2 * kernel[i]),
                                float(least_curvature(diagonal)));
        if (own.can_fall[i] && drop > 0) {
            best = max(best, key_of(drop * rsqrtf(curvature), own.row(i)));
            violated |= drop >= 1;
        }
    }
    return best;
}

/* Gives the objective's gain. */
__device__ double move_pair(OwnRows &own, Square square, int riser, int faller,
                            const double (&riser_kernel)[SMO_SHARE], unsigned clock) {
    const SharedRows &all = own.all;
    double faller_kernel[SMO_SHARE];
    own.load(square, faller, faller_kernel);
    double coupling = square.at(riser, faller);
    double rising = all.coefficient[riser], ceiling = all.upper[riser];
    double falling = all.coefficient[faller], floor = all.lower[faller];
    double drop = all.gradient[riser] - all.gradient[faller];
    double diagonal = all.diagonal[riser], diagonals = diagonal + all.diagonal[faller];
    __syncthreads();

    double curvature = fmax(diagonals - 2 * coupling, least_curvature(diagonal));
    double move = fmin(drop / curvature, fmin(ceiling - rising, falling - floor));
    double risen = move == ceiling - rising ? ceiling : fmin(rising + move, ceiling);
    double fallen = move == falling - floor ? floor : fmax(falling - move, floor);
#pragma unroll
    for (int i = 0; i < SMO_SHARE; i++) {
        own.lower_gradient(i, move * (riser_kernel[i] - faller_kernel[i]));
        if (own.row(i) == riser || own.row(i) == faller) {
            own.set_coefficient(i, own.row(i) == riser ? risen : fallen);
            own.last_moved[i] = clock + (own.row(i) == riser);
        }
    }
    return move * (drop - move * curvature / 2);
}

__global__ void __launch_bounds__(SMO_BLOCK, 1) smo_kernel(const gb_svm_dual *duals) {
    __shared__ SharedRows all;
    __shared__ Board risers, fallers;
    const gb_svm_dual &dual = load_job(duals + blockIdx.x);
    int count = int(dual.set_count);
    Square square = {dual.square, (count + GB_SVM_GROUP - 1) / GB_SVM_GROUP * GB_SVM_GROUP};
    OwnRows own(all, dual.set, count, square);
    double top = dual.set.gradient[0], scale = 1 / dual.inner_tolerance, recent_gain = 0;
    unsigned steps = 0, wait = NEWTON_COST, waited = 0;
    for (unsigned work = 0; work < ROUND_WORK; work++) {
        risers.post(best_riser(own, top, scale));
        __syncthreads();
        unsigned riser_key = risers.best();
        if (riser_key == 0)
            break;
        int riser = riser_key & ROW_BITS;
        double riser_kernel[SMO_SHARE], origin = top;
        own.load(square, riser, riser_kernel);
        top = all.gradient[riser];

        bool violated = false;
        fallers.post(best_faller(own, top, scale, all.diagonal[riser], riser_kernel, violated));
        if (!__syncthreads_or(violated)) {
            if (fabs(top - origin) * scale > FINE_KEYS)
                continue;
            break;
        }
        unsigned clock = GB_SVM_SMO_ROWS + 2 * steps++;
        recent_gain +=
            move_pair(own, square, riser, fallers.best() & ROW_BITS, riser_kernel, clock);
        if (++waited < wait)
            continue;
        double gain = NewtonStep(own, square).take(clock + 2, top, dual.ridge);
        wait = gain * waited > recent_gain * NEWTON_COST ? NEWTON_COST : 2 * wait;
        work += NEWTON_COST;
        recent_gain = waited = 0;
    }
    for (int row = threadIdx.x; row < count; row += SMO_BLOCK)
        dual.set.coefficient[row] = all.coefficient[row];
    if (threadIdx.x == 0)
        dual.summary->smo_steps = steps;
}

} // namespace

gb_status gb_svm_launch_smo(gb_cuda *cuda, const gb_svm_dual *duals, size_t count) {
    return launch(cuda, smo_kernel, unsigned(count), SMO_BLOCK, duals);
}
