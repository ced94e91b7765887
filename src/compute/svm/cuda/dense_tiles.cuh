/* Tiles of dense rows, from features staged in shared memory sixteen at a time.
 *
 * Dot products of centred rows are half the arithmetic of differences, and cards with double tensor
 * cores do them twice as fast again. But |a|^2 + |b|^2 - 2 a.b cancels when rows lie far from their
 * centre, and the sum of (a - b)^2 never does. The host chooses by the error bound. */
#ifndef GB_SVM_CUDA_DENSE_TILES_CUH
#define GB_SVM_CUDA_DENSE_TILES_CUH

#include "compute/svm/cuda/tile.cuh"

constexpr int STAGE_WIDTH = 16;

/* The tile's rows, and then its columns. The pitch spreads an operand over the banks. */
template <typename Real, typename Sample, int PITCH> struct Stage {
    static constexpr int ROWS = 2 * GB_SVM_GROUP, PASS_ROWS = TILE_BLOCK / STAGE_WIDTH;
    static constexpr int PASSES = ROWS / PASS_ROWS;

    Real values[ROWS][PITCH];
    const Sample *starts[ROWS];
    double norms[ROWS];

    /* Calls add(width) with each stretch of features staged, while the next is on its way. */
    template <bool CENTRED, typename Add>
    __device__ void run(Group rows, Group columns, const double *centres, Add add) {
        const gb_svm_rows &own = threadIdx.x < GB_SVM_GROUP ? rows.rows : columns.rows;
        size_t row = (threadIdx.x < GB_SVM_GROUP ? rows : columns).row(threadIdx.x % GB_SVM_GROUP);
        const Sample *start = row_start<Sample>(own, row);
        double norm = CENTRED ? own.norms[source_row(own, row)] : 0;
        __syncthreads();
        starts[threadIdx.x] = start;
        norms[threadIdx.x] = norm;
        __syncthreads();

        const size_t features = rows.rows.features;
        const int first_row = threadIdx.x / STAGE_WIDTH, place = threadIdx.x % STAGE_WIDTH;
        Sample raw[PASSES];
        Real centre = 0;
        auto fetch = [&](size_t feature) {
            bool present = feature < features;
            centre = present && centres ? Real(__ldg(centres + feature)) : 0;
#pragma unroll
            for (int i = 0; i < PASSES; i++)
                raw[i] = present ? __ldg(starts[i * PASS_ROWS + first_row] + feature) : 0;
        };
        fetch(place);
        for (size_t done = 0; done < features; done += STAGE_WIDTH) {
            if (done > 0)
                __syncthreads();
#pragma unroll
            for (int i = 0; i < PASSES; i++)
                values[i * PASS_ROWS + first_row][place] = CENTRED ? raw[i] - centre : raw[i];
            __syncthreads();
            fetch(done + STAGE_WIDTH + place);
            add(int(min(features - done, size_t{STAGE_WIDTH})));
        }
    }
};

template <typename Number, typename Sample> struct DenseDifferences {
    using Real = Number;

    static __device__ Quarter<Real> compute(Group rows, Group columns, gb_svm_kernel kernel) {
        __shared__ Stage<Real, Sample, STAGE_WIDTH + 1> stage;
        Quarter<Real> distances;
        stage.template run<false>(rows, columns, nullptr, [&](int width) {
            /* Float adds each stage apart, so that thousands of features lose no accuracy. */
            constexpr bool APART = sizeof(Real) == sizeof(float);
            Quarter<Real> of_stage;
            Quarter<Real> &sums = APART ? of_stage : distances;
#pragma unroll 2
            for (int k = 0; k < width; k++)
                sums.for_each([&](Real &sum, int row, int column) {
                    Real difference = stage.values[row][k] - stage.values[GB_SVM_GROUP + column][k];
                    sum += difference * difference;
                });
#pragma unroll
            for (int i = 0; APART && i < sums.ROWS * sums.COLUMNS; i++)
                distances.at[i / sums.COLUMNS][i % sums.COLUMNS] +=
                    of_stage.at[i / sums.COLUMNS][i % sums.COLUMNS];
        });
        kernel_from_distances(kernel, distances);
        return distances;
    }
};

template <typename Sample> struct DenseDots {
    using Real = double;
    static constexpr int PITCH = STAGE_WIDTH + 4;

    static __device__ Quarter<double> compute(Group rows, Group columns, gb_svm_kernel kernel) {
        __shared__ Stage<double, Sample, PITCH> stage;
        Quarter<double> dots;
        const double *centre = gb_svm_kernel_is_radial(kernel) ? rows.rows.centre : nullptr;
        stage.template run<true>(rows, columns, centre, [&](int width) {
#pragma unroll
            for (int k = 0; k < STAGE_WIDTH; k += 4)
                if (k < width)
                    add_four(dots, stage.values, stage.values + GB_SVM_GROUP, k);
        });
        kernel_from_dots(kernel, stage.norms, dots);
        return dots;
    }

    /* Four features. Lane 4g + t supplies feature t of rows 8r + g and of columns 8c + g. */
    static __device__ void add_four(Quarter<double> &dots, const double (*rows)[PITCH],
                                    const double (*columns)[PITCH], int first) {
#if __CUDA_ARCH__ >= 800
        int g = lane_index() / 4, t = lane_index() % 4;
        double a[4], b[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            a[i] = rows[dots.row(i)][first + t];
            b[i] = columns[dots.left() + 8 * i + g][first + t];
        }
#pragma unroll
        for (int at = 0; at < 8; at++) {
            int r = at / 4 * 2, c = at % 4;
            double *upper = &dots.at[r][2 * c], *lower = &dots.at[r + 1][2 * c];
#if __CUDA_ARCH__ >= 900
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
#else
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};\n"
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
#endif
                : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                : "d"(a[r]), "d"(a[r + 1]), "d"(b[c]));
        }
#else
#pragma unroll 1
        for (int k = first; k < first + 4; k++)
            dots.for_each([&](double &dot, int row, int column) {
                dot += rows[row][k] * columns[column][k];
            });
#endif
    }
};

#endif
