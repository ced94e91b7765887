/* A solution times any factor up to the ratio of the two C is feasible (DeCoste and Wagstaff,
 * 2000). Where the bounds hold much of it, the whole ratio is best, since the same rows are then
 * bounded. Where it is mostly free it has stopped growing, and that would overshoot. */
#include "compute/svm/tune/lanes.h"

/* Below this best factor, a solution counts as mostly free. */
static const double LEAST_GROWTH = 1.3;
/* Beyond this ratio it may stop growing on the way, and coming back would cost digits. */
static const double LARGEST_RATIO = 64;

/* Along t * beta the objective is t^2 * quadratic - t * linear. */
static double best_factor(const gb_svm_problem *solved, double objective) {
    double linear = 0;
    for (size_t i = 0; i < solved->count; i++)
        linear += solved->targets[i] * solved->coefficients[i] -
                  solved->epsilon * fabs(solved->coefficients[i]);
    double quadratic = objective + linear;
    return quadratic > 0 ? fmax(linear / (2 * quadratic), 1) : INFINITY;
}

void gb_svm_warm_start(const gb_svm_problem *solved, double objective, const gb_svm_problem *next,
                       double *start) {
    double ratio = next->c_positive / solved->c_positive, best = best_factor(solved, objective);
    bool keeps_bounds = best >= ratio || (best >= LEAST_GROWTH && ratio <= LARGEST_RATIO);
    double factor = keeps_bounds ? ratio : best;
    for (size_t i = 0; i < solved->count; i++) {
        double old = solved->coefficients[i], scaled = factor * old;
        bool at_top = scaled > next->c_positive || (keeps_bounds && old >= solved->c_positive);
        bool at_bottom = scaled < -next->c_negative || (keeps_bounds && old <= -solved->c_negative);
        start[i] = at_top ? next->c_positive : at_bottom ? -next->c_negative : scaled;
    }
}
