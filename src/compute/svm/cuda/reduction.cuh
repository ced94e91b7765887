/* Sums and maxima over the first few blocks of a cooperative grid, its members, in about a
 * microsecond.
 *
 * Warp w of each member reduces quantity w within its block and posts the result, stamped with the
 * number of the exchange; then its lanes wait for one member's post each. The stamp travels in the
 * same word as the data, so no fence is needed, and every member adds in the same order. */
#ifndef GB_SVM_CUDA_REDUCTION_CUH
#define GB_SVM_CUDA_REDUCTION_CUH

#include "compute/svm/cuda/device.cuh"

class GridReduction {
  public:
    static constexpr int QUANTITIES = 7, BLOCK = 8 * WARP, MOST_MEMBERS = WARP, VECTOR = BLOCK / 2;

    /* A grid-wide barrier must come between this and the first exchange. */
    __device__ GridReduction(void *memory, int size, bool with_vectors)
        : mailbox(static_cast<Post *>(memory)), members(size) {
        int used = POSTS + (with_vectors ? VECTOR_POSTS / 2 : 0);
        for (int i = blockIdx.x * BLOCK + threadIdx.x; i < used; i += gridDim.x * BLOCK)
            mailbox[i] = {0, 0};
    }

    __device__ bool is_member() const {
        return int(blockIdx.x) < members;
    }

    /* Replaces the first SUMS values by their sums over all members' threads, and the rest by
     * their maxima. */
    template <int SUMS, int COUNT> __device__ void reduce(double (&values)[COUNT]) {
        static_assert(COUNT <= QUANTITIES, "one warp for each quantity");
        double(*shares)[BLOCK] = shared().shares;
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            shares[i][threadIdx.x] = values[i];
        stamp++;
        int own = warp_index();
        __syncthreads();
        if (own < COUNT) {
            double value = own < SUMS ? gather<true>(own) : gather<false>(own);
            if (lane_index() == 0)
                shared().results[own] = value;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            values[i] = shared().results[i];
    }

    /* Each warp brings a vector, four elements in each lane. Thread i gets element i % VECTOR of
     * the sum over all members' warps. */
    __device__ float sum_vectors(float4 four) {
        int element = threadIdx.x % VECTOR, half = threadIdx.x / VECTOR;
        float(*vectors)[VECTOR] = shared().vectors;
        reinterpret_cast<float4 *>(vectors[threadIdx.x / WARP])[lane_index()] = four;
        stamp++;
        volatile unsigned long long *posts =
            reinterpret_cast<unsigned long long *>(mailbox + POSTS) +
            stamp % 2 * MOST_MEMBERS * VECTOR + element;
        __syncthreads();
        float sum = 0;
        if (half == 0) {
#pragma unroll
            for (int warp = 0; warp < BLOCK / WARP; warp++)
                sum += vectors[warp][element];
            posts[blockIdx.x * VECTOR] = 1ull * stamp << 32 | __float_as_uint(sum);
        }
        bool late;
        do {
            unsigned long long words[MOST_MEMBERS / 2];
#pragma unroll
            for (int i = 0; i < MOST_MEMBERS / 2; i++)
                words[i] =
                    2 * i + half < members ? posts[(2 * i + half) * VECTOR] : 1ull * stamp << 32;
            sum = 0, late = false;
#pragma unroll
            for (unsigned long long word : words) {
                sum += __uint_as_float(unsigned(word));
                late |= word >> 32 != stamp;
            }
        } while (__any_sync(ALL_LANES, late));
        shared().halves[half][element] = sum;
        __syncthreads();
        return shared().halves[0][element] + shared().halves[1][element];
    }

  private:
    /* Half of a double and the stamp, twice: only 8 bytes are sure to arrive together. */
    using Post = ulonglong2;
    /* A member can be one exchange ahead of another, so two sets of posts take turns. */
    static constexpr int POSTS = 2 * QUANTITIES * MOST_MEMBERS;
    static constexpr int VECTOR_POSTS = 2 * MOST_MEMBERS * VECTOR; /* a float and the stamp */
    static_assert((POSTS + VECTOR_POSTS / 2) * sizeof(Post) <= GB_SVM_MAILBOX_BYTES,
                  "the host reserves this much");

    struct Shared {
        union alignas(float4) {
            double shares[QUANTITIES][BLOCK];
            float vectors[BLOCK / WARP][VECTOR];
        };
        double results[QUANTITIES];
        float halves[2][VECTOR];
    };

    Post *mailbox;
    int members;
    unsigned stamp = 0;

    static __device__ Shared &shared() {
        __shared__ Shared memory;
        return memory;
    }

    template <bool SUM> __device__ double gather(int quantity) const {
        const double *shares = shared().shares[quantity] + lane_index();
        double even = shares[0], odd = shares[WARP];
#pragma unroll
        for (int i = 2 * WARP; i < BLOCK; i += 2 * WARP) {
            even = sum_or_max(SUM, even, shares[i]);
            odd = sum_or_max(SUM, odd, shares[i + WARP]);
        }
        double own = reduce_warp(SUM, sum_or_max(SUM, even, odd));
        return members == 1 ? own : reduce_warp(SUM, exchange(quantity, own, SUM ? 0 : -INFINITY));
    }

    /* Gives lane i the value of member i, or `neutral` if there is none. */
    __device__ double exchange(int quantity, double value, double neutral) const {
        Post *posts = mailbox + (stamp % 2 * QUANTITIES + quantity) * MOST_MEMBERS;
        unsigned long long mark = 1ull * stamp << 32, low, high;
        if (lane_index() == 0)
            asm volatile("st.volatile.global.v2.u64 [%0], {%1,%2};" ::"l"(posts + blockIdx.x),
                         "l"(mark | unsigned(__double2loint(value))),
                         "l"(mark | unsigned(__double2hiint(value))));
        const Post *awaited = posts + min(lane_index(), members - 1);
        do {
            asm volatile("ld.volatile.global.v2.u64 {%0,%1}, [%2];"
                         : "=l"(low), "=l"(high)
                         : "l"(awaited));
        } while (__any_sync(ALL_LANES, low >> 32 != stamp || high >> 32 != stamp));
        return lane_index() < members ? __hiloint2double(int(high), int(low)) : neutral;
    }
};

#endif
