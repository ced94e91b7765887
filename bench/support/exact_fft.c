/* Radix 2 for powers of two. Any other length becomes a convolution with a chirp (Bluestein's
 * method), since jk = (j^2 + k^2 - (k - j)^2) / 2, and that is done with power-of-two transforms.
 */
#include "bench/support/exact_fft.h"

#include <math.h>
#include <stdlib.h>

enum { THREADED_FROM = 1 << 14 };

typedef struct {
    long double re, im;
} exact;

typedef struct {
    size_t points, length; /* length is the power of two that is transformed */
    int threads;
    exact *roots, *work;
    exact *chirp, *filter; /* Bluestein's */
} workspace;

static exact times(exact a, exact b) {
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static exact conjugate(exact a) {
    return (exact){a.re, -a.im};
}

/* exp(-2 pi i part / whole) */
static exact root_of_unity(size_t part, size_t whole) {
    long double angle = -2 * M_PIl * (long double)part / (long double)whole;
    return (exact){cosl(angle), sinl(angle)};
}

static size_t padded_length(size_t points) {
    size_t length = 1;
    while (length < points)
        length *= 2;
    return length == points ? length : 2 * length;
}

static void transform(const workspace *space, exact *values) {
    size_t length = space->length;
    for (size_t i = 1, reversed = 0; i < length; i++) {
        size_t bit = length / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            exact swapped = values[i];
            values[i] = values[reversed];
            values[reversed] = swapped;
        }
    }
    for (size_t half = 1; half < length; half *= 2) {
        size_t root_step = length / (2 * half);
#pragma omp parallel for num_threads(gb_team(space->threads))
        for (size_t pair = 0; pair < length / 2; pair++) {
            size_t within = pair & (half - 1), low = 2 * pair - within;
            exact even = values[low],
                  odd = times(values[low + half], space->roots[within * root_step]);
            values[low] = (exact){even.re + odd.re, even.im + odd.im};
            values[low + half] = (exact){even.re - odd.re, even.im - odd.im};
        }
    }
}

static void prepare(const workspace *space) {
    size_t points = space->points, length = space->length;
#pragma omp parallel for num_threads(gb_team(space->threads))
    for (size_t i = 0; i < length / 2; i++)
        space->roots[i] = root_of_unity(i, length);
    if (length == points)
        return;
#pragma omp parallel for num_threads(gb_team(space->threads))
    for (size_t i = 0; i < points; i++)
        space->chirp[i] = root_of_unity(
            (size_t)((unsigned __int128)i * i % (2 * (unsigned __int128)points)), 2 * points);
    for (size_t i = 0; i < length; i++) {
        size_t lag = gb_min(i, length - i);
        space->filter[i] = lag < points ? conjugate(space->chirp[lag]) : (exact){0, 0};
    }
    transform(space, space->filter);
}

/* The inverse transform is the conjugate of the forward one of the conjugate. */
static void convolve(const workspace *space) {
    exact *work = space->work;
    for (size_t i = 0; i < space->length; i++)
        work[i] = i < space->points ? times(work[i], space->chirp[i]) : (exact){0, 0};
    transform(space, work);
    for (size_t i = 0; i < space->length; i++)
        work[i] = conjugate(times(work[i], space->filter[i]));
    transform(space, work);
    exact normalise = {1 / (long double)space->length, 0};
    for (size_t i = 0; i < space->points; i++)
        work[i] = times(times(conjugate(work[i]), space->chirp[i]), normalise);
}

/* Lines that are transformed one by one. Their points are `stride` values apart, and so many lines
 * are interleaved. */
typedef struct {
    size_t count, points, stride;
    size_t kept; /* of each line's spectrum */
    const void *in;
    gb_precision precision;
    bool real;
    double *out; /* may be `in` */
} line_set;

static void transform_line(const workspace *space, const line_set *lines, size_t line) {
    size_t points = lines->points, stride = lines->stride;
    size_t from = line / stride * points * stride + line % stride;
    size_t to = line / stride * lines->kept * stride + line % stride;
    for (size_t i = 0; i < points; i++, from += stride)
        space->work[i] = lines->real
                             ? (exact){gb_element(lines->in, lines->precision, from), 0}
                             : (exact){gb_element(lines->in, lines->precision, 2 * from),
                                       gb_element(lines->in, lines->precision, 2 * from + 1)};
    if (space->length == points)
        transform(space, space->work);
    else
        convolve(space);
    for (size_t i = 0; i < lines->kept; i++, to += stride) {
        lines->out[2 * to] = (double)space->work[i].re;
        lines->out[2 * to + 1] = (double)space->work[i].im;
    }
}

/* Threads share a long line, and take short ones each for itself. */
static int lines_at_once(size_t points) {
    return padded_length(points) < THREADED_FROM ? gb_usable_cores() : 1;
}

static size_t workspace_size(size_t points) {
    size_t length = padded_length(points);
    return length / 2 + (size_t)lines_at_once(points) * length +
           (length == points ? 0 : length + points);
}

static gb_status transform_lines(const line_set *lines) {
    size_t points = lines->points, length = padded_length(points),
           parts = (size_t)lines_at_once(points);
    exact *memory = gb_host_allocate(workspace_size(points), sizeof(exact));
    if (!memory)
        return GB_NO_MEMORY;
    workspace space = {points, length, parts > 1 ? 1 : gb_usable_cores(),
                       .roots = memory + parts * length};
    if (length != points) {
        space.filter = space.roots + length / 2;
        space.chirp = space.filter + length;
    }
    prepare(&space);
    if (parts == 1) { /* outside any region, where its own get their threads */
        space.work = memory;
        for (size_t line = 0; line < lines->count; line++)
            transform_line(&space, lines, line);
    } else {
#pragma omp parallel for num_threads(gb_team((int)parts)) firstprivate(space)
        for (size_t part = 0; part < parts; part++) {
            space.work = memory + part * length;
            for (size_t line = lines->count * part / parts;
                 line < lines->count * (part + 1) / parts; line++)
                transform_line(&space, lines, line);
        }
    }
    free(memory);
    return GB_OK;
}

static size_t kept_of(const gb_fftn_shape *shape, size_t axis) {
    return shape->real && axis + 1 == shape->rank ? shape->lengths[axis] / 2 + 1
                                                  : shape->lengths[axis];
}

size_t spectrum_bins(const gb_fftn_shape *shape) {
    size_t bins = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        bins = gb_product(bins, kept_of(shape, axis));
    return bins;
}

double exact_fft_memory(const gb_fftn_shape *shape) {
    size_t most = 0;
    for (size_t axis = 0; axis < shape->rank; axis++)
        most = gb_max(most, workspace_size(shape->lengths[axis]));
    return (double)most * sizeof(exact);
}

gb_status exact_fft(const gb_fftn_shape *shape, const void *in, double *out) {
    line_set lines = {
        .stride = 1, .in = in, .precision = shape->precision, .real = shape->real, .out = out};
    for (size_t axis = shape->rank; axis-- > 0;) {
        lines.points = shape->lengths[axis];
        lines.kept = kept_of(shape, axis);
        lines.count = shape->batch;
        for (size_t other = 0; other < shape->rank; other++)
            lines.count *= other == axis ? 1 : kept_of(shape, other);
        GB_TRY(transform_lines(&lines));
        lines = (line_set){
            .stride = lines.stride * lines.kept, .in = out, .precision = GB_F64, .out = out};
    }
    return GB_OK;
}
