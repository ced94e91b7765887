/* The ends of the sums: adding up their slices, and turning a model's sums into labels. */
#include "compute/svm/cuda/device.cuh"

namespace {

constexpr int MOST_VOTERS = 32; /* warps that share the classes of 32 rows */

__device__ void write_value(const gb_svm_outputs &outputs, size_t at, double value) {
    if (outputs.values)
        outputs.values[at] = value;
    if (!isfinite(value))
        *outputs.not_finite = true;
}

__device__ void decide(const gb_svm_decision &decision, size_t row, double value) {
    write_value(decision.outputs, row, value);
    double label = value > 0 ? decision.labels[0] : decision.labels[1];
    if (decision.outputs.predictions)
        decision.outputs.predictions[row] = decision.classifies ? label : value;
}

__global__ void totals_kernel(const __grid_constant__ gb_svm_sum_jobs jobs, gb_svm_cut cut,
                              gb_svm_decision decision) {
    const gb_svm_sums &job = jobs.many ? jobs.many[cut.first_job + blockIdx.y] : jobs.one;
    size_t list = blockIdx.x / cut.groups;
    size_t row_in_cut = blockIdx.x % cut.groups * GB_SVM_GROUP + threadIdx.x;
    size_t row = size_t{cut.first_group} * GB_SVM_GROUP + row_in_cut;
    if (row >= job.rows.count)
        return;
    double total = 0;
#pragma unroll 16
    for (unsigned slice = 0; slice < cut.slices; slice++)
        total += jobs.partials[partial_index(cut, jobs.extent.lists, blockIdx.y, slice, list,
                                             row_in_cut)];
    if (jobs.decision)
        return decide(decision, row, total - decision.rho);
    size_t at = list * job.value_strides.list_stride +
                (job.places ? job.places[row] : row) * job.value_strides.stride;
    job.values[at] = job.base ? job.base[at] + total : total;
}

/* Counts the pairs that a class wins, and writes the values of those where it is the first. */
__device__ unsigned count_wins(const gb_svm_election &election, size_t row, size_t own) {
    size_t classes = election.classes, lists = classes - 1;
    unsigned wins = 0;
#pragma unroll 4
    for (size_t list = 0; list < lists; list++) {
        bool is_first = list >= own;
        size_t first = is_first ? own : list, second = is_first ? list + 1 : own;
        size_t pair = first * (2 * classes - first - 1) / 2 + second - first - 1;
        double value = election.sums[(first * lists + second - 1) * election.rows + row] +
                       election.sums[(second * lists + first) * election.rows + row] -
                       election.rho[pair];
        wins += (value > 0) == is_first;
        if (is_first)
            write_value(election.outputs, row * (classes * lists / 2) + pair, value);
    }
    return wins;
}

/* A tie goes to the earlier class, as in gb_svm_vote(). */
__global__ void __launch_bounds__(MOST_VOTERS *WARP) vote_kernel(gb_svm_election election) {
    __shared__ uint64_t favourites[MOST_VOTERS][WARP];
    unsigned voter = threadIdx.x / WARP, voters = blockDim.x / WARP;
    size_t row = size_t{blockIdx.x} * WARP + lane_index();
    uint64_t best = 0;
    for (size_t own = voter; row < election.rows && own < election.classes; own += voters)
        best = max(best, uint64_t{count_wins(election, row, own)} << 32 | ~uint32_t(own));
    favourites[voter][lane_index()] = best;
    __syncthreads();
    if (voter > 0 || row >= election.rows || !election.outputs.predictions)
        return;
    for (unsigned other = 1; other < voters; other++)
        best = max(best, favourites[other][lane_index()]);
    election.outputs.predictions[row] = election.labels[~uint32_t(best)];
}

} // namespace

gb_status gb_svm_launch_totals(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut) {
    dim3 grid(cut.groups * unsigned(jobs->extent.lists), cut.jobs);
    return launch(cuda, totals_kernel, grid, GB_SVM_GROUP, *jobs, cut,
                  jobs->decision ? *jobs->decision : gb_svm_decision{});
}

gb_status gb_svm_launch_vote(gb_cuda *cuda, const gb_svm_election *election) {
    return launch(cuda, vote_kernel, unsigned(gb_divide_up(election->rows, WARP)),
                  unsigned(gb_min(election->classes, MOST_VOTERS)) * WARP, *election);
}
