/* One warp computes a 64 x 64 tile of the kernel matrix on the tensor cores, in its registers.
 *
 * Rows are centred and scaled so that K(a, b) = 2^(a.b - |a|^2/2 - |b|^2/2). An entry then costs a
 * dot product and one exponential, and up to about 200 features that is quicker than reading a
 * stored entry back from memory. So no kernel matrix is kept, and nothing needs a cache.
 *
 * Each feature is held as a high and a low half. High halves alone give the exact kernel of
 * slightly displaced rows, which is still positive semidefinite. Adding low.high and high.low
 * gives about float's accuracy for three times the work.
 *
 * A packed group of 64 rows is laid out as the instruction wants its registers, so an operand is
 * one coalesced load and the warps share data through L1, without barriers:
 *     uint4 halves[low, high][feature strip][row strip][lane];  float norms[high, both][64];
 * Lane 4g + t holds rows g and g + 8 of a strip. Of the result it holds rows 8r + g and columns
 * 8c + 2t and 8c + 2t + 1, for r and c from 0 to 7. */
#ifndef GB_SVM_CUDA_TILE_CUH
#define GB_SVM_CUDA_TILE_CUH

#include "compute/svm/cuda/kernels.h"
#include "compute/svm/cuda/warp.cuh"

constexpr int ROW_STRIPS = GB_SVM_GROUP / GB_SVM_STRIP;
constexpr int LANE_ROWS = 8, LANE_COLUMNS = 16;

struct Packed {
    static constexpr int SLAB = ROW_STRIPS * WARP; /* 64 rows of 16 halves, in uint4 */
    static constexpr int NORMS = 2 * GB_SVM_GROUP * sizeof(float) / sizeof(uint4);

    uint4 *start;
    int strips; /* of features */

    explicit Packed(const gb_svm_rows &rows)
        : start(static_cast<uint4 *>(rows.packed)),
          strips(int(gb_divide_up(rows.features, GB_SVM_STRIP))) {
    }
    __device__ uint4 *halves(unsigned group) const {
        return start + group * (size_t(2 * strips) * SLAB + NORMS);
    }
    /* Minus half the squared norms. */
    __device__ float *norms(unsigned group, bool split) const {
        return reinterpret_cast<float *>(halves(group) + size_t(2 * strips) * SLAB) +
               (split ? GB_SVM_GROUP : 0);
    }
};

/* Four row groups make a panel: the warps of a block take them against the same columns. */
constexpr int PANEL = 4;

/* 64 values, two to a lane, that are loaded early and handed round when they are needed. */
struct RowValues {
    float low, high;

    __device__ explicit RowValues(const float *values)
        : low(values[lane_index()]), high(values[lane_index() + WARP]) {
    }
    __device__ float operator[](int r) const {
        return __shfl_sync(ALL_LANES, r < LANE_ROWS / 2 ? low : high,
                           8 * r % WARP + lane_index() / 4);
    }
};

struct ColumnValues {
    float2 pair; /* columns 2 * lane and 2 * lane + 1 */

    __device__ explicit ColumnValues(float2 values) : pair(values) {
    }
    __device__ explicit ColumnValues(const float *values)
        : pair(reinterpret_cast<const float2 *>(values)[lane_index()]) {
    }
    __device__ float operator[](int c) const {
        return __shfl_sync(ALL_LANES, c % 2 ? pair.y : pair.x, c / 2 * 4 + lane_index() % 4);
    }
};

class Tile {
  public:
    __device__ Tile(const Packed &rows, unsigned row_group, const Packed &columns,
                    unsigned column_group, bool split) {
        RowValues row_norms(rows.norms(row_group, split));
        ColumnValues column_norms(columns.norms(column_group, split));
        multiply(rows.halves(row_group) + lane_index(), columns.halves(column_group) + lane_index(),
                 rows.strips, split);
        exponentiate(row_norms, column_norms);
    }

    /* The weighted sums of rows summed_row() and summed_row() + 8. */
    __device__ float2 sum_rows(const ColumnValues &weights) const {
        float sums[LANE_ROWS] = {};
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            float weight = weights[c];
#pragma unroll
            for (int r = 0; r < LANE_ROWS; r++)
                sums[r] = fmaf(entries[r][c], weight, sums[r]);
        }
        fold<8>(sums, 2);
        fold<4>(sums, 1);
        return {sums[0], sums[1]};
    }

    static __device__ int summed_row() {
        return lane_index() % 4 * 16 + lane_index() / 4;
    }

    /* The weighted sums of columns 2 * lane and 2 * lane + 1. */
    __device__ float2 sum_columns(const RowValues &weights) const {
        float sums[LANE_COLUMNS] = {};
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++) {
            float weight = weights[r];
#pragma unroll
            for (int c = 0; c < LANE_COLUMNS; c++)
                sums[c] = fmaf(entries[r][c], weight, sums[c]);
        }
        fold<16>(sums, 16);
        fold<8>(sums, 8);
        fold<4>(sums, 4);
        return {sums[0], sums[1]};
    }

  private:
    struct Operands {
        uint4 rows[ROW_STRIPS], columns[ROW_STRIPS];
    };

    float entries[LANE_ROWS][LANE_COLUMNS] = {};

    /* Steps run through low.high, high.low and high.high: small terms first, because the tensor
     * cores truncate their sums. */
    static __device__ void load(Operands &operands, const uint4 *rows, const uint4 *columns,
                                int strips, int step) {
        rows += size_t(step < 2 * strips ? step : step - strips) * Packed::SLAB;
        columns += size_t(step < strips ? step + strips : step - strips) * Packed::SLAB;
#pragma unroll
        for (int i = 0; i < ROW_STRIPS; i++) {
            operands.rows[i] = __ldg(rows + i * WARP);
            operands.columns[i] = __ldg(columns + i * WARP);
        }
    }

    /* 16 rows by 8 columns by 16 features. */
    __device__ void add_block(int r, int c, uint4 a, unsigned b_low, unsigned b_high) {
        float &d0 = entries[r][c], &d1 = entries[r][c + 1];
        float &d2 = entries[r + 1][c], &d3 = entries[r + 1][c + 1];
#if __CUDA_ARCH__ >= 800
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#else
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n"
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
            : "+f"(d0), "+f"(d1), "+f"(d2), "+f"(d3)
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
    }

    __device__ void add_products(const Operands &operands) {
#pragma unroll
        for (int j = 0; j < ROW_STRIPS; j++) {
            uint4 b = operands.columns[j];
#pragma unroll
            for (int i = 0; i < ROW_STRIPS; i++) {
                add_block(2 * i, 4 * j, operands.rows[i], b.x, b.z);
                add_block(2 * i, 4 * j + 2, operands.rows[i], b.y, b.w);
            }
        }
    }

    /* Each step's operands are on their way while the step before is multiplied. */
    __device__ void multiply(const uint4 *rows, const uint4 *columns, int strips, bool split) {
        Operands even, odd;
        int step = split ? 0 : 2 * strips, last = 3 * strips - 1;
        load(even, rows, columns, strips, step);
#pragma unroll 1
        for (; step < last; step += 2) {
            load(odd, rows, columns, strips, step + 1);
            add_products(even);
            load(even, rows, columns, strips, min(step + 2, last));
            add_products(odd);
        }
        if (step == last)
            add_products(even);
    }

    __device__ void exponentiate(const RowValues &row_norms, const ColumnValues &column_norms) {
        float own_norms[LANE_ROWS];
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++)
            own_norms[r] = row_norms[r];
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            float column_norm = column_norms[c];
#pragma unroll
            for (int r = 0; r < LANE_ROWS; r++)
                asm("ex2.approx.ftz.f32 %0, %1;"
                    : "=f"(entries[r][c])
                    : "f"(entries[r][c] + own_norms[r] + column_norm));
        }
    }
};

#endif
