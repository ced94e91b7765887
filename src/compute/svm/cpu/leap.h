/* Leaps move all free variables at once, where steps on pairs would crawl. A leap proposes goals
 * for the coefficients, and an exact line search decides how far to go, so a poor proposal costs
 * time and nothing else. */
#ifndef GB_SVM_CPU_LEAP_H
#define GB_SVM_CPU_LEAP_H

#include "compute/svm/cpu/active.h"

enum { SVM_MOST_NEWTON_VARIABLES = 1024 };

/* The arrays go by position in the active set. */
typedef struct {
    svm_active *active;
    double *goals, *shifts; /* of a full leap: coefficients, and changes in residuals */
    uint32_t *corrected;    /* goals have moved by -corrections, which `shifts` lacks so far */
    double *corrections;
    size_t corrected_count;

    struct {
        uint64_t grouping; /* of the active set */
        size_t changes;    /* of coefficients since then */
        double *coefficients, *residuals;
    } anchor;      /* where momentum is measured from */
    double credit; /* work that rounds have done, less what Newton steps have */
} svm_leap;

gb_status gb_svm_leap_open(svm_leap *leap, svm_active *active, size_t capacity);
void gb_svm_leap_close(svm_leap *leap);

/* Leaps if it is time to, after a round that changed so many coefficients with so much work. */
gb_status gb_svm_leap_consider(svm_leap *leap, size_t changes, size_t work);

/* The two kinds of proposal. Goals and shifts count only if `proposed`. */
void gb_svm_propose_momentum(svm_leap *leap, bool *proposed);
gb_status gb_svm_propose_newton(svm_leap *leap, bool *proposed);

/* Where a variable can go without a jump in its slope. */
static inline svm_box svm_room_of(const svm_active *active, size_t position) {
    double coefficient = active->coefficients[position];
    if (!svm_active_is_free(active, position))
        return (svm_box){coefficient, coefficient};
    svm_box box = svm_box_of(active->dual, active->samples[position]);
    return coefficient > 0 ? (svm_box){0, box.most} : (svm_box){box.least, 0};
}

static inline void svm_leap_correct(svm_leap *leap, size_t position, double goal) {
    leap->corrected[leap->corrected_count] = (uint32_t)position;
    leap->corrections[leap->corrected_count++] = leap->goals[position] - goal;
    leap->goals[position] = goal;
}

#endif
