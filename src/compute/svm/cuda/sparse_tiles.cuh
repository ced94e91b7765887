/* Tiles of sparse rows, in time and memory that follow their stored values.
 *
 * For dot products the block turns its 64 columns into a small inverted index in shared memory: a
 * hash table from a feature to the mask of the columns that have it, and their values. Each stored
 * value of a row is then looked up once for all columns. Long rows are taken in stretches of
 * features, each as wide as the table allows. Every sum is in the order of the features. */
#ifndef GB_SVM_CUDA_SPARSE_TILES_CUH
#define GB_SVM_CUDA_SPARSE_TILES_CUH

#include "compute/svm/cuda/tile.cuh"

/* What is left of a row's stored values. */
struct Cursor {
    size_t next, end;
};

__device__ inline Cursor cursor_of(Group group, int place) {
    const size_t *start = group.rows.starts + source_row(group.rows, group.row(place));
    return {start[0], start[1]};
}

class SparseDots {
  public:
    using Real = double;

    static __device__ Quarter<double> compute(Group rows, Group columns, gb_svm_kernel kernel) {
        __shared__ Shared shared;
        Index &index = shared.index;
        Group own = threadIdx.x < GB_SVM_GROUP ? rows : columns;
        int place = threadIdx.x % GB_SVM_GROUP;
        __syncthreads();
        shared.cursors[threadIdx.x] = cursor_of(own, place);
        shared.norms[threadIdx.x] = own.rows.norms[source_row(own.rows, own.row(place))];

        double sums[WARP_ROWS][2] = {};
        for (uint32_t limit = 0; limit != NO_FEATURE;) {
            for (int slot = threadIdx.x; slot <= SLOTS; slot += TILE_BLOCK)
                index.features[slot] = NO_FEATURE, index.masks[slot][0] = index.masks[slot][1] = 0;
            if (threadIdx.x == 0)
                index.used = index.offsets[SLOTS] = 0;
            __syncthreads();
            uint32_t next_limit = find_limit(columns.rows, shared.cursors + GB_SVM_GROUP);
            limit = next_limit > limit ? next_limit : NO_FEATURE; /* ends even if columns fall */
            fill(index, columns.rows, shared.cursors + GB_SVM_GROUP, limit);
#pragma unroll
            for (int r = 0; r < WARP_ROWS; r += ABREAST)
                add_rows(index, rows.rows, shared.cursors + own_row(r), limit, sums + r);
            __syncthreads();
        }
#pragma unroll
        for (int at = 0; at < 2 * WARP_ROWS; at++)
            shared.dots[own_row(at / 2)][at % 2 * WARP + lane_index()] = sums[at / 2][at % 2];
        __syncthreads();
        Quarter<double> dots;
        dots.for_each([&](double &dot, int row, int column) { dot = shared.dots[row][column]; });
        kernel_from_dots(kernel, shared.norms, dots);
        return dots;
    }

  private:
    static constexpr int DEPTH = 16; /* the most values of one column in a stretch */
    static constexpr int SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS;
    static constexpr int WARP_ROWS = GB_SVM_GROUP * WARP / TILE_BLOCK;
    static constexpr int PASS_COLUMNS = TILE_BLOCK / DEPTH, PASSES = GB_SVM_GROUP / PASS_COLUMNS;
    static constexpr int ABREAST = 4; /* rows that a warp takes together, to hide latencies */
    static constexpr uint32_t NO_FEATURE = UINT32_MAX;
    static_assert(SLOTS == 2 * DEPTH * GB_SVM_GROUP, "the table is at most half full");

    struct Index {
        double values[DEPTH * GB_SVM_GROUP];
        /* The last slot stays empty, and stands for a feature that no column has. */
        alignas(uint2) uint32_t masks[SLOTS + 1][2];
        uint32_t features[SLOTS + 1];
        uint16_t offsets[SLOTS + 1]; /* of a feature's values, in the order of their columns */
        unsigned used;
    };

    struct Shared {
        Cursor cursors[2 * GB_SVM_GROUP];
        double norms[2 * GB_SVM_GROUP];
        union {
            Index index;
            double dots[GB_SVM_GROUP][GB_SVM_GROUP + 1];
        };
    };

    static __device__ int own_row(int r) {
        return threadIdx.x / WARP * WARP_ROWS + r;
    }

    static __device__ unsigned home_of(uint32_t feature) {
        return feature * 0x9e3779b1u >> (32 - SLOT_BITS);
    }

    /* The first feature that one of the columns could not fit into the stretch. */
    static __device__ uint32_t find_limit(const gb_svm_rows &columns, const Cursor *cursors) {
        uint32_t limit = NO_FEATURE;
        for (int column = lane_index(); column < GB_SVM_GROUP; column += WARP)
            if (cursors[column].next + DEPTH < cursors[column].end)
                limit = min(limit, columns.columns[cursors[column].next + DEPTH]);
        return ~warp_max(~limit);
    }

    static __device__ unsigned claim(Index &index, uint32_t feature) {
        for (unsigned slot = home_of(feature);; slot = (slot + 1) % SLOTS) {
            uint32_t found = atomicCAS(&index.features[slot], NO_FEATURE, feature);
            if (found == NO_FEATURE || found == feature)
                return slot;
        }
    }

    /* How many of a feature's columns come before this one. */
    static __device__ unsigned columns_before(const uint32_t (&mask)[2], int column) {
        uint32_t below = (1u << column % WARP) - 1;
        return column < WARP ? __popc(mask[0] & below) : __popc(mask[0]) + __popc(mask[1] & below);
    }

    static __device__ void fill(Index &index, const gb_svm_rows &columns, Cursor *cursors,
                                uint32_t limit) {
        int first_column = threadIdx.x / DEPTH;
        uint32_t features[PASSES];
        double values[PASSES];
        unsigned slots[PASSES];
#pragma unroll
        for (int i = 0; i < PASSES; i++) {
            Cursor cursor = cursors[first_column + i * PASS_COLUMNS];
            size_t at = cursor.next + threadIdx.x % DEPTH;
            features[i] = at < cursor.end ? columns.columns[at] : NO_FEATURE;
            values[i] = at < cursor.end ? stored_value(columns, at) : 0;
        }
#pragma unroll
        for (int i = 0; i < PASSES; i++) {
            int column = first_column + i * PASS_COLUMNS;
            slots[i] = features[i] < limit ? claim(index, features[i]) : SLOTS;
            if (slots[i] < SLOTS)
                atomicOr(&index.masks[slots[i]][column / WARP], 1u << column % WARP);
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < PASSES; i++) {
            int column = first_column + i * PASS_COLUMNS;
            unsigned taken = __ballot_sync(ALL_LANES, slots[i] < SLOTS) >> lane_index();
            if (threadIdx.x % DEPTH == 0)
                cursors[column].next += __popc(taken & ((1u << DEPTH) - 1));
            if (slots[i] == SLOTS)
                continue;
            const uint32_t(&mask)[2] = index.masks[slots[i]];
            if (columns_before(mask, column) == 0)
                index.offsets[slots[i]] =
                    uint16_t(atomicAdd(&index.used, __popc(mask[0]) + __popc(mask[1])));
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < PASSES; i++)
            if (slots[i] < SLOTS)
                index.values[index.offsets[slots[i]] +
                             columns_before(index.masks[slots[i]],
                                            first_column + i * PASS_COLUMNS)] = values[i];
        __syncthreads();
    }

    /* Moves each slot from its feature's home to the feature, or to SLOTS. */
    static __device__ void look_up(const Index &index, const uint32_t (&features)[ABREAST],
                                   unsigned (&slots)[ABREAST]) {
        for (bool searching = true; searching;) {
            searching = false;
#pragma unroll
            for (int r = 0; r < ABREAST; r++) {
                uint32_t found = index.features[slots[r]];
                bool goes_on = found != NO_FEATURE && found != features[r];
                slots[r] = found == NO_FEATURE ? SLOTS : (slots[r] + goes_on) % SLOTS;
                searching |= goes_on;
            }
        }
    }

    /* Adds the first of the lanes' matches to all columns: lane i has columns i and i + 32. */
    static __device__ void add_match(const Index &index, unsigned lanes, unsigned own_slot,
                                     double own_value, double (&sums)[2]) {
        unsigned slot = __shfl_sync(ALL_LANES, lanes ? own_slot : SLOTS, __ffs(lanes) - 1);
        double factor = __shfl_sync(ALL_LANES, own_value, __ffs(lanes) - 1);
        uint32_t low = index.masks[slot][0], high = index.masks[slot][1];
        const double *values = index.values + index.offsets[slot];
        sums[0] += factor * (low >> lane_index() & 1 ? values[lanes_before(low)] : 0);
        sums[1] +=
            factor * (high >> lane_index() & 1 ? values[__popc(low) + lanes_before(high)] : 0);
    }

    /* The warp looks up 32 of each row's values at once. */
    static __device__ void add_rows(const Index &index, const gb_svm_rows &rows, Cursor *cursors,
                                    uint32_t limit, double (*sums)[2]) {
        for (bool more = true; more;) {
            uint32_t features[ABREAST];
            double values[ABREAST];
            unsigned slots[ABREAST], matches[ABREAST], any = 0;
#pragma unroll
            for (int r = 0; r < ABREAST; r++) {
                size_t at = cursors[r].next + lane_index();
                features[r] = at < cursors[r].end ? rows.columns[at] : NO_FEATURE;
                values[r] = at < cursors[r].end ? stored_value(rows, at) : 0;
            }
            __syncwarp();
            more = false;
#pragma unroll
            for (int r = 0; r < ABREAST; r++) {
                unsigned within = __ballot_sync(ALL_LANES, features[r] < limit);
                slots[r] = features[r] < limit ? home_of(features[r]) : SLOTS;
                more |= within == ALL_LANES;
                if (lane_index() == 0)
                    cursors[r].next += __popc(within);
            }
            look_up(index, features, slots);
            __syncwarp();
#pragma unroll
            for (int r = 0; r < ABREAST; r++)
                any |= matches[r] = __ballot_sync(ALL_LANES, slots[r] < SLOTS);
            while (any) {
                any = 0;
#pragma unroll
                for (int r = 0; r < ABREAST; r++) {
                    add_match(index, matches[r], slots[r], values[r], sums[r]);
                    any |= matches[r] &= matches[r] - 1;
                }
            }
        }
    }
};

/* For values so large that dot products cancel: each entry merges its two rows. Slow, but rare. */
struct SparseDifferences {
    using Real = double;

    static __device__ Quarter<double> compute(Group rows, Group columns, gb_svm_kernel kernel) {
        Quarter<double> distances;
        distances.for_each([&](double &entry, int row, int column) {
            entry =
                merge(rows.rows, cursor_of(rows, row), columns.rows, cursor_of(columns, column));
        });
        kernel_from_distances(kernel, distances);
        return distances;
    }

    static __device__ __noinline__ double merge(const gb_svm_rows &rows, Cursor a,
                                                const gb_svm_rows &columns, Cursor b) {
        double distance = 0;
        while (a.next < a.end || b.next < b.end) {
            uint64_t in_a = a.next < a.end ? rows.columns[a.next] : UINT64_MAX;
            uint64_t in_b = b.next < b.end ? columns.columns[b.next] : UINT64_MAX;
            double difference = in_a <= in_b ? stored_value(rows, a.next++) : 0;
            difference -= in_b <= in_a ? stored_value(columns, b.next++) : 0;
            distance += difference * difference;
        }
        return distance;
    }
};

#endif
