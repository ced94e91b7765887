/* On an ill-conditioned problem the rounds zigzag along a valley. The difference between two
 * points some rounds apart follows the valley, and its product with the kernel matrix is already
 * known: it is the difference of their residuals. So repeating that move needs kernel rows only
 * for the few variables that it would carry out of their boxes. */
#include "compute/svm/cpu/leap.h"

enum { FEWEST_BALANCERS = 16 };

/* Returns by how much the goals' sum exceeds the coefficients'. */
static double extrapolate(svm_leap *leap) {
    const svm_active *active = leap->active;
    double excess = 0;
    for (size_t i = 0; i < active->count; i++) {
        double now = active->coefficients[i];
        double goal = leap->goals[i] = now + (now - leap->anchor.coefficients[i]);
        leap->shifts[i] = active->residuals[i] - leap->anchor.residuals[i];
        if (goal == now)
            continue;
        svm_box room = svm_room_of(active, i);
        if (goal < room.least || goal > room.most)
            svm_leap_correct(leap, i, goal < room.least ? room.least : room.most);
        excess += leap->goals[i] - now;
    }
    return excess;
}

void gb_svm_propose_momentum(svm_leap *leap, bool *proposed) {
    double excess = extrapolate(leap);
    /* Some free variables share the excess, if enough of them have room for it. */
    size_t shares =
        gb_min(leap->corrected_count + FEWEST_BALANCERS, leap->active->free_count / 4 + 1);
    for (size_t i = 0; i < leap->active->count && shares > 0; i++) {
        svm_box room = svm_room_of(leap->active, i);
        double share = excess / (double)shares, goal = leap->goals[i] - share;
        if (fmin(goal, leap->goals[i]) <= room.least || fmax(goal, leap->goals[i]) >= room.most)
            continue;
        svm_leap_correct(leap, i, goal);
        excess -= share;
        shares--;
    }
    *proposed = shares == 0;
}
