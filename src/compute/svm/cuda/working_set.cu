/* What comes before and after each round: choosing a working set, and taking it back. One block
 * does this for one problem. Lists are in the order of the rows, so they are the same every time.
 */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int BLOCK = 1024, BEGIN_BLOCK = 256, BEGIN_ROWS = 4 * BEGIN_BLOCK;

__global__ void begin_kernel(const gb_svm_dual *duals) {
    const gb_svm_dual &dual = load_job(duals + blockIdx.y);
    const gb_svm_beginning &given = dual.beginning;
    for (size_t i = blockIdx.x * BEGIN_BLOCK + threadIdx.x; i < dual.count;
         i += gridDim.x * BEGIN_BLOCK) {
        uint32_t row = given.rows[i];
        double target = given.targets[i], copies = given.copies ? given.copies[i] : 1;
        double start = given.start ? given.scale * given.start[i] : 0;
        double lower =
            given.regression || target < 0 ? -copies * given.c_negative * given.scale : 0;
        double upper = given.regression || target > 0 ? copies * given.c_positive * given.scale : 0;
        dual.rows[i] = row;
        dual.targets[i] = dual.all.gradient[i] = dual.anchor_gradient[i] = target;
        dual.all.lower[i] = lower;
        dual.all.upper[i] = upper;
        dual.all.coefficient[i] = clamp(start, lower, upper);
        dual.anchor_coefficient[i] = given.start_cancels ? start : 0;
        dual.ranks[i] = 0;
    }
}

/* Calls visit(i, present, load(i)) on the warp's own stretch of 0 to count, with all lanes
 * together. One block has little to hide the memory's latency with, so AHEAD loads are on their way
 * at once. */
template <int AHEAD, typename Load, typename Visit>
__device__ void for_stretch(unsigned count, Load load, Visit visit) {
    unsigned length = (count + BLOCK - 1) / BLOCK * WARP, first = warp_index() * length;
    unsigned end = min(first + length, count);
    for (unsigned top = first; top < end; top += AHEAD * WARP) {
        decltype(load(0)) loaded[AHEAD];
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            loaded[k] = load(min(top + k * WARP + lane_index(), end - 1));
        __syncwarp(); /* lanes past the end have read what the last may write */
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            if (unsigned i = top + k * WARP + lane_index(); top + k * WARP < end)
                visit(i, i < end, loaded[k]);
    }
}

/* Assessing ---------------------------------------------------------------------------------- */

struct Row {
    double coefficient, gradient;
    double rising, falling; /* the gradient with epsilon's part; infinite where a bound stops it */
    bool is_free;

    __device__ Row(const gb_svm_dual &dual, unsigned i)
        : coefficient(dual.all.coefficient[i]), gradient(dual.all.gradient[i]) {
        bool can_rise = coefficient<dual.all.upper[i], can_fall = coefficient> dual.all.lower[i];
        rising =
            can_rise ? gradient - (coefficient >= 0 ? dual.epsilon : -dual.epsilon) : -INFINITY;
        falling = can_fall ? gradient - (coefficient > 0 ? dual.epsilon : -dual.epsilon) : INFINITY;
        is_free = coefficient != 0 && can_rise && can_fall;
    }
};

__device__ gb_svm_summary assess(const gb_svm_dual &dual) {
    enum { FREE_TOTAL, FREE, SUPPORT, OBJECTIVE, TOP, DEPTH };
    double found[] = {0, 0, 0, 0, -INFINITY, -INFINITY};
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < dual.count; i += BLOCK) {
        Row row(dual, i);
        found[FREE_TOTAL] += row.is_free ? row.rising : 0;
        found[FREE] += row.is_free;
        found[SUPPORT] += row.coefficient != 0;
        found[OBJECTIVE] += dual.epsilon * fabs(row.coefficient) -
                            row.coefficient * (dual.targets[i] + row.gradient) / 2;
        found[TOP] = sum_or_max(false, row.rising, found[TOP]);
        found[DEPTH] = sum_or_max(false, -row.falling, found[DEPTH]);
    }
    reduce_block<TOP>(found);
    gb_svm_summary summary = {};
    summary.top = found[TOP];
    summary.bottom = -found[DEPTH];
    summary.level =
        found[FREE] > 0 ? found[FREE_TOTAL] / found[FREE] : (summary.top + summary.bottom) / 2;
    summary.objective = found[OBJECTIVE];
    summary.free_rows = uint32_t(found[FREE]);
    summary.support_vectors = uint32_t(found[SUPPORT]);
    return summary;
}

/* Choosing ----------------------------------------------------------------------------------- */

/* A row's rank is its kind and a bin for its violation; between rounds, whether it has just joined.
 * The bins are finest near zero, where most rows are. */
enum Kind { KEPT, RISER, FALLER, KINDS, LEFT_OUT = KINDS };
constexpr unsigned BINS = BLOCK, NEWCOMER = 1;
constexpr double LEVEL_INSET = 0.01; /* of the gap, so that both rows of the worst pair violate */
/* With few free rows the decision function is smooth, and its worst violators lie side by side: a
 * few of them would mend the rest. Violations above a ceiling then tie, so that a sample of all
 * joins. The first is a share of the newcomers, the second of the gap. */
constexpr float FEW_FREE_ROWS = 0.4f, SPREAD_CEILING = 1e-4f;

__device__ unsigned rank_of(const Row &row, double level, double per_gap, float margin,
                            float ceiling) {
    float up = float((row.rising - level) * per_gap), down = float((level - row.falling) * per_gap);
    float violation = fminf(fmaxf(up, down), ceiling);
    float root = copysignf(sqrtf(fminf(fabsf(violation), 1)), violation);
    unsigned bin = unsigned(BINS / 2 + root * (BINS / 2 - 1));
    return violation > -margin ? (up > down ? RISER : FALLER) * BINS + bin : LEFT_OUT * BINS;
}

/* The rows of one kind that join: all above a bin, and an evenly spread share of those in it. */
struct Quota {
    unsigned bar;
    uint64_t share; /* in units of 2^-32 */

    __device__ unsigned taken_of(unsigned ties) const {
        return unsigned(ties * share >> 32);
    }
};

/* Thread i takes the i-th bin from the top. Half of the newcomers want to rise and half to fall, so
 * that each finds a partner. */
__device__ void set_quotas(const unsigned *histogram, unsigned capacity, unsigned most_kept,
                           unsigned newcomers, Quota *quotas) {
    unsigned bin = BINS - 1 - threadIdx.x, above[KINDS], totals[KINDS];
#pragma unroll
    for (int kind = 0; kind < KINDS; kind++) {
        unsigned own = histogram[kind * BINS + bin], through = own;
        for (int distance = 1; distance < WARP; distance *= 2) {
            unsigned other = __shfl_up_sync(ALL_LANES, through, distance);
            through += lane_index() >= distance ? other : 0;
        }
        unsigned before = __shfl_sync(ALL_LANES, through, WARP - 1);
        totals[kind] = scan_warps(before);
        above[kind] = before + through - own;
    }
    unsigned wanted[KINDS] = {min(totals[KEPT], most_kept)};
    newcomers = min(newcomers, capacity - wanted[KEPT]);
    wanted[RISER] = min(totals[RISER], newcomers - min(totals[FALLER], newcomers / 2));
    wanted[FALLER] = min(totals[FALLER], newcomers - wanted[RISER]);
#pragma unroll
    for (int kind = 0; kind < KINDS; kind++) {
        unsigned ties = histogram[kind * BINS + bin];
        if (wanted[kind] == 0 && threadIdx.x == 0)
            quotas[kind] = {BINS, 0};
        if (above[kind] < wanted[kind] && wanted[kind] <= above[kind] + ties)
            quotas[kind] = {bin, ((uint64_t{wanted[kind] - above[kind]} << 32) + ties - 1) / ties};
    }
    __syncthreads();
}

__device__ unsigned list_members(const gb_svm_dual &dual, const Quota *quotas) {
    uint16_t *ranks = dual.ranks;
    uint32_t *members = dual.members;
    auto load = [&](unsigned i) { return ranks[i]; };
    auto bar_of = [&](unsigned rank) {
        return rank < KINDS * BINS ? rank / BINS * BINS + quotas[rank / BINS].bar : ~0u;
    };
    auto ties_with = [&](unsigned rank, int kind) {
        return __ballot_sync(ALL_LANES, rank / BINS == unsigned(kind) && rank == bar_of(rank));
    };
    unsigned listed = 0, ties[KINDS] = {};
    for_stretch<8>(dual.count, load, [&](unsigned, bool present, unsigned rank) {
        rank = present ? rank : LEFT_OUT * BINS;
        listed += __popc(__ballot_sync(ALL_LANES, rank > bar_of(rank)));
#pragma unroll
        for (int kind = 0; kind < KINDS; kind++)
            ties[kind] += __popc(ties_with(rank, kind));
    });
    unsigned count = scan_warps(listed);
#pragma unroll
    for (int kind = 0; kind < KINDS; kind++) {
        count += quotas[kind].taken_of(scan_warps(ties[kind]));
        listed += quotas[kind].taken_of(ties[kind]);
    }
    for_stretch<8>(dual.count, load, [&](unsigned i, bool present, unsigned rank) {
        rank = present ? rank : LEFT_OUT * BINS;
        bool joins = rank > bar_of(rank);
#pragma unroll
        for (int kind = 0; kind < KINDS; kind++) {
            unsigned tied = ties_with(rank, kind), before = ties[kind] + lanes_before(tied);
            joins |= (tied >> lane_index() & 1) &&
                     quotas[kind].taken_of(before + 1) > quotas[kind].taken_of(before);
            ties[kind] += __popc(tied);
        }
        unsigned joining = __ballot_sync(ALL_LANES, joins);
        if (joins)
            members[listed + lanes_before(joining)] = i;
        if (present)
            ranks[i] = joins && rank / BINS != KEPT ? NEWCOMER : 0;
        listed += __popc(joining);
    });
    __syncthreads();
    return count;
}

/* All free rows stay if that leaves room, and otherwise those that joined last. */
__device__ unsigned choose(const gb_svm_dual &dual, const gb_svm_summary &summary, double level) {
    __shared__ unsigned histogram[KINDS * BINS];
    __shared__ Quota quotas[KINDS];
    const gb_svm_choice &choice = dual.choice;
    unsigned capacity = choice.screen > 0 ? dual.count : choice.capacity;
    bool keeps_all = capacity >= dual.count || summary.free_rows <= capacity / 4 * 3;
    bool spreads = summary.free_rows < FEW_FREE_ROWS * choice.newcomers;
    double per_gap = 1 / (summary.top - summary.bottom);
    uint16_t *ranks = dual.ranks;
    for (unsigned bin = threadIdx.x; bin < KINDS * BINS; bin += BLOCK)
        histogram[bin] = 0;
    __syncthreads();
    auto load = [&](unsigned i) -> unsigned {
        Row row(dual, i);
        bool stays = row.is_free & (keeps_all | (ranks[i] == NEWCOMER));
        bool near = row.rising >= summary.top - choice.screen ||
                    row.falling <= summary.bottom + choice.screen;
        bool is_worst = row.rising == summary.top || row.falling == summary.bottom;
        float ceiling = spreads && !is_worst ? SPREAD_CEILING : 1;
        unsigned rank = stays ? KEPT * BINS : rank_of(row, level, per_gap, choice.margin, ceiling);
        return choice.screen > 0 ? (near ? KEPT : LEFT_OUT) * BINS : rank;
    };
    for_stretch<4>(dual.count, load, [&](unsigned i, bool present, unsigned rank) {
        if (present)
            ranks[i] = uint16_t(rank);
        if (present && rank < KINDS * BINS)
            atomicAdd(&histogram[rank], 1);
    });
    __syncthreads();
    unsigned newcomers =
        max(choice.newcomers, unsigned(fmaxf(choice.per_free_row * summary.free_rows,
                                             choice.per_support_vector * summary.support_vectors)));
    set_quotas(histogram, capacity, keeps_all ? capacity : capacity / 2, newcomers, quotas);
    return list_members(dual, quotas);
}

__device__ void gather(const gb_svm_dual &dual, unsigned count, double level) {
    for (unsigned i = threadIdx.x; i < count; i += BLOCK) {
        unsigned place = dual.members[i], row = dual.rows[place];
        double coefficient = dual.all.coefficient[place], gradient = dual.all.gradient[place];
        double lower = dual.all.lower[place], upper = dual.all.upper[place];
        bool positive = dual.epsilon > 0 && (coefficient != 0 ? coefficient > 0 : gradient > level);
        bool negative = dual.epsilon > 0 && !positive;
        dual.member_rows[i] = row;
        dual.set.coefficient[i] = coefficient;
        dual.set.gradient[i] = positive ? gradient - dual.epsilon : gradient + dual.epsilon;
        dual.set.lower[i] = positive ? 0 : lower;
        dual.set.upper[i] = negative ? 0 : upper;
    }
}

__global__ void __launch_bounds__(BLOCK) selection_kernel(const gb_svm_dual *duals) {
    const gb_svm_dual &dual = load_job(duals + blockIdx.x);
    gb_svm_summary found = assess(dual);
    double gap = found.top - found.bottom, inset = LEVEL_INSET * gap;
    if (dual.choice.screen > 0 || (gap > 0 && isfinite(gap))) {
        double level = clamp(found.level, found.bottom + inset, found.top - inset);
        found.set_rows = choose(dual, found, level);
        gather(dual, found.set_rows, level);
    }
    if (threadIdx.x > 0)
        return;
    gb_svm_summary &summary = *dual.summary;
    summary.top = found.top, summary.bottom = found.bottom, summary.level = found.level;
    summary.objective = found.objective, summary.set_rows = found.set_rows;
    summary.free_rows = found.free_rows, summary.support_vectors = found.support_vectors;
}

/* Accepting ---------------------------------------------------------------------------------- */

/* Of the coefficients' magnitudes. Rounding alone is no reason to move a row, least of all off its
 * bound. */
constexpr double FREE_SURPLUS = 1e-14, ANY_SURPLUS = 1e-12;

/* Takes the surplus from the rows in proportion to their room(i), and gives what is left of it. */
template <typename Room>
__device__ double absorb(const gb_svm_dual &dual, double surplus, Room room) {
    double total[] = {0};
    for (unsigned i = threadIdx.x; i < dual.set_count; i += BLOCK)
        total[0] += room(i);
    reduce_block<1>(total);
    double taken = copysign(fmin(fabs(surplus), total[0]), surplus);
    for (unsigned i = threadIdx.x; total[0] > 0 && i < dual.set_count; i += BLOCK)
        dual.set.coefficient[i] = clamp(dual.set.coefficient[i] - taken * (room(i) / total[0]),
                                        dual.set.lower[i], dual.set.upper[i]);
    return surplus - taken;
}

/* The free rows make the moves sum to zero. Failing that, those that caused the surplus go back. */
__device__ void restore_sum(const gb_svm_dual &dual) {
    const gb_svm_variables &set = dual.set;
    auto move = [&](unsigned i) {
        return set.coefficient[i] - dual.all.coefficient[dual.members[i]];
    };
    enum { SURPLUS, SIZE };
    double found[] = {0, 0};
    for (unsigned i = threadIdx.x; i < dual.set_count; i += BLOCK)
        found[SURPLUS] += move(i), found[SIZE] += fabs(set.coefficient[i]);
    reduce_block<2>(found);
    double surplus = found[SURPLUS];
    if (fabs(surplus) > FREE_SURPLUS * found[SIZE])
        surplus = absorb(dual, surplus, [&](unsigned i) {
            double coefficient = set.coefficient[i];
            return fmin(fabs(coefficient),
                        fmin(set.upper[i] - coefficient, coefficient - set.lower[i]));
        });
    if (fabs(surplus) > ANY_SURPLUS * found[SIZE])
        absorb(dual, surplus,
               [&](unsigned i) { return fmax(surplus > 0 ? move(i) : -move(i), 0.0); });
}

__device__ double largest_value(const gb_svm_envelope &envelope, uint32_t row) {
    return envelope.lengths
               ? pow(envelope.slope * envelope.lengths[row] + envelope.intercept, envelope.degree)
               : 1;
}

/* Lists the rows whose before[i] and after[i] differ. */
__device__ void list_changes(const gb_svm_dual &dual, unsigned count, const uint32_t *rows,
                             const double *before, const double *after) {
    struct Change {
        double amount;
        uint32_t row;
    };
    auto load = [&](unsigned i) { return Change{before[i] - after[i], rows[i]}; };
    unsigned listed = 0;
    for_stretch<4>(count, load, [&](unsigned, bool present, Change loaded) {
        listed += __popc(__ballot_sync(ALL_LANES, present && loaded.amount != 0));
    });
    unsigned total = scan_warps(listed);
    for_stretch<4>(count, load, [&](unsigned, bool present, Change loaded) {
        double change = present ? loaded.amount : 0;
        unsigned changed = __ballot_sync(ALL_LANES, change != 0),
                 at = listed + lanes_before(changed);
        if (change != 0)
            dual.changed_rows[at] = loaded.row, dual.changes[at] = change;
        listed += __popc(changed);
    });
    __syncthreads();
    enum { SUM, SQUARES };
    double found[] = {0, 0};
    for (unsigned i = threadIdx.x; i < total; i += BLOCK) {
        double change = dual.changes[i];
        found[SUM] += fabs(change) * largest_value(dual.envelope, dual.changed_rows[i]);
        found[SQUARES] += change * change;
    }
    reduce_block<2>(found);
    if (threadIdx.x > 0)
        return;
    dual.summary->changed_rows = total;
    dual.summary->change_sum = found[SUM];
    dual.summary->change_norm = sqrt(found[SQUARES]);
    if (dual.update)
        dual.update->columns.count = total;
}

__global__ void __launch_bounds__(BLOCK)
    acceptance_kernel(const gb_svm_dual *duals, gb_svm_changes changes) {
    const gb_svm_dual &dual = load_job(duals + blockIdx.x);
    double *before_round = dual.set.gradient; /* which SMO no longer needs */
    restore_sum(dual);
    for (unsigned i = threadIdx.x; i < dual.set_count; i += BLOCK) {
        double &coefficient = dual.all.coefficient[dual.members[i]];
        if (changes == GB_SVM_SINCE_ROUND)
            before_round[i] = coefficient;
        coefficient = dual.set.coefficient[i];
    }
    __syncthreads();
    if (changes == GB_SVM_SINCE_ROUND)
        list_changes(dual, dual.set_count, dual.member_rows, before_round, dual.set.coefficient);
    else
        list_changes(dual, dual.count, dual.rows, dual.anchor_coefficient, dual.all.coefficient);
}

} // namespace

gb_status gb_svm_launch_begin(gb_cuda *cuda, const gb_svm_dual *duals, size_t count,
                              size_t most_rows) {
    dim3 grid(unsigned(gb_divide_up(most_rows, count > 1 ? BEGIN_ROWS : BEGIN_BLOCK)),
              unsigned(count));
    return launch(cuda, begin_kernel, grid, BEGIN_BLOCK, duals);
}

gb_status gb_svm_launch_selection(gb_cuda *cuda, const gb_svm_dual *duals, size_t count) {
    return launch(cuda, selection_kernel, unsigned(count), BLOCK, duals);
}

gb_status gb_svm_launch_acceptance(gb_cuda *cuda, const gb_svm_dual *duals, size_t count,
                                   gb_svm_changes changes) {
    return launch(cuda, acceptance_kernel, unsigned(count), BLOCK, duals, changes);
}
