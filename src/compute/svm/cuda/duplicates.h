/* Equal rows, which are common in categorical data, are the descent's worst case. Needs no card.
 *
 * Equal rows with the same label act as one row with the sum of their bounds, so the solver sees
 * only the first. Equal rows with opposite labels cancel in K beta, so nothing stops them short of
 * a bound, and gradient steps would take long to get there: they start there instead. */
#ifndef GB_SVM_CUDA_DUPLICATES_H
#define GB_SVM_CUDA_DUPLICATES_H

#include "gpubench.h"

#include <stdint.h>

/* A problem's rows as the solver sees them. Each array has room for all of the problem's. */
typedef struct {
    size_t count;
    uint32_t *rows; /* of the data set */
    double *targets;
    /* These are filled only if `merged`, but the start also if the problem has one. */
    uint32_t *copies; /* how many of the problem's rows each stands for */
    double *start;
    uint32_t *places; /* where each of the problem's rows went */
    bool merged;
} gb_svm_distinct;

/* `leaders` gives one row for all that are equal, for each row of the data set; NULL where no two
 * are. `table` has two entries for each row of the data set, all 0 before and after. */
void gb_svm_merge_duplicates(const gb_svm_problem *problem, const uint32_t *leaders,
                             uint32_t *table, gb_svm_distinct *distinct);

/* Writes the problem's coefficients. Uses up `solved` and the counts of copies. */
void gb_svm_part_duplicates(const gb_svm_problem *problem, gb_svm_distinct *distinct,
                            double *solved);

#endif
