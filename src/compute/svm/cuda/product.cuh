/* q = K d for the descent, by the whole grid, from kernel values that are computed on the spot or
 * read from a stored triangle.
 *
 * K is symmetric, so each value above the diagonal serves twice. A warp keeps one group of 64 rows
 * and runs along the columns; it adds the columns' sums to q as it goes, and its rows' at the end.
 * q is 64-bit fixed point, because integers give the same total in any order of arrival. */
#ifndef GB_SVM_CUDA_PRODUCT_CUH
#define GB_SVM_CUDA_PRODUCT_CUH

#include "compute/svm/cuda/half_tile.cuh"

/* Sixteen columns. A lane has the norms and moves of columns 2t, 2t + 1, 2t + 8 and 2t + 9. */
template <int STRIPS> struct Strip {
    uint4 halves[STRIPS];
    float4 norms, moves;

    __device__ Strip(const Packed &packed, const float *all_moves, unsigned strip) {
        unsigned group = strip / ROW_STRIPS, within = strip % ROW_STRIPS;
        norms = own_four(packed.norms(group, false) + within * GB_SVM_STRIP);
        moves = own_four(all_moves + strip * GB_SVM_STRIP);
        const uint4 *from = packed.high(group) + (within * WARP + lane_index());
#pragma unroll
        for (int k = 0; k < STRIPS; k++)
            halves[k] = __ldg(from + k * Packed::SLAB);
    }

    static __device__ float4 own_four(const float *values) {
        const float2 *pairs = reinterpret_cast<const float2 *>(values) + lane_index() % 4;
        float2 left = pairs[0], right = pairs[4];
        return {left.x, left.y, right.x, right.y};
    }
};

template <int STRIPS> struct HeldRows {
    uint4 halves[STRIPS][ROW_STRIPS];
    RowValues norms, moves;
    float sums[LANE_ROWS] = {};

    __device__ HeldRows(const Packed &packed, const float *all_moves, unsigned group)
        : norms(packed.norms(group, false)), moves(all_moves + group * GB_SVM_GROUP) {
        const uint4 *from = packed.low(group) + lane_index();
#pragma unroll
        for (int at = 0; at < STRIPS * ROW_STRIPS; at++)
            halves[at / ROW_STRIPS][at % ROW_STRIPS] = __ldg(from + at * WARP);
    }

    __device__ void multiply(const Strip<STRIPS> &strip, float (&exponents)[LANE_ROWS][4]) const {
        const float column_norms[] = {strip.norms.x, strip.norms.y, strip.norms.z, strip.norms.w};
#pragma unroll
        for (int at = 0; at < 4 * LANE_ROWS; at++)
            exponents[at / 4][at % 4] = norms.at[at / 4] + column_norms[at % 4];
#pragma unroll
        for (int at = 0; at < STRIPS * ROW_STRIPS; at++) {
            int k = at / ROW_STRIPS, i = at % ROW_STRIPS;
            uint4 b = strip.halves[k];
            add_block(exponents[2 * i], exponents[2 * i + 1], halves[k][i], b.x, b.y);
            add_block(exponents[2 * i] + 2, exponents[2 * i + 1] + 2, halves[k][i], b.z, b.w);
        }
    }

    __device__ void sum(const float (&exponents)[LANE_ROWS][4], float4 column_moves,
                        float (&column_sums)[4]) {
        const float weights[] = {column_moves.x, column_moves.y, column_moves.z, column_moves.w};
#pragma unroll
        for (int at = 0; at < 4 * LANE_ROWS; at++) {
            int r = at / 4, c = at % 4;
            float value = power_of_two(exponents[r][c]);
            sums[r] = fmaf(value, weights[c], sums[r]);
            column_sums[c] = fmaf(value, moves.at[r], r > 0 ? column_sums[c] : 0);
        }
    }
};

class Product {
  public:
    static constexpr int WARPS = 2 * PANEL, MOST_HELD_STRIPS = GB_SVM_HELD_FEATURES / GB_SVM_STRIP;
    /* Besides these two, a source is the number of strips that a warp keeps in registers. */
    static constexpr int STORED = -1, STREAMED = 0;

    float *moves;
    long long *totals;

    /* Work is counted in slots, a row group against one unit of columns: panel by panel, and
     * within a panel column by column from its diagonal on. */
    explicit Product(const gb_svm_descent &job)
        : moves(job.room.move), totals(job.room.product), packed(job.rows), triangle(job.triangle),
          groups(unsigned(gb_svm_groups(job.rows.count))),
          group_units(source() > STREAMED ? ROW_STRIPS : 1) {
        for (unsigned first = 0; first < groups; first += PANEL)
            slots += panel_slots(first);
    }

    __host__ __device__ unsigned padded_rows() const {
        return groups * GB_SVM_GROUP;
    }

    int source() const {
        return triangle ? STORED : packed.strips <= MOST_HELD_STRIPS ? packed.strips : STREAMED;
    }

    unsigned useful_blocks() const {
        return slots / PANEL;
    }

    /* Adds scale * K * moves to the totals. Each block takes an equal stretch of the slots. */
    template <int SOURCE> __device__ void add(float scale) const {
        unsigned slot = 1ull * slots * blockIdx.x / gridDim.x + warp_index();
        unsigned end = 1ull * slots * (blockIdx.x + 1) / gridDim.x;
        for (unsigned first_slot = 0, first_group = 0; slot < end; first_group += PANEL) {
            unsigned next_panel = first_slot + panel_slots(first_group);
            unsigned stop = min(end, next_panel);
            if (slot < stop) {
                unsigned turns = (stop - slot + WARPS - 1) / WARPS;
                Run run = {first_group + slot % PANEL,
                           first_group * group_units + (slot - first_slot) / PANEL, 0, scale};
                run.last = run.unit + (turns - 1) * STRIDE;
                while (run.unit < run.group * group_units) /* below the diagonal */
                    run.unit += STRIDE;
                if (run.unit <= run.last) {
                    if constexpr (SOURCE > STREAMED)
                        run_by_strips<SOURCE>(run);
                    else
                        run_by_tiles<SOURCE>(run);
                }
                slot += turns * WARPS;
            }
            first_slot = next_panel;
        }
    }

  private:
    static constexpr int STRIDE = WARPS / PANEL;

    struct Run {
        unsigned group, unit, last;
        float scale;
    };

    Packed packed;
    const float *triangle;
    unsigned groups, group_units, slots = 0;

    __host__ __device__ unsigned panel_slots(unsigned first_group) const {
        return (groups - first_group) * group_units * PANEL;
    }

    __device__ void add_total(unsigned row, float scaled) const {
        atomicAdd(reinterpret_cast<unsigned long long *>(totals + row), __float2ll_rn(scaled));
    }

    __device__ void add_row_totals(const Run &run, float2 sums) const {
        add_total(run.group * GB_SVM_GROUP + summed_row(), sums.x * run.scale);
        add_total(run.group * GB_SVM_GROUP + summed_row() + 8, sums.y * run.scale);
    }

    /* Without a triangle, both operands stream through L1. */
    template <int SOURCE> __device__ Tile<false> tile_at(unsigned row, unsigned column) const {
        if constexpr (SOURCE == STORED)
            return Tile<false>(triangle + tile_in_triangle(row, column));
        else
            return Tile<false>({packed.low(row), packed.norms(row, false)},
                               {packed.high(column), packed.norms(column, false)}, packed.strips);
    }

    /* Any number of features: a unit is a group. */
    template <int SOURCE> __device__ void run_by_tiles(const Run &run) const {
        float2 row_sums = {0, 0};
        for (unsigned group = run.unit; group <= run.last; group += STRIDE) {
            unsigned column = group * GB_SVM_GROUP;
            Tile<false> tile = tile_at<SOURCE>(run.group, group);
            float2 sums = tile.sum_rows(ColumnValues(moves + column));
            row_sums.x += sums.x, row_sums.y += sums.y;
            sums = tile.sum_columns(RowValues(moves + run.group * GB_SVM_GROUP));
            float mirrored = group == run.group ? 0 : run.scale;
            add_total(column + 2 * lane_index(), sums.x * mirrored);
            add_total(column + 2 * lane_index() + 1, sums.y * mirrored);
        }
        add_row_totals(run, row_sums);
    }

    static __device__ float join_columns(float (&sums)[4]) {
        fold<4>(sums, 16);
        fold<2>(sums, 8);
        return sums[0] + __shfl_xor_sync(ALL_LANES, sums[0], 4);
    }

    __device__ void add_column_totals(const Run &run, unsigned unit, float joined) const {
        int lane = lane_index(), column = lane / 16 * 8 + lane % 4 * 2 + lane / 8 % 2;
        if (lane / 4 % 2 == 0 && unit / ROW_STRIPS != run.group)
            add_total(unit * GB_SVM_STRIP + column, joined * run.scale);
    }

    /* Up to 128 features: the rows stay in registers, and a unit is a strip. The next strip is
     * loaded during the exponentials, and the one before is joined during the products. */
    template <int STRIPS> __device__ void run_by_strips(const Run &run) const {
        Packed known = packed;
        known.strips = STRIPS;
        HeldRows<STRIPS> rows(known, moves, run.group);
        Strip<STRIPS> strip(known, moves, run.unit);
        float column_sums[4] = {};
        unsigned previous = run.unit;
#pragma unroll 1
        for (unsigned unit = run.unit; unit <= run.last; previous = unit, unit += STRIDE) {
            float joined = join_columns(column_sums), exponents[LANE_ROWS][4];
            rows.multiply(strip, exponents);
            float4 column_moves = strip.moves;
            strip = Strip<STRIPS>(known, moves, min(unit + STRIDE, run.last));
            rows.sum(exponents, column_moves, column_sums);
            add_column_totals(run, previous, joined);
        }
        add_column_totals(run, previous, join_columns(column_sums));
        add_row_totals(run, join_rows(rows.sums));
    }
};

#endif
