/* The two passes over the variables that one step of SMO makes.
 *
 * Each needs the place of a maximum. A choice among near-equal candidates is free, so the place is
 * written over a score's lowest bits and one vector maximum carries both. */
#ifndef GB_SVM_CPU_SCAN_H
#define GB_SVM_CPU_SCAN_H

#include "compute/svm/cpu/simd/vector.h"

#include <string.h>

#define FLATTEST BY_PRECISION(1e-7, 1e-15)

INLINE vector tagged(vector score, words places) {
    return (vector)(((words)score & ~(word)(SVM_SCAN_LIMIT - 1)) | places);
}

INLINE svm_pick best_of(vector scores, size_t begin) {
    real best = largest_lane(scores);
    word bits;
    memcpy(&bits, &best, sizeof bits);
    return (svm_pick){begin + (bits & (SVM_SCAN_LIMIT - 1)), best};
}

ROUTINE svm_pick step_and_pick(const svm_slopes *slopes, size_t begin, size_t end,
                               const void *raised, const void *lowered, double step) {
    real *gradient = slopes->gradient;
    const real *rise = slopes->rise, *up = raised, *down = lowered;
    vector factor = splat((real)step), best = splat((real)(-2 * SVM_SCAN_BARRED));
    words places = lane_numbers();
    _Pragma("GCC unroll 2") for (size_t i = begin; i < end; i += LANES, places += LANES) {
        vector moved = multiply_add(factor, load(down + i) - load(up + i), load(gradient + i));
        store(gradient + i, moved);
        best = larger(best, tagged(moved + load(rise + i), places));
    }
    return best_of(best, begin);
}

/* Fan, Chen and Lin's second-order rule: a pair gains difference^2 / curvature. */
ROUTINE svm_pick pick_partner(const svm_slopes *slopes, size_t begin, size_t end, const void *row,
                              double slope, double half_diagonal, double *gap) {
    const real *gradient = slopes->gradient, *fall = slopes->fall, *kernel = row;
    const real *others = slopes->half_diagonal, own = (real)half_diagonal;
    vector top = splat((real)slope), zero = {0}, best = zero, widest = zero;
    words places = lane_numbers();
    _Pragma("GCC unroll 2") for (size_t i = begin; i < end; i += LANES, places += LANES) {
        vector difference = larger(top - (load(gradient + i) + load(fall + i)), zero);
        vector curvature = larger(own + load(others + i) - load(kernel + i), splat((real)FLATTEST));
        widest = larger(widest, difference);
        best = larger(best, tagged(difference * difference / curvature, places));
    }
    *gap = largest_lane(widest);
    return best_of(best, begin);
}

#endif
