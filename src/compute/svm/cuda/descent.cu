/* Projected conjugate gradients: every step moves all the coefficients of the working set at once,
 * so a hundred steps do the work of tens of thousands of SMO's, and each fills the card.
 *
 * A step has three parts, and the whole loop is one kernel, so none of them costs a launch.
 *  1. Project: propose to move each coefficient by length * (gradient + momentum - level), within
 * its bounds, at the level where the moves d sum to zero. That is a root search in one variable.
 *  2. Multiply: q = K d (product.cuh).
 *  3. Advance by the best fraction of d, and keep a multiple of d as the momentum.
 * Parts 1 and 3 are a few short reductions, so a few blocks, the members, do them.
 *
 * With deflation (deflation.cuh), part 1 first searches for a whole vector of levels. */
#include "compute/svm/cuda/deflation.cuh"
#include "compute/svm/cuda/product.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int BLOCK = GridReduction::BLOCK;
static_assert(BLOCK == Product::WARPS * WARP, "the same blocks do both");
constexpr int MOST_TRIALS = 100, NEAR_ROWS = 2 * BLOCK;
constexpr double SHORTEST = 1e-9, LONGEST = 1e9, MOST_MOMENTUM = 64;

/* Conjugacy needs the best point along d, and only fractions up to 1 are feasible, so a proposal
 * is usually stretched beyond it. But rows reach their bounds only in a whole step: after PATIENCE
 * steps that left some short, a landing step is proposed. A best fraction above WHOLE counts as 1,
 * which descends for any value above a half. */
constexpr double USUAL_STRETCH = 1.5, USUAL_WHOLE = 0.9;
constexpr double LANDING_STRETCH = 0.8, LANDING_WHOLE = 0.55;
constexpr unsigned PATIENCE = 3;

/* A deflated projection is good enough when what remains of it is this small beside the move: in
 * the inverse Hessian's norm, and in the curvature that it adds. */
constexpr double SETTLED_DECREMENT = 0.02, SETTLED_CURVATURE = 1;
constexpr double ARMIJO_SHARE = 0.01, LEAST_BACKTRACK = 0.1, MOST_BACKTRACK = 0.5;
constexpr int MOST_BACKTRACKS = 12;
constexpr unsigned STALE_TRIALS = 12; /* cost as much as a new Hessian */

/* The members tell the grid the product's fixed-point scale, or one of these. */
constexpr float REACHED = 0, STALE = -1, SETTLED = 1;

struct Arguments {
    gb_svm_descent job;
    Product product;
    unsigned count;
    unsigned members, share; /* and the rows of each */
};

/* What one step hands to the next. */
struct Course : gb_svm_course {
    double inside_count;
    unsigned extra_trials; /* of deflated projections, beyond one Newton step each */
    bool meets_bounds;

    __device__ bool is_landing() const {
        return short_steps >= PATIENCE;
    }
    __device__ double stretch() const {
        return is_landing() ? LANDING_STRETCH : USUAL_STRETCH;
    }
    __device__ double length() const {
        return step_length * stretch();
    }
};

struct Rows : gb_svm_variables {
    float *momentum;
    double *correction; /* the deflation's part of the level */
};

/* One coefficient, and where the present level and length would take it. */
struct Proposal {
    double beta, excess, pull, lower, upper, move;
    bool inside;

    __device__ Proposal(const Rows &rows, unsigned i, const Course &course)
        : beta(rows.coefficient[i]), excess(rows.gradient[i] - course.level),
          pull(excess + rows.momentum[i] - rows.correction[i]), lower(rows.lower[i]),
          upper(rows.upper[i]) {
        double wish = course.length() * pull;
        inside = wish > lower - beta && wish < upper - beta;
        move = inside ? wish : wish >= upper - beta ? upper - beta : lower - beta;
    }

    __device__ double destination(double fraction) const {
        if (fraction == 1 && !inside)
            return move == upper - beta ? upper : lower;
        return clamp(beta + fraction * move, lower, upper);
    }
};

/* The members' part. Each thread keeps to its own rows, and all hold the same scalars. */
class Descent {
  public:
    GridReduction reduction;
    Course course = {};

    __device__ explicit Descent(const Arguments &arguments)
        : reduction(arguments.job.room.mailbox, arguments.members, arguments.job.rest > 0),
          a(arguments), own(find_room()) {
        static_cast<gb_svm_course &>(course) = a.job.course;
        if (deflates() && reduction.is_member())
            deflation().load(a.job.resumes);
        for_own_rows([&](unsigned i, unsigned at) {
            const gb_svm_variables &given = a.job.variables;
            double beta = given.coefficient[i], gradient = given.gradient[i];
            double lower = given.lower[i], upper = given.upper[i];
            own.coefficient[at] = beta, own.gradient[at] = gradient;
            own.lower[at] = lower, own.upper[at] = upper;
            own.momentum[at] = a.job.resumes ? a.job.room.momentum[i] : 0;
            own.correction[at] = a.job.resumes ? a.job.room.correction[i] : 0;
        });
    }

    __device__ void hand_back() const {
        if (deflates() && blockIdx.x == 0)
            deflation().save();
        for_own_rows([&](unsigned i, unsigned at) {
            a.job.variables.coefficient[i] = own.coefficient[at];
            a.job.variables.gradient[i] = own.gradient[at];
            a.job.room.momentum[i] = own.momentum[at];
            a.job.room.correction[i] = own.correction[at];
        });
    }

    /* Writes the moves, and gives the scale for their product. */
    __device__ float project() {
        if (float outcome = deflates() ? settle() : SETTLED; outcome != SETTLED)
            return outcome;
        double &level = course.level;
        double below = -INFINITY, above = INFINITY;
        for (int trial = 1;; trial++) {
            enum { TOTAL, SIZE, INSIDE, MOVING, TOP, DEPTH, STRONGEST };
            double found[] = {0, 0, 0, 0, -INFINITY, -INFINITY, 0};
            for_own_rows([&](unsigned i, unsigned at) {
                Proposal p(own, at, course);
                a.product.moves[i] = float(p.move);
                found[TOTAL] += p.move;
                found[SIZE] += fabs(p.move);
                found[INSIDE] += p.inside;
                found[MOVING] += p.inside || p.move != 0;
                raise_to(found[TOP], p.excess, p.beta < p.upper);
                raise_to(found[DEPTH], -p.excess, p.beta > p.lower);
                raise_to(found[STRONGEST], fabs(p.pull), p.move != 0);
            });
            reduction.reduce<TOP>(found);
            if (!(found[TOP] + found[DEPTH] >= a.job.inner_tolerance))
                return REACHED;
            course.inside_count = found[INSIDE];
            course.meets_bounds = found[MOVING] > found[INSIDE];
            float scale = float(fmin(0x1p60 / found[SIZE], 1e30));
            if (fabs(found[TOTAL]) <= 1e-9 * found[SIZE] || trial == MOST_TRIALS)
                return scale;
            /* The total falls piecewise linearly with the level: Newton's method, or bisection. */
            below = fmax(below, found[TOTAL] > 0 ? level : level - found[STRONGEST]);
            above = fmin(above, found[TOTAL] > 0 ? level + found[STRONGEST] : level);
            double next = level + found[TOTAL] / (course.length() * found[INSIDE]);
            if (next != level && !(next > below && next < above))
                next = (below + above) / 2;
            if (next == level)
                return scale;
            level = next;
        }
    }

    __device__ void advance(float scale) {
        double unit = 1.0 / scale;
        /* All but the first two are over the rows inside their bounds. */
        enum { GAIN, CURVATURE, MOVE, EXCESS, Q, Q_EXCESS, Q_SQUARES, COUNT };
        double sums[COUNT] = {};
        for_own_rows([&](unsigned i, unsigned at) {
            Proposal p(own, at, course);
            double q = double(a.product.totals[i]) * unit, inside_q = p.inside ? q : 0;
            sums[GAIN] += p.excess * p.move;
            sums[CURVATURE] += q * p.move;
            sums[MOVE] += p.inside ? p.move : 0;
            sums[EXCESS] += p.inside ? p.excess : 0;
            sums[Q] += inside_q;
            sums[Q_EXCESS] += inside_q * p.excess;
            sums[Q_SQUARES] += inside_q * q;
        });
        reduction.reduce<COUNT>(sums);

        bool descends = sums[GAIN] > 0, is_curved = descends && sums[CURVATURE] > 0;
        double best = is_curved ? sums[GAIN] / sums[CURVATURE] : descends ? INFINITY : 0;
        double fraction = best < (course.is_landing() ? LANDING_WHOLE : USUAL_WHOLE) ? best : 1;

        /* Hestenes and Stiefel's weight, which makes the next move conjugate to this one. */
        double excess = sums[EXCESS] - fraction * sums[Q], weight = deflates() ? 1 : 0;
        if (!deflates() && is_curved && course.inside_count > 0) {
            double overlap = sums[Q_EXCESS] - fraction * sums[Q_SQUARES] -
                             sums[Q] * excess / course.inside_count;
            weight = momentum_weight(overlap, sums[CURVATURE]);
        }
        for_own_rows([&](unsigned i, unsigned at) {
            Proposal p(own, at, course);
            own.coefficient[at] = p.destination(fraction);
            own.gradient[at] -= fraction * unit * double(a.product.totals[i]);
            own.momentum[at] = p.inside ? float(weight * p.move) : 0;
            if (!deflates())
                a.product.totals[i] = 0;
        });
        if (deflates())
            precondition_momentum(unit, is_curved ? sums[CURVATURE] : INFINITY);
        else if (course.inside_count > 0) /* the next root, if the same rows stay inside */
            course.level += (excess + weight * sums[MOVE]) / course.inside_count;
        if (descends)
            adapt_length(best * course.stretch());
        course.short_steps = fraction < 1 && course.meets_bounds ? course.short_steps + 1 : 0;
    }

  private:
    const Arguments &a;
    Rows own; /* this block's */

    static __device__ void raise_to(double &most, double value, bool counts) {
        most = counts && value > most ? value : most;
    }

    __device__ bool deflates() const {
        return a.job.rest > 0;
    }

    __device__ Deflation deflation() const {
        unsigned first = blockIdx.x * a.share;
        return {a.job, first, min(first + a.share, a.count)};
    }

    __device__ void shift_levels(double fraction) {
        course.level += deflation().shift(fraction, own.correction);
    }

    /* Newton's method with backtracking on the projection's dual, in units of the step length. */
    __device__ float settle() {
        double fraction = 0, decrement = 0, before = 0, per_length = 1 / course.length();
        for (int trial = 0, backtracks = 0;; course.extra_trials += trial++ > 0) {
            enum { VALUE, SQUARES, MOMENTUM, TOP, DEPTH };
            double found[] = {deflation().penalty(), 0, 0, -INFINITY, -INFINITY};
            for_own_rows([&](unsigned i, unsigned at) {
                Proposal p(own, at, course);
                double move = p.move * per_length, momentum = own.momentum[at];
                a.product.moves[i] = float(move - momentum);
                a.job.deflation.inside[i] = p.inside;
                found[VALUE] += move * (p.pull - move / 2) + momentum * own.correction[at];
                found[SQUARES] += move * move;
                found[MOMENTUM] += momentum;
                raise_to(found[TOP], p.excess, p.beta < p.upper);
                raise_to(found[DEPTH], -p.excess, p.beta > p.lower);
            });
            reduction.reduce<TOP>(found);
            if (!(found[TOP] + found[DEPTH] >= a.job.inner_tolerance))
                return REACHED;
            double promised = fraction * decrement, rise = found[VALUE] - before, next = 1;
            if (trial > 0 && !(rise <= -ARMIJO_SHARE * promised) &&
                backtracks++ < MOST_BACKTRACKS) {
                next = fraction *
                       clamp(promised / (2 * (rise + promised)), LEAST_BACKTRACK, MOST_BACKTRACK);
            } else {
                Deflation::Residual left = deflation().find_step(reduction, found[MOMENTUM]);
                if (left.decrement <= SETTLED_DECREMENT * found[SQUARES] &&
                    left.squares <= SETTLED_CURVATURE * a.job.rest * found[SQUARES])
                    return SETTLED;
                if (course.extra_trials > STALE_TRIALS)
                    return STALE;
                decrement = left.decrement, before = found[VALUE], fraction = backtracks = 0;
            }
            shift_levels(next - fraction);
            fraction = next;
        }
    }

    __device__ double momentum_weight(double overlap, double curvature) const {
        return clamp(-overlap / curvature, 0, MOST_MOMENTUM / course.length());
    }

    /* The same weight with the preconditioned gradient, which also gives the next projection its
     * first trial. The momentum holds the moves of the rows inside their bounds. */
    __device__ void precondition_momentum(double unit, double curvature) {
        auto preconditioned = [&](unsigned at) {
            return own.momentum[at] != 0 ? own.gradient[at] - course.level - own.correction[at] : 0;
        };
        for_own_rows(
            [&](unsigned i, unsigned at) { a.product.moves[i] = float(preconditioned(at)); });
        deflation().find_step(reduction, 0);
        shift_levels(1);
        double overlap[] = {0};
        for_own_rows([&](unsigned i, unsigned at) {
            overlap[0] += unit * double(a.product.totals[i]) * preconditioned(at);
            a.product.totals[i] = 0;
        });
        reduction.reduce<1>(overlap);
        float weight = float(momentum_weight(overlap[0], curvature));
        for_own_rows([&](unsigned, unsigned at) { own.momentum[at] *= weight; });
    }

    /* The best length swings from step to step, so the estimate follows it only half way. */
    __device__ void adapt_length(double ratio) {
        float change = sqrtf(fminf(fmaxf(float(ratio), 1e-4f), 1e4f));
        course.step_length = clamp(course.step_length * change, SHORTEST, LONGEST);
    }

    /* Shared memory holds them in small sets, where latency counts. */
    __device__ Rows find_room() const {
        __shared__ double near[5][NEAR_ROWS];
        __shared__ float near_momentum[NEAR_ROWS];
        if (a.share <= NEAR_ROWS)
            return {{near[0], near[1], near[2], near[3]}, near_momentum, near[4]};
        const gb_svm_variables &far = a.job.variables;
        unsigned first = min(blockIdx.x * a.share, a.count);
        return {
            {far.coefficient + first, far.gradient + first, far.lower + first, far.upper + first},
            a.job.room.momentum + first,
            a.job.room.correction + first};
    }

    /* Gives each row's place in the set and in `own`. */
    template <typename Visit> __device__ void for_own_rows(Visit visit) const {
        unsigned first = blockIdx.x * a.share;
#pragma unroll 1
        for (unsigned at = threadIdx.x; at < a.share && first + at < a.count; at += BLOCK)
            visit(first + at, at);
    }
};

template <int SOURCE>
__global__ void __launch_bounds__(BLOCK, 1) descent_kernel(const __grid_constant__ Arguments a) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    unsigned thread = blockIdx.x * BLOCK + threadIdx.x, threads = gridDim.x * BLOCK;
    Descent descent(a);
    for (unsigned i = thread; i < a.product.padded_rows(); i += threads) {
        a.product.moves[i] = 0;
        a.product.totals[i] = 0;
    }
    grid.sync();

    uint32_t steps = 0;
    __shared__ Course parked; /* the product needs every register */
    for (; steps < a.job.step_limit; steps++) {
        if (descent.reduction.is_member()) {
            float scale = descent.project();
            if (thread == 0)
                *a.job.room.scale = scale;
            if (threadIdx.x == 0)
                parked = descent.course;
        }
        grid.sync();
        float scale = *a.job.room.scale;
        if (!(scale > 0))
            break;
        a.product.add<SOURCE>(scale);
        grid.sync();
        descent.course = descent.reduction.is_member() ? parked : Course{};
        if (descent.reduction.is_member())
            descent.advance(scale);
    }

    descent.hand_back();
    if (thread > 0)
        return;
    gb_svm_outcome outcome = steps == a.job.step_limit    ? GB_SVM_OUT_OF_STEPS
                             : *a.job.room.scale == STALE ? GB_SVM_STALE_HESSIAN
                                                          : GB_SVM_REACHED;
    *a.job.progress = {descent.course, steps, outcome};
}

using Kernel = void (*)(Arguments);

template <int SOURCE> Kernel kernel_for(int source) {
    if constexpr (SOURCE > Product::STORED)
        if (source < SOURCE)
            return kernel_for<SOURCE - 1>(source);
    return descent_kernel<SOURCE>;
}

} // namespace

gb_status gb_svm_launch_descent(gb_cuda *cuda, const gb_svm_descent *descent) {
    size_t count = descent->rows.count;
    Product product(*descent);
    size_t blocks = gb_min(cuda->multiprocessors, product.useful_blocks());
    size_t most_members = gb_min(blocks, GridReduction::MOST_MEMBERS);
    size_t share = gb_divide_up(count, most_members * BLOCK) * BLOCK;
    Arguments arguments = {*descent, product, unsigned(count), unsigned(gb_divide_up(count, share)),
                           unsigned(share)};
    void *pointers[] = {&arguments};
    Kernel kernel = kernel_for<Product::MOST_HELD_STRIPS>(product.source());
    GB_CUDA_TRY(cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(kernel),
                                            dim3(unsigned(blocks)), dim3(BLOCK), pointers, 0,
                                            cuda->stream));
    return GB_OK;
}
