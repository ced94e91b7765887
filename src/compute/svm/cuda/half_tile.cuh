/* One warp computes a 64 x 64 tile of the kernel matrix on the tensor cores, in its registers.
 *
 * Rows are centred and scaled so that K(a, b) = 2^(a.b - |a|^2/2 - |b|^2/2). An entry then costs a
 * dot product and one exponential, and up to 128 features that is quicker than reading a stored
 * entry back from memory. This is the fast path, for the RBF kernel on dense rows.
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
#ifndef GB_SVM_CUDA_HALF_TILE_CUH
#define GB_SVM_CUDA_HALF_TILE_CUH

#include "compute/svm/cuda/device.cuh"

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
    __device__ uint4 *low(unsigned group) const {
        return start + group * (size_t(2 * strips) * SLAB + NORMS);
    }
    __device__ uint4 *high(unsigned group) const {
        return low(group) + size_t(strips) * SLAB;
    }
    /* Minus half the squared norms. */
    __device__ float *norms(unsigned group, bool split) const {
        return reinterpret_cast<float *>(high(group) + size_t(strips) * SLAB) +
               (split ? GB_SVM_GROUP : 0);
    }
};

/* One side of a tile. With split halves, the low ones lie just before `high`. */
struct Side {
    const uint4 *high;
    const float *norms;
};

/* Four row groups make a panel: the warps of a block take them against the same columns. */
constexpr int PANEL = 4;

/* One value for each of a lane's rows, or columns. */
struct RowValues {
    float at[LANE_ROWS];

    __device__ explicit RowValues(const float *group) {
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++)
            at[r] = group[8 * r + lane_index() / 4];
    }
};

struct ColumnValues {
    float at[LANE_COLUMNS];

    __device__ explicit ColumnValues(const float *group) {
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c += 2) {
            float2 pair = reinterpret_cast<const float2 *>(group)[2 * c + lane_index() % 4];
            at[c] = pair.x, at[c + 1] = pair.y;
        }
    }
};

__device__ inline int summed_row() {
    return lane_index() % 4 * 16 + lane_index() / 4;
}

/* From each lane's part of its rows' sums, the whole sums of summed_row() and summed_row() + 8. */
__device__ inline float2 join_rows(float (&sums)[LANE_ROWS]) {
    fold<8>(sums, 2);
    fold<4>(sums, 1);
    return {sums[0], sums[1]};
}

/* 16 rows by 8 columns by 16 features. A lane has two neighbouring entries in each of two rows. */
__device__ inline void add_block(float *upper, float *lower, uint4 a, unsigned b_low,
                                 unsigned b_high) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
        : "+f"(upper[0]), "+f"(upper[1]), "+f"(lower[0]), "+f"(lower[1])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
}

__device__ inline float power_of_two(float exponent) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

template <bool SPLIT> class Tile {
  public:
    /* The tensor cores truncate their sums, so the split tile adds its small terms first and the
     * norms last. The other starts from the norms, which saves an addition. */
    __device__ Tile(Side rows, Side columns, int strips) {
#pragma unroll
        for (int at = 0; at < LANE_ROWS * LANE_COLUMNS; at++)
            entries[at % LANE_ROWS][at / LANE_ROWS] =
                SPLIT ? 0.0f : -0.0f; /* -0 + x is x, for free */
        if (!SPLIT)
            add_norms(rows, columns);
        multiply(Walk(rows, columns, strips));
        if (SPLIT)
            add_norms(rows, columns);
#pragma unroll
        for (int at = 0; at < LANE_ROWS * LANE_COLUMNS; at++)
            entries[at % LANE_ROWS][at / LANE_ROWS] =
                power_of_two(entries[at % LANE_ROWS][at / LANE_ROWS]);
    }

    /* From a stored triangle. */
    __device__ explicit Tile(const float *stored) {
#pragma unroll
        for (int at = 0; at < LANE_ROWS * LANE_COLUMNS / 4; at++) {
            float4 four =
                __ldg(reinterpret_cast<const float4 *>(stored) + at * WARP + lane_index());
            float *own = &entries[at / 4][at % 4 * 4];
            own[0] = four.x, own[1] = four.y, own[2] = four.z, own[3] = four.w;
        }
    }

    __device__ void store(float *stored) const {
#pragma unroll
        for (int at = 0; at < LANE_ROWS * LANE_COLUMNS / 4; at++) {
            const float *own = &entries[at / 4][at % 4 * 4];
            reinterpret_cast<float4 *>(stored)[at * WARP + lane_index()] = {own[0], own[1], own[2],
                                                                            own[3]};
        }
    }

    /* The weighted sums of rows summed_row() and summed_row() + 8. */
    __device__ float2 sum_rows(const ColumnValues &weights) const {
        float sums[LANE_ROWS] = {};
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            float weight = weights.at[c];
#pragma unroll
            for (int r = 0; r < LANE_ROWS; r++)
                sums[r] = fmaf(entries[r][c], weight, sums[r]);
        }
        return join_rows(sums);
    }

    /* The weighted sums of columns 2 * lane and 2 * lane + 1. */
    __device__ float2 sum_columns(const RowValues &weights) const {
        float sums[LANE_COLUMNS] = {};
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++) {
            float weight = weights.at[r];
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

    float entries[LANE_ROWS][LANE_COLUMNS];

    /* The operands in turn. A split tile takes low.high, high.low and high.high. */
    struct Walk {
        const uint4 *a, *b;
        int strips, left;

        __device__ Walk(Side rows, Side columns, int strip_count)
            : a(rows.high + lane_index() - (SPLIT ? strip_count * Packed::SLAB : 0)),
              b(columns.high + lane_index()), strips(strip_count), left((SPLIT ? 3 : 1) * strips) {
        }

        __device__ void load(Operands &operands) {
#pragma unroll
            for (int i = 0; i < ROW_STRIPS; i++) {
                operands.rows[i] = __ldg(a + i * WARP);
                operands.columns[i] = __ldg(b + i * WARP);
            }
            left--;
            a += Packed::SLAB * (SPLIT && left == strips ? 1 - strips : 1);
            b += Packed::SLAB * (SPLIT && left == 2 * strips ? 1 - 2 * strips : 1);
        }
    };

    __device__ void add_products(const Operands &operands) {
#pragma unroll
        for (int j = 0; j < ROW_STRIPS; j++) {
            uint4 b = operands.columns[j];
#pragma unroll
            for (int i = 0; i < ROW_STRIPS; i++) {
                add_block(&entries[2 * i][4 * j], &entries[2 * i + 1][4 * j], operands.rows[i], b.x,
                          b.y);
                add_block(&entries[2 * i][4 * j + 2], &entries[2 * i + 1][4 * j + 2],
                          operands.rows[i], b.z, b.w);
            }
        }
    }

    /* Each step's operands are on their way while the step before is multiplied. */
    __device__ void multiply(Walk walk) {
        Operands even, odd;
        walk.load(even);
#pragma unroll 1
        while (walk.left >= 2) {
            walk.load(odd);
            add_products(even);
            walk.load(even);
            add_products(odd);
        }
        if (walk.left == 1)
            walk.load(odd);
        add_products(even);
        if ((SPLIT ? 3 : 1) * walk.strips % 2 == 0)
            add_products(odd);
    }

    __device__ void add_norms(Side rows, Side columns) {
        RowValues row_norms(rows.norms);
        ColumnValues column_norms(columns.norms);
#pragma unroll
        for (int at = 0; at < LANE_ROWS * LANE_COLUMNS; at++) {
            int r = at % LANE_ROWS, c = at / LANE_ROWS;
            entries[r][c] += row_norms.at[r] + column_norms.at[c];
        }
    }
};

#endif
