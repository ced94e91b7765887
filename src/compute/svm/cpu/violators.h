/* Finds variables that violate the KKT conditions most, in one pass and without sorting. */
#ifndef GB_SVM_CPU_VIOLATORS_H
#define GB_SVM_CPU_VIOLATORS_H

#include "compute/svm/cpu/active.h"

typedef enum { SVM_RISING, SVM_FALLING } svm_side;

/* Writes the positions of up to `wanted` steep variables that are not `taken`, and returns their
 * number. The steepest of all is among them, unless it is taken. */
size_t gb_svm_find_violators(const svm_active *active, svm_side side, svm_extremes extremes,
                             const uint8_t *taken, size_t wanted, uint32_t *positions);

#endif
