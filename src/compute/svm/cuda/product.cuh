/* q = K d for the descent, by the whole grid, from kernel values that are computed on the spot.
 *
 * K is symmetric, so each value above the diagonal serves twice. A warp keeps one group of 64 rows
 * and runs along the columns; it adds the columns' sums to q as it goes, and its rows' at the end.
 * q is 64-bit fixed point, because integers give the same total in any order of arrival. */
#ifndef GB_SVM_CUDA_PRODUCT_CUH
#define GB_SVM_CUDA_PRODUCT_CUH

#include "compute/svm/cuda/tile.cuh"

class Product {
  public:
    static constexpr int WARPS = 2 * PANEL, MOST_HELD_STRIPS = 8;

    float *moves;
    long long *totals;

    /* Work is counted in slots, a row group against one unit of columns: panel by panel, and
     * within a panel column by column from its diagonal on. */
    Product(const gb_svm_rows &rows, const gb_svm_descent_room &room)
        : moves(room.move), totals(room.product), packed(rows),
          groups(unsigned(gb_divide_up(rows.count, GB_SVM_GROUP))),
          group_units(held_strips() > 0 ? ROW_STRIPS : 1) {
        for (unsigned first = 0; first < groups; first += PANEL)
            slots += panel_slots(first);
    }

    __host__ __device__ unsigned padded_rows() const {
        return groups * GB_SVM_GROUP;
    }

    /* The strips of features that a warp keeps in registers: all or none. add() needs this. */
    int held_strips() const {
        return packed.strips <= MOST_HELD_STRIPS ? packed.strips : 0;
    }

    unsigned useful_blocks() const {
        return slots / PANEL;
    }

    /* Adds scale * K * moves to the totals. Each block takes an equal stretch of the slots. */
    template <int HELD> __device__ void add(float scale) const {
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
                    if constexpr (HELD > 0)
                        run_by_strips<HELD>(run);
                    else
                        run_by_tiles(run);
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
    unsigned groups, group_units, slots = 0;

    __host__ __device__ unsigned panel_slots(unsigned first_group) const {
        return (groups - first_group) * group_units * PANEL;
    }

    /* A predicate rather than a branch, which would cut the caller's loop in two. */
    __device__ void add_total(unsigned row, float scaled, bool wanted = true) const {
        asm volatile(
            "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p red.global.add.u64 [%0], %1; }" ::"l"(totals +
                                                                                            row),
            "l"(__float2ll_rn(scaled)), "r"(int{wanted}));
    }

    __device__ void add_row_totals(const Run &run, float2 sums) const {
        add_total(run.group * GB_SVM_GROUP + summed_row(), sums.x * run.scale);
        add_total(run.group * GB_SVM_GROUP + summed_row() + 8, sums.y * run.scale);
    }

    /* Any number of features: a unit is a group, and both operands stream through L1. */
    __device__ void run_by_tiles(const Run &run) const {
        Side rows = {packed.low(run.group), packed.norms(run.group, false)};
        float2 row_sums = {0, 0};
        for (unsigned group = run.unit; group <= run.last; group += STRIDE) {
            unsigned column = group * GB_SVM_GROUP;
            Tile<false> tile(rows, {packed.high(group), packed.norms(group, false)}, packed.strips);
            float2 sums = tile.sum_rows(ColumnValues(moves + column));
            row_sums.x += sums.x, row_sums.y += sums.y;
            sums = tile.sum_columns(RowValues(moves + run.group * GB_SVM_GROUP));
            float mirrored = group == run.group ? 0 : run.scale;
            add_total(column + 2 * lane_index(), sums.x * mirrored);
            add_total(column + 2 * lane_index() + 1, sums.y * mirrored);
        }
        add_row_totals(run, row_sums);
    }

    /* Sixteen columns. A lane has columns 2t and 2t + 1 of each eight. */
    template <int STRIPS> struct Strip {
        uint4 halves[STRIPS];
        float2 norms[2], moves[2];

        __device__ void load_halves(const Packed &packed, unsigned unit) {
            const uint4 *from =
                packed.high(unit / ROW_STRIPS) + unit % ROW_STRIPS * WARP + lane_index();
#pragma unroll
            for (int k = 0; k < STRIPS; k++)
                halves[k] = __ldg(from + k * Packed::SLAB);
        }

        static __device__ void load_pairs(float2 (&pairs)[2], const float *values) {
            pairs[0] = reinterpret_cast<const float2 *>(values)[lane_index() % 4];
            pairs[1] = reinterpret_cast<const float2 *>(values)[lane_index() % 4 + 4];
        }
    };

    static __device__ const float *norms_of(const Packed &packed, unsigned unit) {
        return packed.norms(unit / ROW_STRIPS, false) + unit % ROW_STRIPS * GB_SVM_STRIP;
    }

    __device__ void add_column_totals(unsigned unit, float (&sums)[4], float scale) const {
        fold<4>(sums, 16);
        fold<2>(sums, 8);
        float sum = sums[0] + __shfl_xor_sync(ALL_LANES, sums[0], 4);
        int lane = lane_index(), column = lane / 16 * 8 + lane % 4 * 2 + lane / 8 % 2;
        add_total(unit * GB_SVM_STRIP + column, sum * scale, lane / 4 % 2 == 0);
    }

    /* Up to 128 features: the rows stay in registers, and a unit is a strip. The loop is one
     * straight stretch of code, so the exponentials of eight columns fill the waits between the
     * products of the next eight, and the strip before is summed meanwhile. */
    template <int STRIPS> __device__ void run_by_strips(const Run &run) const {
        Packed known = packed;
        known.strips = STRIPS;
        uint4 rows[STRIPS][ROW_STRIPS];
        const uint4 *own = known.low(run.group) + lane_index();
#pragma unroll
        for (int at = 0; at < STRIPS * ROW_STRIPS; at++)
            rows[at / ROW_STRIPS][at % ROW_STRIPS] = __ldg(own + at * WARP);
        RowValues row_norms(known.norms(run.group, false));
        RowValues row_moves(moves + run.group * GB_SVM_GROUP);
        Strip<STRIPS> strip;
        strip.load_halves(known, run.unit);
        strip.load_pairs(strip.norms, norms_of(known, run.unit));

        float row_sums[LANE_ROWS] = {}, column_sums[4] = {};
        unsigned previous = run.unit;
#pragma unroll 1
        for (unsigned unit = run.unit; unit <= run.last; previous = unit, unit += STRIDE) {
            strip.load_pairs(strip.moves, moves + unit * GB_SVM_STRIP);
            float entries[2][LANE_ROWS][2];
#pragma unroll
            for (int side = 0; side < 2; side++) {
                float(&part)[LANE_ROWS][2] = entries[side];
#pragma unroll
                for (int r = 0; r < LANE_ROWS; r++) {
                    part[r][0] = row_norms.at[r] + strip.norms[side].x;
                    part[r][1] = row_norms.at[r] + strip.norms[side].y;
                }
#pragma unroll
                for (int at = 0; at < STRIPS * ROW_STRIPS; at++) {
                    int k = at / ROW_STRIPS, i = at % ROW_STRIPS;
                    uint4 b = strip.halves[k];
                    add_block(part[2 * i], part[2 * i + 1], rows[k][i], side ? b.z : b.x,
                              side ? b.w : b.y);
                }
            }
            unsigned next = min(unit + STRIDE, run.last);
            strip.load_halves(known, next);
            strip.load_pairs(strip.norms, norms_of(known, next));
            add_column_totals(previous, column_sums,
                              previous / ROW_STRIPS == run.group ? 0 : run.scale);
#pragma unroll
            for (int c = 0; c < 4; c++) {
                float move = c % 2 ? strip.moves[c / 2].y : strip.moves[c / 2].x;
                column_sums[c] = 0;
#pragma unroll
                for (int r = 0; r < LANE_ROWS; r++) {
                    float value = power_of_two(entries[c / 2][r][c % 2]);
                    row_sums[r] = fmaf(value, move, row_sums[r]);
                    column_sums[c] = fmaf(value, row_moves.at[r], column_sums[c]);
                }
            }
        }
        add_column_totals(previous, column_sums,
                          previous / ROW_STRIPS == run.group ? 0 : run.scale);
        add_row_totals(run, join_rows(row_sums));
    }
};

#endif
