/* Projected gradient descent: every step moves all the multipliers of the working set at once, so
 * a few hundred steps do the work of tens of thousands of SMO's, and each fills the card.
 *
 * A step has three parts, and the whole loop is one kernel, so none of them costs a launch.
 *  1. Project: move each multiplier by length * (slope - level), within its bounds, at the level
 *     where the moves d sum to zero. That is a root search in one variable.
 *  2. Multiply: q = K d (product.cuh).
 *  3. Advance, and take the long and the short Barzilai-Borwein length in turn.
 * Parts 1 and 3 are a few short reductions, so a small committee of blocks does them. */
#include "compute/svm/cuda/committee.cuh"
#include "compute/svm/cuda/product.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int BLOCK = Committee::BLOCK;
static_assert(BLOCK == Product::WARPS * WARP, "the same blocks do both");
constexpr int MOST_TRIALS = 100, NEAR_ROWS = 2 * BLOCK;
constexpr double SHORTEST = 1e-9, LONGEST = 1e9;

struct Arguments {
    gb_svm_subproblem problem;
    gb_svm_descent_room room;
    Product product;
    unsigned count;
    unsigned members, share; /* of the committee, and the rows of each */
};

/* What one step hands to the next. */
struct Course {
    double length, level;
    double inside_count, inside_excess;
    bool long_turn;
};

/* One multiplier, and where the present level and length would take it. */
struct Proposal {
    double beta, excess, lower, upper, move;
    bool inside;

    __device__ Proposal(const gb_svm_variables &variables, unsigned i, const Course &course)
        : beta(variables.beta[i]), excess(variables.slope[i] - course.level),
          lower(variables.lower[i]), upper(variables.upper[i]) {
        double wish = course.length * excess;
        inside = wish > lower - beta && wish < upper - beta;
        move = inside ? wish : wish > 0 ? upper - beta : lower - beta;
    }

    __device__ double destination(double fraction) const {
        if (fraction == 1 && !inside)
            return excess > 0 ? upper : lower;
        return fmin(fmax(beta + fraction * move, lower), upper);
    }
};

/* The committee's part. Each thread keeps to its own rows, and all hold the same scalars. */
class Descent {
  public:
    Committee committee;
    Course course;

    __device__ explicit Descent(const Arguments &arguments)
        : committee(arguments.room.mailbox, arguments.members), a(arguments), own(find_room()) {
        course = {committee.is_member() ? a.problem.progress->length : 0, 0, 0, 0, true};
        for_own_rows([&](unsigned i, unsigned at) {
            const gb_svm_variables &given = a.problem.variables;
            double beta = given.beta[i], slope = given.slope[i];
            double lower = given.lower[i], upper = given.upper[i];
            own.beta[at] = beta, own.slope[at] = slope, own.lower[at] = lower,
            own.upper[at] = upper;
        });
    }

    __device__ void hand_back() const {
        for_own_rows([&](unsigned i, unsigned at) {
            a.problem.variables.beta[i] = own.beta[at];
            a.problem.variables.slope[i] = own.slope[at];
        });
    }

    /* Writes the moves. Gives the fixed-point scale for their product, or 0 if the goal is met. */
    __device__ float project() {
        double &level = course.level;
        double below = -INFINITY, above = INFINITY;
        for (int trial = 1;; trial++) {
            enum { TOTAL, SIZE, INSIDE, EXCESS, TOP, DEPTH };
            double found[] = {0, 0, 0, 0, -INFINITY, -INFINITY};
            for_own_rows([&](unsigned i, unsigned at) {
                Proposal p(own, at, course);
                a.product.moves[i] = float(p.move);
                found[TOTAL] += p.move;
                found[SIZE] += fabs(p.move);
                found[INSIDE] += p.inside;
                found[EXCESS] += p.inside ? p.excess : 0;
                found[TOP] = p.beta < p.upper && p.excess > found[TOP] ? p.excess : found[TOP];
                found[DEPTH] =
                    p.beta > p.lower && -p.excess > found[DEPTH] ? -p.excess : found[DEPTH];
            });
            committee.reduce<TOP>(found);
            if (!(found[TOP] + found[DEPTH] >= a.problem.goal))
                return 0;
            course.inside_count = found[INSIDE];
            course.inside_excess = found[EXCESS];
            float scale = float(fmin(0x1p60 / found[SIZE], 1e30));
            if (fabs(found[TOTAL]) <= 1e-9 * found[SIZE] || trial == MOST_TRIALS)
                return scale;
            /* The total falls piecewise linearly with the level: Newton's method, or bisection. */
            below = fmax(below, found[TOTAL] > 0 ? level : level - found[DEPTH]);
            above = fmin(above, found[TOTAL] > 0 ? level + found[TOP] : level);
            double next = level + found[TOTAL] / (course.length * found[INSIDE]);
            if (next != level && !(next > below && next < above))
                next = (below + above) / 2;
            if (next == level)
                return scale;
            level = next;
        }
    }

    __device__ void advance(float scale) {
        double unit = 1.0 / scale;
        enum { GAIN, CURVATURE, SQUARES, MOVED, Q, Q_SQUARES, Q_INSIDE, COUNT };
        double sums[COUNT] = {};
        for_own_rows([&](unsigned i, unsigned at) {
            Proposal p(own, at, course);
            double q = double(a.product.totals[i]) * unit, moved_q = p.move != 0 ? q : 0;
            sums[GAIN] += p.excess * p.move;
            sums[CURVATURE] += q * p.move;
            sums[SQUARES] += p.move * p.move;
            sums[MOVED] += p.move != 0;
            sums[Q] += moved_q;
            sums[Q_SQUARES] += moved_q * moved_q;
            sums[Q_INSIDE] += p.inside ? q : 0;
        });
        committee.reduce<COUNT>(sums);

        /* The whole step if it descends at all, and otherwise the best part of it. */
        double change = 0.5 * sums[CURVATURE] - sums[GAIN];
        double fraction = change > 0 ? sums[GAIN] / sums[CURVATURE] : 1;
        for_own_rows([&](unsigned i, unsigned at) {
            Proposal p(own, at, course);
            own.beta[at] = p.destination(fraction);
            own.slope[at] -= fraction * unit * double(a.product.totals[i]);
            a.product.totals[i] = 0;
        });
        if (course.inside_count > 0) /* the next root, if the same rows stay inside */
            course.level +=
                (course.inside_excess - fraction * sums[Q_INSIDE]) / course.inside_count;

        /* Only the part of q that the constraints let through counts towards the short step. */
        double next = course.long_turn
                          ? sums[SQUARES] / sums[CURVATURE]
                          : sums[CURVATURE] / (sums[Q_SQUARES] - sums[Q] * sums[Q] / sums[MOVED]);
        course.length = fmin(fmax(next > 0 ? next : 10 * course.length, SHORTEST), LONGEST);
        course.long_turn = !course.long_turn;
    }

  private:
    const Arguments &a;
    gb_svm_variables own; /* this block's rows */

    /* Shared memory holds them in small sets, where latency counts. */
    __device__ gb_svm_variables find_room() const {
        __shared__ double near[4][NEAR_ROWS];
        if (a.share <= NEAR_ROWS)
            return {near[0], near[1], near[2], near[3]};
        const gb_svm_variables &far = a.room.variables;
        unsigned first = min(blockIdx.x * a.share, a.count);
        return {far.beta + first, far.slope + first, far.lower + first, far.upper + first};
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
        *a.problem.progress = {descent.course.length, steps, steps < a.problem.step_limit};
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
