#include "compute/svm/cpu/pairs.h"

#include <stdlib.h>

enum {
    PIECE = SVM_SCAN_LIMIT / SVM_SCAN_STEP * SVM_SCAN_STEP,
    PIECES_AT_ONCE = 64,
    SCAN_COST = 50 /* of one variable, in multiplications: the loop is bound by the cache */
};

/* In units of the gap: far enough to be of no interest, and far short of a barred variable. */
static const double FARTHEST_GRADIENT = SVM_SCAN_BARRED / 1e6;

gb_status gb_svm_pairs_open(svm_pairs *pairs, const svm_kernel *kernel, size_t capacity) {
    size_t padded = svm_padded(capacity), size = svm_real_size(kernel);
    *pairs =
        (svm_pairs){.kernel = kernel,
                    .coefficients = gb_host_allocate(capacity, sizeof(double)),
                    .bases = gb_host_allocate(capacity, sizeof(double)),
                    .boxes = gb_host_allocate(capacity, sizeof(svm_box)),
                    .slopes = {gb_host_allocate(padded, size), gb_host_allocate(padded, size),
                               gb_host_allocate(padded, size), gb_host_allocate(padded, size)}};
    return pairs->coefficients && pairs->bases && pairs->boxes && pairs->slopes.gradient &&
                   pairs->slopes.rise && pairs->slopes.fall && pairs->slopes.half_diagonal
               ? GB_OK
               : GB_NO_MEMORY;
}

void gb_svm_pairs_close(svm_pairs *pairs) {
    free(pairs->coefficients);
    free(pairs->bases);
    free(pairs->boxes);
    free(pairs->slopes.gradient);
    free(pairs->slopes.rise);
    free(pairs->slopes.fall);
    free(pairs->slopes.half_diagonal);
    *pairs = (svm_pairs){0};
}

static inline double get(const svm_pairs *pairs, const void *array, size_t i) {
    return gb_element(array, pairs->kernel->routines->precision, i);
}

static inline void set(const svm_pairs *pairs, void *array, size_t i, double value) {
    if (pairs->kernel->routines->precision == GB_F64)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

static inline double clamp(double value, double limit) {
    return value > limit ? limit : value < -limit ? -limit : value;
}

static inline void set_coefficient(svm_pairs *pairs, size_t i, double coefficient) {
    pairs->coefficients[i] = coefficient;
    double rise = svm_rise(coefficient, pairs->boxes[i], pairs->epsilon) - pairs->bases[i];
    double fall = svm_fall(coefficient, pairs->boxes[i], pairs->epsilon) - pairs->bases[i];
    set(pairs, pairs->slopes.rise, i, clamp(rise, SVM_SCAN_BARRED));
    set(pairs, pairs->slopes.fall, i, clamp(fall, SVM_SCAN_BARRED));
}

/* The nearer side of the regression tube. */
static double base_of(const svm_pairs *pairs, double gradient) {
    return gradient > pairs->middle ? -pairs->epsilon : pairs->epsilon;
}

static double scaled_gradient(const svm_pairs *pairs, double gradient) {
    double scaled = (gradient - pairs->middle) / pairs->gap + base_of(pairs, gradient);
    scaled = clamp(scaled, FARTHEST_GRADIENT);
    return pairs->kernel->routines->precision == GB_F64 ? scaled : (float)scaled;
}

void gb_svm_pairs_load(svm_pairs *pairs, const svm_active *active, const uint32_t *positions,
                       size_t count, svm_extremes extremes) {
    const svm_dual *dual = active->dual;
    pairs->count = count;
    pairs->middle = svm_middle(extremes);
    pairs->gap = svm_gap(extremes);
    pairs->epsilon = dual->epsilon / pairs->gap;
    for (size_t i = 0; i < count; i++) {
        size_t position = positions ? positions[i] : i, sample = active->samples[position];
        pairs->boxes[i] = svm_box_of(dual, sample);
        set(pairs, pairs->slopes.half_diagonal, i, dual->diagonal[sample] / 2);
        pairs->bases[i] = base_of(pairs, active->gradients[position]);
        set_coefficient(pairs, i, dual->coefficients[sample]);
        set(pairs, pairs->slopes.gradient, i, scaled_gradient(pairs, active->gradients[position]));
    }
    for (size_t i = count; i < svm_padded(count); i++) {
        set(pairs, pairs->slopes.gradient, i, 0);
        set(pairs, pairs->slopes.half_diagonal, i, 0);
        set(pairs, pairs->slopes.rise, i, -SVM_SCAN_BARRED);
        set(pairs, pairs->slopes.fall, i, SVM_SCAN_BARRED);
    }
}

double gb_svm_pairs_gradient_change(const svm_pairs *pairs, size_t variable, double loaded) {
    return (get(pairs, pairs->slopes.gradient, variable) - scaled_gradient(pairs, loaded)) *
           pairs->gap;
}

/* Either pass over the variables: with `lowered` the step, and without it the partner's choice. */
typedef struct {
    const void *raised, *lowered;
    double step_length;          /* of the step */
    double slope, half_diagonal; /* of the raised variable, for the choice */
} scan;

static inline svm_pick scan_piece(const svm_pairs *pairs, scan pass, size_t piece, double *gap) {
    const svm_routines *routines = pairs->kernel->routines;
    size_t begin = piece * PIECE, end = gb_min(begin + PIECE, svm_padded(pairs->count));
    *gap = 0;
    return pass.lowered ? routines->step_and_pick(&pairs->slopes, begin, end, pass.raised,
                                                  pass.lowered, pass.step_length)
                        : routines->pick_partner(&pairs->slopes, begin, end, pass.raised,
                                                 pass.slope, pass.half_diagonal, gap);
}

typedef struct {
    const svm_pairs *pairs;
    scan pass;
    size_t first;
    svm_pick picks[PIECES_AT_ONCE];
    double gaps[PIECES_AT_ONCE];
} scanning;

static void scan_range(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    scanning *job = untyped;
    for (size_t i = begin; i < end; i++)
        job->picks[i] = scan_piece(job->pairs, job->pass, job->first + i, &job->gaps[i]);
}

static svm_pick scan_pieces(const svm_pairs *pairs, scan pass, double *gap) {
    svm_pick best = {0, -INFINITY};
    scanning job = {.pairs = pairs, .pass = pass};
    size_t pieces = gb_divide_up(pairs->count, PIECE);
    *gap = 0;
    for (; job.first < pieces; job.first += PIECES_AT_ONCE) {
        size_t count = gb_min(PIECES_AT_ONCE, pieces - job.first);
        gb_share(pairs->kernel->worker, count, count * PIECE * SCAN_COST, scan_range, &job);
        for (size_t i = 0; i < count; i++) {
            best = job.picks[i].score > best.score ? job.picks[i] : best;
            *gap = fmax(*gap, job.gaps[i]);
        }
    }
    return best;
}

static inline size_t scan_all(const svm_pairs *pairs, scan pass, double *gap) {
    return (pairs->count <= PIECE ? scan_piece(pairs, pass, 0, gap) : scan_pieces(pairs, pass, gap))
        .index;
}

/* Moves the pair towards its optimum, and gives the step length in units of the gap. */
static inline double take_step(svm_pairs *pairs, size_t up, size_t down, double difference,
                               double kernel) {
    double flattest = pairs->kernel->routines->flattest;
    double half = get(pairs, pairs->slopes.half_diagonal, up) +
                  get(pairs, pairs->slopes.half_diagonal, down) - kernel;
    double curvature = 2 * (half > flattest ? half : flattest);
    double raised = pairs->coefficients[up], lowered = pairs->coefficients[down];
    double step_length = svm_move_pair(&raised, pairs->boxes[up], &lowered, pairs->boxes[down],
                                       pairs->gap * difference / curvature);
    set_coefficient(pairs, up, raised);
    set_coefficient(pairs, down, lowered);
    return step_length / pairs->gap;
}

size_t gb_svm_pairs_run(svm_pairs *pairs, svm_row_source *row_of, void *source,
                        double inner_tolerance, size_t limit) {
    const svm_slopes *slopes = &pairs->slopes;
    /* The first pass takes no step, so any finite array serves as its rows. */
    scan step = {.raised = slopes->rise, .lowered = slopes->rise};
    inner_tolerance /= pairs->gap;
    for (size_t steps = 0;; steps++) {
        double gap;
        size_t up = scan_all(pairs, step, &gap);
        if (steps == limit || up >= pairs->count)
            return steps;
        double gain = get(pairs, slopes->gradient, up) + get(pairs, slopes->rise, up);
        step.raised = row_of(source, up);
        size_t down = scan_all(pairs,
                               (scan){.raised = step.raised,
                                      .slope = gain,
                                      .half_diagonal = get(pairs, slopes->half_diagonal, up)},
                               &gap);
        double loss = get(pairs, slopes->gradient, down) + get(pairs, slopes->fall, down);
        if (gap <= inner_tolerance || !(gain > loss))
            return steps;
        step.lowered = row_of(source, down);
        step.step_length = take_step(pairs, up, down, gain - loss, get(pairs, step.raised, down));
    }
}
