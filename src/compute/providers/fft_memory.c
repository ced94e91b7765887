#include "compute/providers/fft_memory.h"

#include "base/capacity.h"
#include "base/host.h"
#include "base/status.h"

#include <math.h>

/* In complex values for each point of a length. Twiddle factors take up to one, and a real
 * transform of odd length a buffer. A prime factor p that no codelet covers becomes a convolution
 * of over 2p points, by Bluestein's method or Rader's: the chirp, its transform, and twiddles. */
static const double TABLES_A_POINT = 1.25, SCRATCH_A_POINT = 1;
static const double TABLES_A_PRIME_POINT = 6, SCRATCH_A_PRIME_POINT = 4;
static const double PLANNER_BYTES = 4 << 20, BUFFER_BYTES_A_THREAD = 1 << 20;
/* Of the bound. Physical memory fails no allocation, so only a likely lack of it is refused. */
static const double USUAL_SHARE = 0.5;
/* Asking the system takes longer than a transform that needs less. */
static const double WORTH_ASKING = 256 << 20;

/* What is left of a length without its factors up to here is taken to be prime. */
enum { LARGEST_TRIED_FACTOR = 1 << 12 };

static size_t largest_factor(size_t length) {
    for (size_t factor = 2; factor <= LARGEST_TRIED_FACTOR && factor * factor <= length; factor++)
        while (length % factor == 0 && length > factor)
            length /= factor;
    return length;
}

gb_fft_memory gb_bound_fft_memory(const gb_fftn_shape *shape, int threads) {
    double points = (double)shape->batch * (double)shape->stride;
    for (size_t axis = 0; axis < shape->rank; axis++)
        points *= (double)shape->lengths[axis];
    double tables = 0, scratch = 0;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        double length = (double)shape->lengths[axis];
        double prime = (double)largest_factor(shape->lengths[axis]);
        tables += TABLES_A_POINT * length + TABLES_A_PRIME_POINT * prime;
        bool is_buffered = shape->real || points > length;
        scratch = fmax(scratch, SCRATCH_A_PRIME_POINT * fmin(prime * threads, points) +
                                    is_buffered * SCRATCH_A_POINT * fmin(length * threads, points));
    }
    double value = 2 * (double)gb_element_size(shape->precision);
    return (gb_fft_memory){PLANNER_BYTES + value * tables,
                           BUFFER_BYTES_A_THREAD * threads + value * scratch};
}

gb_status gb_check_fft_memory(double bytes) {
    double room = gb_host_address_room();
    if (bytes <= room && bytes >= WORTH_ASKING) {
        room = (double)gb_host_available_memory();
        bytes *= USUAL_SHARE;
    }
    if (bytes <= room)
        return GB_OK;
    return gb_fail(
        GB_NO_MEMORY,
        "out of host memory: the transform may need %s beside its arrays, and %s is left",
        io_show_bytes(bytes).text, io_show_bytes(room).text);
}
