/* Projected gradient descent: every step moves all the multipliers of the working set at once, so
 * a few hundred steps do the work of tens of thousands of SMO's, and each fills the card.
 *
 * A step has three parts, and the whole loop is one kernel, so none of them costs a launch.
 *  1. Project: move each multiplier by length * (slope - level), within its bounds, at the level
 *     where the moves d sum to zero. That is a root search in one variable (Dai and Fletcher,
 * 2006).
 *  2. Multiply: q = K d, from tiles that are computed on the spot. K is symmetric, so each tile
 *     above the diagonal serves twice. Sums are added as 64-bit integers, whose order of arrival
 *     cannot change the result.
 *  3. Advance, and choose the next length from the long and short Barzilai-Borwein steps.
 * Parts 1 and 3 are a few short reductions, so a small committee of blocks does them. */
#include "compute/svm/cuda/committee.cuh"
#include "compute/svm/cuda/tile.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int BLOCK = Committee::BLOCK, WARPS = BLOCK / WARP;
constexpr int MOST_TRIALS = 100;
constexpr double SHORTEST = 1e-9, LONGEST = 1e9;

struct Arguments {
    gb_svm_subproblem problem;
    gb_svm_descent_room room;
    Packed packed;
    unsigned count, groups, members;
    unsigned slots; /* see count_slots() */
};

/* Tiles are numbered panel by panel, and within a panel column by column from its diagonal on. The
 * few slots below the diagonal stay empty. */
unsigned count_slots(unsigned groups) {
    unsigned slots = 0;
    for (unsigned first = 0; first < groups; first += PANEL)
        slots += (groups - first) * PANEL;
    return slots;
}

__device__ void add_fixed(long long *total, float value, double scale) {
    atomicAdd(reinterpret_cast<unsigned long long *>(total), __double2ll_rn(value * scale));
}

__device__ void multiply(const Arguments &a, double scale) {
    unsigned end = 1ull * a.slots * (blockIdx.x + 1) / gridDim.x;
    unsigned panel_slot = 0, panel_group = 0;
    for (unsigned slot = 1ull * a.slots * blockIdx.x / gridDim.x + warp_index(); slot < end;
         slot += WARPS) {
        for (; slot - panel_slot >= (a.groups - panel_group) * PANEL; panel_group += PANEL)
            panel_slot += (a.groups - panel_group) * PANEL;
        unsigned row_group = panel_group + slot % PANEL;
        unsigned column_group = panel_group + (slot - panel_slot) / PANEL;
        if (row_group > column_group)
            continue;
        unsigned row = row_group * GB_SVM_GROUP, column = column_group * GB_SVM_GROUP;
        RowValues row_moves(a.room.move + row);
        ColumnValues column_moves(a.room.move + column);
        Tile tile(a.packed, row_group, a.packed, column_group, false);
        float2 row_sums = tile.sum_rows(column_moves), column_sums = tile.sum_columns(row_moves);
        add_fixed(a.room.product + row + Tile::summed_row(), row_sums.x, scale);
        add_fixed(a.room.product + row + Tile::summed_row() + 8, row_sums.y, scale);
        if (row_group == column_group)
            continue;
        add_fixed(a.room.product + column + 2 * lane_index(), column_sums.x, scale);
        add_fixed(a.room.product + column + 2 * lane_index() + 1, column_sums.y, scale);
    }
}

/* Takes the short step, the least of the last three, when it is much shorter than the long one,
 * and adapts what "much" means (Bonettini, Zanella and Zanni, 2009). */
struct StepLengths {
    double last = LONGEST, before_last = LONGEST, threshold = 0.5;

    __device__ double next(double long_step, double short_step) {
        double least = fmin(short_step, fmin(last, before_last));
        before_last = last;
        last = short_step;
        bool shorten = short_step < threshold * long_step;
        threshold *= shorten ? 1 / 1.1 : 1.1;
        return shorten ? least : long_step;
    }
};

/* One multiplier, and where the present level and length would take it. */
struct Proposal {
    double beta, excess, lower, upper, move;
    bool inside;

    __device__ Proposal(const gb_svm_variables &variables, unsigned i, double level, double length)
        : beta(variables.beta[i]), excess(variables.slope[i] - level), lower(variables.lower[i]),
          upper(variables.upper[i]) {
        double wish = length * excess;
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
    double length;

    __device__ explicit Descent(const Arguments &arguments)
        : committee(arguments.room.mailbox, arguments.members), a(arguments) {
        length = committee.is_member() ? a.problem.progress->length : 0;
    }

    /* Writes the moves. Gives the fixed-point scale for their product, or 0 if the goal is met. */
    __device__ double project() {
        double below = -INFINITY, above = INFINITY;
        for (int trial = 1;; trial++) {
            enum { TOTAL, SIZE, INSIDE, EXCESS, TOP, DEPTH };
            double found[] = {0, 0, 0, 0, -INFINITY, -INFINITY};
            for_own_rows([&](unsigned i) {
                Proposal p(a.room.variables, i, level, length);
                a.room.move[i] = float(p.move);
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
            inside_count = found[INSIDE];
            inside_excess = found[EXCESS];
            double scale = 0x1p60 / found[SIZE];
            if (fabs(found[TOTAL]) <= 1e-9 * found[SIZE] || trial == MOST_TRIALS)
                return scale;
            /* The total falls piecewise linearly with the level: Newton's method, or bisection. */
            below = fmax(below, found[TOTAL] > 0 ? level : level - found[DEPTH]);
            above = fmin(above, found[TOTAL] > 0 ? level + found[TOP] : level);
            double next = level + found[TOTAL] / (length * found[INSIDE]);
            if (next != level && !(next > below && next < above))
                next = (below + above) / 2;
            if (next == level)
                return scale;
            level = next;
        }
    }

    __device__ void advance(double scale) {
        double unit = 1 / scale;
        enum { GAIN, CURVATURE, SQUARES, MOVED, Q, Q_SQUARES, Q_INSIDE, COUNT };
        double sums[COUNT] = {};
        for_own_rows([&](unsigned i) {
            Proposal p(a.room.variables, i, level, length);
            double q = double(a.room.product[i]) * unit, moved_q = p.move != 0 ? q : 0;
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
        for_own_rows([&](unsigned i) {
            Proposal p(a.room.variables, i, level, length);
            a.room.variables.beta[i] = p.destination(fraction);
            a.room.variables.slope[i] -= fraction * unit * double(a.room.product[i]);
            a.room.product[i] = 0;
        });
        if (inside_count > 0) /* the next root, if the same rows stay inside */
            level += (inside_excess - fraction * sums[Q_INSIDE]) / inside_count;

        /* Only the part of q that the constraints let through counts towards the short step. */
        double q_squares = sums[Q_SQUARES] - sums[Q] * sums[Q] / sums[MOVED];
        double next =
            sums[CURVATURE] > 0 && q_squares > 0
                ? lengths.next(sums[SQUARES] / sums[CURVATURE], sums[CURVATURE] / q_squares)
                : 10 * length;
        length = fmin(fmax(next, SHORTEST), LONGEST);
    }

  private:
    const Arguments &a;
    StepLengths lengths;
    double level = 0, inside_count = 0, inside_excess = 0;

    template <typename Visit> __device__ void for_own_rows(Visit visit) const {
#pragma unroll 1
        for (unsigned i = blockIdx.x * BLOCK + threadIdx.x; i < a.count; i += committee.threads())
            visit(i);
    }
};

__global__ void __launch_bounds__(BLOCK, 1) descent_kernel(const __grid_constant__ Arguments a) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const gb_svm_variables &given = a.problem.variables, &held = a.room.variables;
    unsigned thread = blockIdx.x * BLOCK + threadIdx.x, threads = gridDim.x * BLOCK;
    Descent descent(a);
    for (unsigned i = thread; i < a.groups * GB_SVM_GROUP; i += threads) {
        a.room.move[i] = 0;
        a.room.product[i] = 0;
        if (i >= a.count)
            continue;
        double beta = given.beta[i], slope = given.slope[i];
        double lower = given.lower[i], upper = given.upper[i];
        held.beta[i] = beta, held.slope[i] = slope, held.lower[i] = lower, held.upper[i] = upper;
    }
    grid.sync();

    uint32_t steps = 0;
    for (; steps < a.problem.step_limit; steps++) {
        if (descent.committee.is_member()) {
            double scale = descent.project();
            if (thread == 0)
                *a.room.scale = scale;
        }
        grid.sync();
        double scale = *a.room.scale;
        if (scale == 0)
            break;
        multiply(a, scale);
        grid.sync();
        if (descent.committee.is_member())
            descent.advance(scale);
    }

    grid.sync();
    for (unsigned i = thread; i < a.count; i += threads)
        given.beta[i] = held.beta[i], given.slope[i] = held.slope[i];
    if (thread == 0)
        *a.problem.progress = {descent.length, steps, steps < a.problem.step_limit};
}

} // namespace

gb_status gb_svm_launch_descent(gb_cuda *cuda, const gb_svm_subproblem *subproblem,
                                const gb_svm_descent_room *room) {
    size_t count = subproblem->rows.count;
    unsigned groups = unsigned(gb_divide_up(count, GB_SVM_GROUP)), slots = count_slots(groups);
    /* Barriers are quicker with fewer blocks, and a multiprocessor runs four tiles side by side. */
    size_t blocks = gb_min(cuda->multiprocessors, slots / PANEL);
    size_t members = gb_min(gb_min(blocks, Committee::MOST_MEMBERS), gb_divide_up(count, BLOCK));
    Arguments arguments = {
        *subproblem,       *room, Packed(subproblem->rows), unsigned(count), groups,
        unsigned(members), slots,
    };
    void *pointers[] = {&arguments};
    GB_CUDA_TRY(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(descent_kernel),
                                            dim3(unsigned(blocks)), dim3(BLOCK), pointers, 0,
                                            cuda->stream));
    return GB_OK;
}
