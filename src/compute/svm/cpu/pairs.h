/* Sequential minimal optimisation over some of the active variables: raise one coefficient and
 * lower another by the same amount, again and again. */
#ifndef GB_SVM_CPU_PAIRS_H
#define GB_SVM_CPU_PAIRS_H

#include "compute/svm/cpu/active.h"

/* Gives a variable's kernel row over the same variables, padded with finite values. The row that
 * it gave before must stay valid. */
typedef const void *svm_row_source(void *source, size_t variable);

typedef struct {
    const svm_kernel *kernel;
    size_t count;
    double epsilon;
    double *coefficients;
    svm_box *boxes;
    double *bases; /* +-epsilon, moved from rise and fall into the gradient lest they cancel */
    /* Measured from `middle` in units of `gap`, so that float resolves whatever gap is left. */
    svm_slopes slopes;
    double middle, gap;
} svm_pairs;

gb_status gb_svm_pairs_open(svm_pairs *pairs, const svm_kernel *kernel, size_t capacity);
void gb_svm_pairs_close(svm_pairs *pairs);

/* Takes the variables at `positions`, or the first `count` if that is NULL. */
void gb_svm_pairs_load(svm_pairs *pairs, const svm_active *active, const uint32_t *positions,
                       size_t count, svm_extremes extremes);
/* Steps until the gap among them is at most `inner_tolerance`, or `limit` times. Returns how often.
 */
size_t gb_svm_pairs_run(svm_pairs *pairs, svm_row_source *row_of, void *source,
                        double inner_tolerance, size_t limit);
/* How much the steps have changed a gradient that was `loaded`. */
double gb_svm_pairs_gradient_change(const svm_pairs *pairs, size_t variable, double loaded);

#endif
