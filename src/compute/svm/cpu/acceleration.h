/* Momentum and Newton steps move all free variables at once, where steps on pairs would crawl. Each
 * proposes trial coefficients, and an exact line search gives the step length, so a poor proposal
 * costs time and nothing else. */
#ifndef GB_SVM_CPU_ACCELERATION_H
#define GB_SVM_CPU_ACCELERATION_H

#include "compute/svm/cpu/active.h"

enum {
    SVM_MOST_NEWTON_VARIABLES = 1024,
    SVM_NEWTON_PASSES = 4 /* over the factor, for each variable that leaves it */
};

static inline double svm_factoring_work(double variables) {
    return variables * variables * variables / 3;
}

/* The arrays go by position in the active set. */
typedef struct {
    svm_active *active;
    double *trial, *shifts; /* of a full step: coefficients, and changes in gradients */
    uint32_t *corrected;    /* the trial has moved by -corrections, which `shifts` lacks so far */
    double *corrections;
    size_t corrected_count;

    struct {
        uint64_t grouping; /* of the active set */
        size_t changes;    /* of coefficients since then */
        double *coefficients, *gradients;
    } reference;   /* where momentum is measured from */
    double credit; /* work that rounds have done, less what Newton steps have */
} svm_acceleration;

gb_status gb_svm_acceleration_open(svm_acceleration *step, svm_active *active, size_t capacity);
void gb_svm_acceleration_close(svm_acceleration *step);

/* Takes such a step if it is time to, after a round that changed so many coefficients with so much
 * work. */
gb_status gb_svm_accelerate(svm_acceleration *step, size_t changes, size_t work);

/* The two kinds of proposal. The trial and the shifts count only if `proposed`. */
void gb_svm_propose_momentum(svm_acceleration *step, bool *proposed);
gb_status gb_svm_propose_newton(svm_acceleration *step, bool *proposed);

/* Where a variable can go without a jump in its slope. */
static inline svm_box svm_room_of(const svm_active *active, size_t position) {
    double coefficient = active->coefficients[position];
    if (!svm_active_is_free(active, position))
        return (svm_box){coefficient, coefficient};
    svm_box box = svm_box_of(active->dual, active->samples[position]);
    return coefficient > 0 ? (svm_box){0, box.most} : (svm_box){box.least, 0};
}

static inline void svm_set_trial(svm_acceleration *step, size_t position, double trial) {
    step->corrected[step->corrected_count] = (uint32_t)position;
    step->corrections[step->corrected_count++] = step->trial[position] - trial;
    step->trial[position] = trial;
}

#endif
