/* Single values in double, between host rows of one precision and storage. */
#ifndef GB_SVM_CPU_DIRECT_H
#define GB_SVM_CPU_DIRECT_H

#include "gpubench.h"

/* From differences. */
double gb_svm_squared_distance(const gb_rows *a, size_t a_row, const gb_rows *b, size_t b_row);
double gb_svm_squared_length(const gb_rows *rows, size_t row);

/* NaN where the distance or the product is not finite. */
double gb_svm_kernel_between(gb_svm_kernel kernel, const gb_rows *a, size_t a_row, const gb_rows *b,
                             size_t b_row);

#endif
