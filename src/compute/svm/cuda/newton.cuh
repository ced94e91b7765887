/* With a large C and few features the kernel matrix is nearly singular, and SMO needs millions of
 * steps to move a few dozen free rows. Their optimum is a linear system. Its solution is followed
 * until a row reaches a bound; that one leaves the system, and so on.
 *
 * The system holds the 127 free rows that SMO moved last, which are those that it is struggling
 * with, and the multiplier that keeps their sum. */
#ifndef GB_SVM_CUDA_NEWTON_CUH
#define GB_SVM_CUDA_NEWTON_CUH

#include "compute/svm/cuda/smo.cuh"

class NewtonStep {
  public:
    __device__ NewtonStep(OwnRows &rows, Square matrix) : own(rows), square(matrix) {
    }

    /* Gives the objective's gain. `clock` is above every last_moved, and `level` near the free
     * rows' gradient. */
    __device__ double take(unsigned clock, double level, double ridge) {
        choose_rows(clock);
        if (size < FEWEST_ROWS)
            return 0;
        propose(level, ridge);
        return accept(level);
    }

  private:
    static constexpr int MOST_ROWS = Tableau::SIZE - 1, FEWEST_ROWS = 3, NO_PLACE = -1;
    static constexpr double LEAST_RIDGE = 1e-10;    /* of the diagonal; outweighs its rounding */
    static constexpr double MOST_IMBALANCE = 1e-10; /* of the moves' sum, against their size */

    struct Shared {
        int rows[Tableau::SIZE];
        double goals[Tableau::SIZE], lengths[Tableau::SIZE];
        Board blockers;
    };

    OwnRows &own;
    Square square;
    int size = 0, places[SMO_SHARE]; /* of the thread's own rows in the system */

    static __device__ Shared &shared() {
        __shared__ Shared memory;
        return memory;
    }

    __device__ unsigned lanes_since(int i, unsigned time) const {
        return __ballot_sync(ALL_LANES,
                             own.can_rise[i] && own.can_fall[i] && own.last_moved[i] >= time);
    }

    /* Gives how many free rows moved since then, and how many of them are in earlier warps. */
    __device__ int count_since(unsigned time, unsigned &before) const {
        before = 0;
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++)
            before += __popc(lanes_since(i, time));
        return int(scan_warps(before));
    }

    __device__ void choose_rows(unsigned clock) {
        unsigned before = 0, time = 0;
        if (count_since(0, before) > MOST_ROWS)
            for (unsigned late = clock; time < late;) {
                unsigned middle = (time + late) / 2;
                if (count_since(middle, before) > MOST_ROWS)
                    time = middle + 1;
                else
                    late = middle;
            }
        size = count_since(time, before);
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++) {
            unsigned lanes = lanes_since(i, time);
            places[i] = lanes >> lane_index() & 1 ? int(before + lanes_before(lanes)) : NO_PLACE;
            if (places[i] != NO_PLACE)
                shared().rows[places[i]] = own.row(i);
            before += __popc(lanes);
        }
        __syncthreads();
    }

    /* Writes the goals. Thread i has row i of the system. */
    __device__ void propose(double level, double ridge) {
        Shared &memory = shared();
        const int count = size, place = threadIdx.x;
        /* Every entry is loaded without a branch, so that all are on their way together. */
        Tableau system([&](int i, int j) {
            double entry =
                square.at(memory.rows[min(i, count - 1)], memory.rows[min(j, count - 1)]);
            double diagonal = entry + fmax(ridge, LEAST_RIDGE * fabs(entry));
            return max(i, j) < count ? (i == j ? diagonal : entry)
                                     : double(max(i, j) == count && i != j);
        });
        bool moves = place < count;
        int row = moves ? memory.rows[place] : 0;
        double start = own.all.coefficient[row], goal = start;
        double lower = own.all.lower[row], upper = own.all.upper[row];
        system.side = moves ? own.all.gradient[row] - level : 0;
        for (int pivot = 0; pivot <= count; pivot++)
            system.sweep(pivot);

        for (int left = count; left > 1; left--) {
            double bound = system.side > 0 ? upper : lower;
            bool blocks = moves && fabs(bound - goal) < fabs(system.side);
            double allowed = blocks ? (bound - goal) / system.side : 1;
            if (blocks)
                memory.lengths[place] = allowed;
            memory.blockers.post(blocks ? key_of(-float(allowed), place) : 0);
            __syncthreads();
            unsigned key = memory.blockers.best();
            int blocker = key ? int(key & ROW_BITS) : NO_PLACE;
            double length = key ? memory.lengths[blocker] : 1;
            if (moves)
                goal = place == blocker ? bound : clamp(goal + length * system.side, lower, upper);
            if (!key)
                break;
            moves &= place != blocker;
            system.side *= 1 - length;
            system.drop(blocker);
        }

        enum { SURPLUS, MOVING };
        double found[] = {goal - start, double(moves)};
        reduce_block<2>(found);
        if (place < count)
            memory.goals[place] =
                moves ? clamp(goal - found[SURPLUS] / found[MOVING], lower, upper) : goal;
        __syncthreads();
    }

    /* Rounding in so ill-conditioned a system can spoil the goals, so the true matrix judges. */
    __device__ double accept(double level) {
        const Shared &memory = shared();
        double products[SMO_SHARE] = {};
#pragma unroll 8
        for (int place = 0; place < size; place++) {
            int row = memory.rows[place];
            double kernel[SMO_SHARE], move = memory.goals[place] - own.all.coefficient[row];
            own.load(square, row, kernel);
#pragma unroll
            for (int i = 0; i < SMO_SHARE; i++)
                products[i] += move * kernel[i];
        }
        enum { GAIN, SURPLUS, SIZE };
        double found[] = {0, 0, 0};
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++) {
            if (places[i] == NO_PLACE)
                continue;
            double move = memory.goals[places[i]] - own.all.coefficient[own.row(i)];
            found[GAIN] += move * (own.gradient[i] - level - products[i] / 2);
            found[SURPLUS] += move, found[SIZE] += fabs(move);
        }
        reduce_block<3>(found);
        if (!(found[GAIN] > 0 && fabs(found[SURPLUS]) <= MOST_IMBALANCE * found[SIZE]))
            return 0;
#pragma unroll
        for (int i = 0; i < SMO_SHARE; i++) {
            own.lower_gradient(i, products[i]);
            if (places[i] != NO_PLACE)
                own.set_coefficient(i, memory.goals[places[i]]);
        }
        return found[GAIN];
    }
};

#endif
