/* On an ill-conditioned problem the rounds zigzag along a valley. The difference between two
 * points some rounds apart follows the valley, and its product with the kernel matrix is already
 * known: it is the difference of their gradients. So repeating that move needs kernel rows only
 * for the few variables that it would carry out of their boxes. */
#include "compute/svm/cpu/acceleration.h"

/* What the bounds cut off is spread over at least so many variables, if that is no more than one
 * free variable in the second number. */
enum { FEWEST_BALANCERS = 16, BALANCER_SHARE = 4 };

/* Returns by how much the trial's sum exceeds the coefficients'. */
static double extrapolate(svm_acceleration *step) {
    const svm_active *active = step->active;
    double excess = 0;
    for (size_t i = 0; i < active->count; i++) {
        double now = active->coefficients[i];
        double trial = step->trial[i] = now + (now - step->reference.coefficients[i]);
        step->shifts[i] = active->gradients[i] - step->reference.gradients[i];
        if (trial == now)
            continue;
        svm_box room = svm_room_of(active, i);
        if (trial < room.least || trial > room.most)
            svm_set_trial(step, i, trial < room.least ? room.least : room.most);
        excess += step->trial[i] - now;
    }
    return excess;
}

void gb_svm_propose_momentum(svm_acceleration *step, bool *proposed) {
    double excess = extrapolate(step);
    /* Some free variables share the excess, if enough of them have room for it. */
    size_t shares = gb_min(step->corrected_count + FEWEST_BALANCERS,
                           step->active->free_count / BALANCER_SHARE + 1);
    for (size_t i = 0; i < step->active->count && shares > 0; i++) {
        svm_box room = svm_room_of(step->active, i);
        double share = excess / (double)shares, trial = step->trial[i] - share;
        if (fmin(trial, step->trial[i]) <= room.least || fmax(trial, step->trial[i]) >= room.most)
            continue;
        svm_set_trial(step, i, trial);
        excess -= share;
        shares--;
    }
    *proposed = shares == 0;
}
