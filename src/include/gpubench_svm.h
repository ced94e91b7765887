/* libgpubench's support vector machines: C-SVC and epsilon-SVR as LIBSVM defines them, with the RBF
 * kernel exp(-gamma |a - b|^2) unless a handle is given another. Include gpubench.h, which includes
 * this file. */
#ifndef GPUBENCH_SVM_H
#define GPUBENCH_SVM_H

#include <stdint.h>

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

/* The rows with this label are bounded by weight * C. */
typedef struct {
    double label, weight;
} gb_svm_weight;

/* How one two-class or regression problem ended. */
typedef struct {
    double rho;       /* the decision value is sum(coefficient * kernel) - rho */
    double objective; /* of the dual, as LIBSVM prints it */
    double kkt_gap;
    uint64_t iterations;
    char solver[40]; /* names the method, and its arithmetic where that was double */
} gb_svm_solution;

/* What an observer is told about each problem that training solves. */
typedef struct {
    gb_svm_solution solution;
    bool converged;
    size_t rows, support_vectors, bounded_vectors;
    double nu; /* sum |coefficient| / (C * rows); NaN where the two classes' C differ */
} gb_svm_report;

/* Start from gb_svm_defaults(). */
typedef struct {
    gb_svm_task task;
    gb_svm_solver solver;
    double c, gamma;
    double epsilon;               /* regression: errors up to this size cost nothing */
    double tolerance;             /* the largest violation of the KKT conditions that may remain */
    size_t memory_budget;         /* bytes of working memory; 0 for the device's default */
    const gb_svm_weight *weights; /* classification; weights of one label multiply */
    size_t weight_count;
    void (*observer)(void *observer_data, const gb_svm_report *report); /* may be NULL */
    void *observer_data;
} gb_svm_parameters;

/* An RBF model in LIBSVM's layout. Regression counts as two classes, with labels and class_sizes
 * NULL. Pairs of classes run (0,1), (0,2), ..., (1,2), ...; in pair (i,j) the vectors of class i
 * take their coefficients from row j - 1, and those of class j from row i. */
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

/* LIBSVM's: classification, C 1, gamma 1 / features, epsilon 0.1, tolerance 0.001. */
GB_API gb_svm_parameters gb_svm_defaults(size_t features);

/* Trains on host arrays, with one label for each row. Many classes are trained one against one.
 * Classes keep the order in which they first appear, except that +1 comes before -1 when there are
 * no others. GB_OK and GB_NOT_CONVERGED give a model; any other status leaves it empty. */
GB_API gb_status gb_svm_train(gb_device *device, const gb_svm_parameters *parameters,
                              const gb_samples *samples, const double *labels, gb_svm_model *model);

/* Frees the arrays of a trained or empty model, and leaves it empty. */
GB_API void gb_svm_model_free(gb_svm_model *model);

/* Writes a label or a regression value for each row. All arrays are on the host. The rows may have
 * either precision; double is used where the model's coefficients are too large for float. */
GB_API gb_status gb_svm_predict(gb_device *device, const gb_svm_model *model,
                                const gb_samples *rows, double *predictions);

/* Predicts each row with a model trained on the other folds. Folds keep the classes' proportions;
 * with seed 1 they are the folds of svm-train -v. GB_NOT_CONVERGED still gives all predictions. */
GB_API gb_status gb_svm_cross_validate(gb_device *device, const gb_svm_parameters *parameters,
                                       const gb_samples *samples, const double *labels,
                                       size_t folds, unsigned seed, double *predictions);

/* The steps inside those calls, for a caller that keeps its own arrays ------------------------- */

/* Solves one problem, whose targets are +1 and -1 or the values to regress on. Writes one
 * coefficient for each row (y * alpha, or alpha - alpha*); it is exactly 0 unless the row is a
 * support vector. `where` covers samples->values; the other arrays are on the host. */
GB_API gb_status gb_svm_solve(gb_device *device, gb_location where,
                              const gb_svm_parameters *parameters, const gb_samples *samples,
                              const double *targets, double *coefficients,
                              gb_svm_solution *solution);

/* Writes, for each row, one decision value for each pair of classes; a positive value favours the
 * pair's first class. `where` covers the rows, the values, and the model's vectors and
 * coefficients. Rows and vectors must have one precision, and are not searched for NaN. */
GB_API gb_status gb_svm_decide(gb_device *device, gb_location where, const gb_svm_model *model,
                               const gb_samples *rows, double *values);

/* Handles: sparse rows, and data and models that stay on their device ----------------------------
 *
 * A handle borrows the arrays that it was opened on: leave them unchanged until it is closed, and
 * close it before its device. Closing NULL does nothing. */

/* Dense rows, or with `starts` compressed sparse rows: row i then has values[k] in columns[k] for
 * starts[i] <= k < starts[i + 1]. Columns count from 0, and rise within a row. */
typedef struct {
    size_t rows, features;
    gb_precision precision;
    const void *values;
    const size_t *starts; /* rows + 1, the first 0; always on the host */
    const uint32_t *columns;
} gb_rows;

typedef enum {
    GB_SVM_RBF,        /* exp(-gamma |a - b|^2) */
    GB_SVM_LINEAR,     /* a.b */
    GB_SVM_POLYNOMIAL, /* (gamma a.b + coef0)^degree */
    GB_SVM_SIGMOID     /* tanh(gamma a.b + coef0) */
} gb_svm_kernel_type;

typedef struct {
    gb_svm_kernel_type type;
    unsigned degree;
    double gamma, coef0;
} gb_svm_kernel;

/* Rows to train on. Host rows are kept dense or sparse, whichever suits them, however they were
 * given. Rows on a card are used as they are, and their columns are not checked. */
typedef struct gb_svm_data gb_svm_data;

GB_API gb_status gb_svm_data_open(gb_device *device, gb_location where, const gb_rows *rows,
                                  gb_svm_data **data);
GB_API void gb_svm_data_close(gb_svm_data *data);

/* The kernel for the calls that take gb_svm_parameters, which still give its gamma. RBF until then.
 * GB_UNSUPPORTED if the device lacks it. */
GB_API gb_status gb_svm_data_use_kernel(gb_svm_data *data, gb_svm_kernel_type type, unsigned degree,
                                        double coef0);

/* One two-class or regression problem on some rows of a data set. Its arrays are on the host. */
typedef struct {
    gb_svm_task task;
    gb_svm_kernel kernel;
    const uint32_t *subset;        /* the rows that take part, or NULL for all */
    size_t count;                  /* how many take part */
    const double *targets;         /* count: +1 or -1 (both occur), or what to regress on */
    double c_positive, c_negative; /* equal in regression */
    double epsilon;                /* 0 in classification */
    double tolerance;              /* bounds the KKT gap of the exact kernel, rounding included */
    const double *start;  /* NULL, or count coefficients to start from: in bounds, with sum 0 */
    double *coefficients; /* receives count: y * alpha, or alpha - alpha*; exact at 0 and +-C */
} gb_svm_problem;

typedef struct {
    const gb_svm_problem *problems;
    size_t count;
    gb_svm_solver solver;
    size_t memory_budget; /* bytes of working memory for them all; 0 for the device's default */
} gb_svm_batch;

/* Solves the problems, side by side where that is faster, and writes a report for each.
 * GB_NOT_CONVERGED still gives them all. */
GB_API gb_status gb_svm_solve_batch(gb_svm_data *data, const gb_svm_batch *batch,
                                    gb_svm_report *reports);

/* gb_svm_model's layout, with any kernel and with vectors that may be sparse. It may also have one
 * class and no vectors. */
typedef struct {
    gb_svm_task task;
    gb_svm_kernel kernel;
    size_t class_count;
    const double *labels;
    const size_t *class_sizes;
    const double *rho;
    gb_rows vectors;
    const double *coefficients;
    const uint32_t *support; /* each vector's row in the training data, if known; on the host */
    /* NULL, or LIBSVM's probA and probB for each pair, on the host. A regression has only the
     * first: the scale of its errors' Laplace distribution. */
    const double *probability_a, *probability_b;
} gb_svm_contents;

/* A model that stays on its device between predictions. */
typedef struct gb_svm_predictor gb_svm_predictor;

/* gb_svm_train() and gb_svm_cross_validate() on a data set. The predictor borrows nothing, and is
 * NULL unless the status is GB_OK or GB_NOT_CONVERGED. */
GB_API gb_status gb_svm_data_train(gb_svm_data *data, const gb_svm_parameters *parameters,
                                   const double *labels, gb_svm_predictor **predictor);
GB_API gb_status gb_svm_data_cross_validate(gb_svm_data *data, const gb_svm_parameters *parameters,
                                            const double *labels, size_t folds, unsigned seed,
                                            double *predictions);

/* Adds probabilities to a predictor that was trained with the same arguments, from five more
 * trainings. With seed 1 their folds are those of svm-train -b 1. */
GB_API gb_status gb_svm_calibrate(gb_svm_data *data, const gb_svm_parameters *parameters,
                                  const double *labels, unsigned seed, gb_svm_predictor *predictor);

/* Cross-validation that calibrates each fold's model and predicts the likeliest class, as
 * svm-train -b 1 -v does. A regression's predictions need no calibration. */
GB_API gb_status gb_svm_cross_validate_calibrated(gb_svm_data *data,
                                                  const gb_svm_parameters *parameters,
                                                  const double *labels, size_t folds, unsigned seed,
                                                  double *predictions);

/* `where` covers the vectors and the coefficients. */
GB_API gb_status gb_svm_predictor_open(gb_device *device, gb_location where,
                                       const gb_svm_contents *contents,
                                       gb_svm_predictor **predictor);
GB_API void gb_svm_predictor_close(gb_svm_predictor *predictor);

/* Valid until the predictor is closed. */
GB_API const gb_svm_contents *gb_svm_predictor_contents(const gb_svm_predictor *predictor);

/* Writes what gb_svm_predict() does to `predictions`, and what gb_svm_decide() does to `values`;
 * either may be NULL. `where` covers those two and the rows. Host rows may have any precision and
 * storage; rows on a card need those of the vectors. */
GB_API gb_status gb_svm_predictor_run(gb_svm_predictor *predictor, gb_location where,
                                      const gb_rows *rows, double *predictions, double *values);

/* Writes each row's likeliest label, which need not be the one with the most votes, and unless
 * `chances` is NULL its chance of each class, in the order of the model's labels. All on the host.
 */
GB_API gb_status gb_svm_predictor_chances(gb_svm_predictor *predictor, const gb_rows *rows,
                                          double *predictions, double *chances);

#ifdef __cplusplus
}
#endif

#endif
