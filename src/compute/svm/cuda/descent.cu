/* Projected conjugate gradients: every step moves all the multipliers of the working set at once,
 * so a hundred steps do the work of tens of thousands of SMO's, and each fills the card.
 *
 * A step has three parts, and the whole loop is one kernel, so none of them costs a launch.
 *  1. Project: propose to move each multiplier by length * (slope + momentum - level), within its
 *     bounds, at the level where the moves d sum to zero. That is a root search in one variable.
 *  2. Multiply: q = K d (product.cuh).
 *  3. Advance by the best fraction of d, and keep a multiple of d as the momentum.
 * Parts 1 and 3 are a few short reductions, so a small committee of blocks does them. */
#include "compute/svm/cuda/committee.cuh"
#include "compute/svm/cuda/product.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int BLOCK = Committee::BLOCK;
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

struct Arguments {
    gb_svm_subproblem problem;
    gb_svm_descent_room room;
    Product product;
    unsigned count;
    unsigned members, share; /* of the committee, and the rows of each */
};

/* What one step hands to the next. */
struct Course {
    gb_svm_pace pace;
    double level, inside_count;
    bool meets_bounds;

    __device__ bool is_landing() const {
        return pace.short_steps >= PATIENCE;
    }
    __device__ double stretch() const {
        return is_landing() ? LANDING_STRETCH : USUAL_STRETCH;
    }
    __device__ double length() const {
        return pace.length * stretch();
    }
};

struct Rows : gb_svm_variables {
    float *momentum;
};

/* One multiplier, and where the present level and length would take it. */
struct Proposal {
    double beta, excess, pull, lower, upper, move;
    bool inside;

    __device__ Proposal(const Rows &rows, unsigned i, const Course &course)
        : beta(rows.beta[i]), excess(rows.slope[i] - course.level), pull(excess + rows.momentum[i]),
          lower(rows.lower[i]), upper(rows.upper[i]) {
        double wish = course.length() * pull;
        inside = wish > lower - beta && wish < upper - beta;
        move = inside ? wish : wish >= upper - beta ? upper - beta : lower - beta;
    }

    __device__ double destination(double fraction) const {
        if (fraction == 1 && !inside)
            return move == upper - beta ? upper : lower;
        return fmin(fmax(beta + fraction * move, lower), upper);
    }
};

/* The committee's part. Each thread keeps to its own rows, and all hold the same scalars. */
class Descent {
  public:
    Committee committee;
    Course course = {};

    __device__ explicit Descent(const Arguments &arguments)
        : committee(arguments.room.mailbox, arguments.members), a(arguments), own(find_room()) {
        if (committee.is_member())
            course.pace = a.problem.progress->pace;
        for_own_rows([&](unsigned i, unsigned at) {
            const gb_svm_variables &given = a.problem.variables;
            double beta = given.beta[i], slope = given.slope[i];
            double lower = given.lower[i], upper = given.upper[i];
            own.beta[at] = beta, own.slope[at] = slope, own.lower[at] = lower,
            own.upper[at] = upper;
            own.momentum[at] = a.problem.resumes ? a.room.momentum[i] : 0;
        });
    }

    __device__ void hand_back() const {
        for_own_rows([&](unsigned i, unsigned at) {
            a.problem.variables.beta[i] = own.beta[at];
            a.problem.variables.slope[i] = own.slope[at];
            a.room.momentum[i] = own.momentum[at];
        });
    }

    /* Writes the moves. Gives the fixed-point scale for their product, or 0 if the goal is met. */
    __device__ float project() {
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
            committee.reduce<TOP>(found);
            if (!(found[TOP] + found[DEPTH] >= a.problem.goal))
                return 0;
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
        committee.reduce<COUNT>(sums);

        bool descends = sums[GAIN] > 0, is_curved = descends && sums[CURVATURE] > 0;
        double best = is_curved ? sums[GAIN] / sums[CURVATURE] : descends ? INFINITY : 0;
        double fraction = best < (course.is_landing() ? LANDING_WHOLE : USUAL_WHOLE) ? best : 1;

        /* Hestenes and Stiefel's weight, which makes the next move conjugate to this one. */
        double excess = sums[EXCESS] - fraction * sums[Q], weight = 0;
        if (is_curved && course.inside_count > 0) {
            double overlap = sums[Q_EXCESS] - fraction * sums[Q_SQUARES] -
                             sums[Q] * excess / course.inside_count;
            weight = fmin(fmax(-overlap / sums[CURVATURE], 0.0), MOST_MOMENTUM / course.length());
        }
        for_own_rows([&](unsigned i, unsigned at) {
            Proposal p(own, at, course);
            own.beta[at] = p.destination(fraction);
            own.slope[at] -= fraction * unit * double(a.product.totals[i]);
            own.momentum[at] = p.inside ? float(weight * p.move) : 0;
            a.product.totals[i] = 0;
        });
        if (course.inside_count > 0) /* the next root, if the same rows stay inside */
            course.level += (excess + weight * sums[MOVE]) / course.inside_count;
        if (descends)
            adapt_length(best * course.stretch());
        course.pace.short_steps =
            fraction < 1 && course.meets_bounds ? course.pace.short_steps + 1 : 0;
    }

  private:
    const Arguments &a;
    Rows own; /* this block's */

    static __device__ void raise_to(double &most, double value, bool counts) {
        most = counts && value > most ? value : most;
    }

    /* The best length swings from step to step, so the estimate follows it only half way. */
    __device__ void adapt_length(double ratio) {
        float change = sqrtf(fminf(fmaxf(float(ratio), 1e-4f), 1e4f));
        course.pace.length = fmin(fmax(course.pace.length * change, SHORTEST), LONGEST);
    }

    /* Shared memory holds them in small sets, where latency counts. */
    __device__ Rows find_room() const {
        __shared__ double near[4][NEAR_ROWS];
        __shared__ float near_momentum[NEAR_ROWS];
        if (a.share <= NEAR_ROWS)
            return {{near[0], near[1], near[2], near[3]}, near_momentum};
        const gb_svm_variables &far = a.room.variables;
        unsigned first = min(blockIdx.x * a.share, a.count);
        return {{far.beta + first, far.slope + first, far.lower + first, far.upper + first},
                a.room.momentum + first};
    }

    /* Gives each row's place in the set and in `own`. */
    template <typename Visit> __device__ void for_own_rows(Visit visit) const {
        unsigned first = blockIdx.x * a.share;
#pragma unroll 1
        for (unsigned at = threadIdx.x; at < a.share && first + at < a.count; at += BLOCK)
            visit(first + at, at);
    }
};

template <int HELD>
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
    for (; steps < a.problem.step_limit; steps++) {
        if (descent.committee.is_member()) {
            float scale = descent.project();
            if (thread == 0)
                *a.room.scale = scale;
            if (threadIdx.x == 0)
                parked = descent.course;
        }
        grid.sync();
        float scale = *a.room.scale;
        if (scale == 0)
            break;
        a.product.add<HELD>(scale);
        grid.sync();
        descent.course = descent.committee.is_member() ? parked : Course{};
        if (descent.committee.is_member())
            descent.advance(scale);
    }

    descent.hand_back();
    if (thread == 0)
        *a.problem.progress = {descent.course.pace, steps, steps < a.problem.step_limit};
}

template <int HELD> const void *kernel_for(int held_strips) {
    if constexpr (HELD > 0)
        if (held_strips < HELD)
            return kernel_for<HELD - 1>(held_strips);
    return reinterpret_cast<const void *>(descent_kernel<HELD>);
}

} // namespace

gb_status gb_svm_launch_descent(gb_cuda *cuda, const gb_svm_subproblem *subproblem,
                                const gb_svm_descent_room *room) {
    size_t count = subproblem->rows.count;
    Product product(subproblem->rows, *room);
    size_t blocks = gb_min(cuda->multiprocessors, product.useful_blocks());
    size_t most_members = gb_min(blocks, Committee::MOST_MEMBERS);
    size_t share = gb_divide_up(count, most_members * BLOCK) * BLOCK;
    Arguments arguments = {
        *subproblem,    *room, product, unsigned(count), unsigned(gb_divide_up(count, share)),
        unsigned(share)};
    void *pointers[] = {&arguments};
    GB_CUDA_TRY(cudaLaunchCooperativeKernel(
        kernel_for<Product::MOST_HELD_STRIPS>(product.held_strips()), dim3(unsigned(blocks)),
        dim3(BLOCK), pointers, 0, cuda->stream));
    return GB_OK;
}
