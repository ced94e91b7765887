/* Sums and maxima over the first few blocks of a cooperative grid, in about a microsecond.
 *
 * Warp w of each member reduces quantity w within its block and posts the result, stamped with the
 * number of the exchange; then its lanes wait for one member's post each. The stamp travels in the
 * same word as the data, so no fence is needed, and every member adds in the same order. */
#ifndef GB_SVM_CUDA_COMMITTEE_CUH
#define GB_SVM_CUDA_COMMITTEE_CUH

#include "compute/svm/cuda/device.cuh"

class Committee {
  public:
    static constexpr int QUANTITIES = 7, BLOCK = 8 * WARP, MOST_MEMBERS = WARP;

    /* A grid-wide barrier must come between this and the first exchange. */
    __device__ Committee(void *memory, int size)
        : mailbox(static_cast<Post *>(memory)), members(size) {
        for (int i = threadIdx.x; blockIdx.x == 0 && i < POSTS; i += BLOCK)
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

  private:
    /* Half of a double and the stamp, twice: only 8 bytes are sure to arrive together. */
    using Post = ulonglong2;
    /* A member can be one exchange ahead of another, so two sets of posts take turns. */
    static constexpr int POSTS = 2 * QUANTITIES * MOST_MEMBERS;
    static_assert(POSTS * sizeof(Post) <= GB_SVM_MAILBOX_BYTES, "the host reserves this much");

    struct Shared {
        double shares[QUANTITIES][BLOCK], results[QUANTITIES];
    };

    Post *mailbox;
    int members;
    unsigned stamp = 0;

    static __device__ Shared &shared() {
        __shared__ Shared memory;
        return memory;
    }

    template <bool SUM> static __device__ double join(double a, double b) {
        return SUM ? a + b : a > b ? a : b;
    }

    template <bool SUM> static __device__ double join_lanes(double value) {
#pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            value = join<SUM>(value, __shfl_xor_sync(ALL_LANES, value, distance));
        return value;
    }

    template <bool SUM> __device__ double gather(int quantity) const {
        const double *shares = shared().shares[quantity] + lane_index();
        double even = shares[0], odd = shares[WARP];
#pragma unroll
        for (int i = 2 * WARP; i < BLOCK; i += 2 * WARP) {
            even = join<SUM>(even, shares[i]);
            odd = join<SUM>(odd, shares[i + WARP]);
        }
        double own = join_lanes<SUM>(join<SUM>(even, odd));
        return members == 1 ? own : join_lanes<SUM>(exchange(quantity, own, SUM ? 0 : -INFINITY));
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
