/* The generated SVM sets, in LIBSVM's format. */
#ifndef BENCH_SVM_SETS_H
#define BENCH_SVM_SETS_H

#include "gpubench_workload.h"

typedef enum {
    SVM_PAPER, /* two equally likely classes, with features N(+-0.018, 0.1^2) */
    SVM_RINGS, /* uniform on [-1, 1], positive where the mean square exceeds 1/3, 5% flipped */
} svm_distribution;

/* Turns a file that has just been added into such a set. */
void svm_make_set(gb_file *file, svm_distribution distribution);

#endif
