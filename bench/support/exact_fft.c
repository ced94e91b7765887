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

static size_t workspace_size(size_t points) {
    size_t length = padded_length(points);
    return length / 2 + length + (length == points ? 0 : length + points);
}

double exact_fft_memory(size_t points) {
    return (double)workspace_size(points) * sizeof(exact);
}

gb_status exact_fft(const gb_fft_shape *shape, const void *in, double *out) {
    size_t points = shape->points, length = padded_length(points);
    exact *memory = gb_host_allocate(workspace_size(points), sizeof(exact));
    if (!memory)
        return GB_NO_MEMORY;
    workspace space = {points, length, length < THREADED_FROM ? 1 : gb_usable_cores(),
                       .roots = memory + length, .work = memory};
    if (length != points) {
        space.filter = space.roots + length / 2;
        space.chirp = space.filter + length;
    }
    prepare(&space);
    for (size_t first = 0; first < shape->batch * points; first += points) {
        for (size_t i = 0; i < points; i++)
            space.work[i] = (exact){gb_element(in, shape->precision, 2 * (first + i)),
                                    gb_element(in, shape->precision, 2 * (first + i) + 1)};
        if (length == points)
            transform(&space, space.work);
        else
            convolve(&space);
        for (size_t i = 0; i < points; i++) {
            out[2 * (first + i)] = (double)space.work[i].re;
            out[2 * (first + i) + 1] = (double)space.work[i].im;
        }
    }
    free(memory);
    return GB_OK;
}
