/* Rows grouped by label, in LIBSVM's order of classes. */
#ifndef GB_SVM_CLASSES_H
#define GB_SVM_CLASSES_H

#include "compute/svm/solver.h"

typedef struct {
    size_t count;
    double *labels; /* count */
    size_t *starts; /* count + 1: class i has rows[starts[i]] up to, not including, starts[i + 1] */
    uint32_t *rows; /* row numbers, in their given order within each class */
} gb_svm_classes;

/* Groups the `count` rows listed in `subset`, or the first `count` when it is NULL. With `labels`
 * NULL they form one group. `classes` needs gb_svm_classes_free() also after a failure. */
gb_status gb_svm_group(const double *labels, const uint32_t *subset, size_t count,
                       gb_svm_classes *classes);
void gb_svm_classes_free(gb_svm_classes *classes);

/* Refuses labels that are all the same. */
gb_status gb_svm_require_two_classes(const double *labels, size_t count);

/* C times the weights of this label. */
double gb_svm_bound(const gb_svm_parameters *parameters, double label);

#endif
