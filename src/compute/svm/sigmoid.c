/* Platt's sigmoid, fitted by Newton's method with backtracking (Lin, Lin and Weng, 2007), and the
 * second coupling method of Wu, Lin and Weng (2004). */
#include "compute/svm/sigmoid.h"

#include <math.h>

enum { MOST_NEWTON_STEPS = 100, MOST_HALVINGS = 33, LEAST_SWEEPS = 100 };

/* These are LIBSVM's, so that both stop at the same place. */
static const double GRADIENT_TOLERANCE = 1e-5, RIDGE = 1e-12, SUFFICIENT_DECREASE = 1e-4;
static const double LEAST_CHANCE = 1e-7, COUPLING_TOLERANCE = 0.005;

static double chance_at(double exponent) {
    return 1 / (1 + exp(exponent));
}

/* Targets fall a little short of 0 and 1, or separable classes would have no finite optimum. */
typedef struct {
    const double *values;
    size_t count, positives;
    double high, low;
} sample;

static double cross_entropy(const sample *given, gb_svm_sigmoid at) {
    double sum = 0;
    for (size_t i = 0; i < given->count; i++) {
        double exponent = at.slope * given->values[i] + at.offset;
        double target = i < given->positives ? given->high : given->low;
        sum += (target - (exponent < 0)) * exponent + log1p(exp(-fabs(exponent)));
    }
    return sum;
}

/* False at the optimum. `descent` is the derivative along the step. */
static bool find_step(const sample *given, gb_svm_sigmoid at, gb_svm_sigmoid *step,
                      double *descent) {
    gb_svm_sigmoid gradient = {0}, diagonal = {RIDGE, RIDGE};
    double mixed = 0;
    for (size_t i = 0; i < given->count; i++) {
        double value = given->values[i], exponent = at.slope * value + at.offset;
        double miss = (i < given->positives ? given->high : given->low) - chance_at(exponent);
        double weight = chance_at(exponent) * chance_at(-exponent);
        gradient.slope += miss * value;
        gradient.offset += miss;
        diagonal.slope += weight * value * value;
        diagonal.offset += weight;
        mixed += weight * value;
    }
    double determinant = diagonal.slope * diagonal.offset - mixed * mixed;
    step->slope = (mixed * gradient.offset - diagonal.offset * gradient.slope) / determinant;
    step->offset = (mixed * gradient.slope - diagonal.slope * gradient.offset) / determinant;
    *descent = gradient.slope * step->slope + gradient.offset * step->offset;
    return fmax(fabs(gradient.slope), fabs(gradient.offset)) >= GRADIENT_TOLERANCE;
}

static bool search_line(const sample *given, gb_svm_sigmoid *at, gb_svm_sigmoid step,
                        double descent) {
    double before = cross_entropy(given, *at);
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings);
        gb_svm_sigmoid trial = {at->slope + length * step.slope, at->offset + length * step.offset};
        if (cross_entropy(given, trial) < before + SUFFICIENT_DECREASE * length * descent) {
            *at = trial;
            return true;
        }
    }
    return false;
}

gb_svm_sigmoid gb_svm_fit_sigmoid(const double *values, size_t count, size_t positives) {
    double ones = (double)positives, others = (double)(count - positives), descent;
    sample given = {values, count, positives, (ones + 1) / (ones + 2), 1 / (others + 2)};
    gb_svm_sigmoid at = {0, log((others + 1) / (ones + 1))}, step;
    for (int steps = 0; steps < MOST_NEWTON_STEPS; steps++)
        if (!find_step(&given, at, &step, &descent) || !search_line(&given, &at, step, descent))
            break;
    return at;
}

/* p'Qp is the sum over pairs of (r_ji p_i - r_ij p_j)^2, where r_ij is i's chance against j. */
static void fill_form(const gb_svm_contents *model, const double *values, double *form,
                      double *last) {
    size_t classes = model->class_count, pair = 0;
    for (size_t i = 0; i < classes; i++)
        form[i * classes + i] = 0;
    for (size_t i = 0; i < classes; i++)
        for (size_t j = i + 1; j < classes; j++, pair++) {
            double wins =
                chance_at(model->probability_a[pair] * values[pair] + model->probability_b[pair]);
            *last = wins = fmin(fmax(wins, LEAST_CHANCE), 1 - LEAST_CHANCE);
            form[i * classes + i] += (1 - wins) * (1 - wins);
            form[j * classes + j] += wins * wins;
            form[i * classes + j] = form[j * classes + i] = -wins * (1 - wins);
        }
}

/* At the minimum on the simplex every element of Qp equals p'Qp. One pass makes that so for each
 * class in turn. False if it already held. */
static bool sweep(const double *form, size_t classes, double *product, double *chances) {
    double value = 0, worst = 0;
    for (size_t i = 0; i < classes; i++) {
        product[i] = 0;
        for (size_t j = 0; j < classes; j++)
            product[i] += form[i * classes + j] * chances[j];
        value += chances[i] * product[i];
    }
    for (size_t i = 0; i < classes; i++)
        worst = fmax(worst, fabs(product[i] - value));
    if (worst < COUPLING_TOLERANCE / (double)classes)
        return false;
    for (size_t i = 0; i < classes; i++) {
        const double *row = form + i * classes;
        double rise = (value - product[i]) / row[i], shrink = 1 / (1 + rise);
        value = (value + rise * (2 * product[i] + rise * row[i])) * shrink * shrink;
        chances[i] += rise;
        for (size_t j = 0; j < classes; j++) {
            product[j] = (product[j] + rise * row[j]) * shrink;
            chances[j] *= shrink;
        }
    }
    return true;
}

void gb_svm_couple(const gb_svm_contents *model, const double *values, double *room,
                   double *chances) {
    size_t classes = model->class_count;
    for (size_t i = 0; i < classes; i++)
        chances[i] = 1 / (double)classes;
    double only_pair = 0;
    fill_form(model, values, room, &only_pair);
    if (classes == 2) {
        chances[0] = only_pair;
        chances[1] = 1 - only_pair;
    }
    for (size_t sweeps = 0; classes > 2 && sweeps < LEAST_SWEEPS + classes; sweeps++)
        if (!sweep(room, classes, room + classes * classes, chances))
            break;
}
