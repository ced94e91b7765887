/* libgpubench's support vector machines. Include gpubench.h, which includes this file. */
#ifndef GPUBENCH_SVM_H
#define GPUBENCH_SVM_H

#ifdef __cplusplus
extern "C" {
#endif

/* Dense rows, one after another, as float (GB_F32) or double (GB_F64). */
typedef struct {
    size_t rows, features;
    gb_precision precision;
    const void *values;
} gb_samples;

typedef enum { GB_SVM_CLASSIFY, GB_SVM_REGRESS } gb_svm_task;

/* GB_SVM_SMO is LIBSVM's method, on the CPU only. */
typedef enum { GB_SVM_FASTEST, GB_SVM_SMO } gb_svm_solver;

/* An RBF model in LIBSVM's layout. Regression counts as two classes, with class_sizes NULL. */
typedef struct {
    gb_svm_task task;
    double gamma;
    size_t class_count;
    const double *labels;       /* class_count; always on the host */
    const size_t *class_sizes;  /* support vectors of each class; always on the host */
    const double *rho;          /* one for each pair of classes; always on the host */
    gb_samples vectors;         /* grouped by class */
    const double *coefficients; /* class_count - 1 rows of vectors.rows */
} gb_svm_model;

#ifdef __cplusplus
}
#endif

#endif
