/* Choosing an SVM's C, gamma and epsilon by cross-validation on a grid. The rules of gpubench.h
 * hold here too. */
#ifndef GPUBENCH_TUNE_H
#define GPUBENCH_TUNE_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GB_SVM_AXIS_CAPACITY = 256, GB_SVM_MOST_POINTS = 100000 };

/* One value or more, which rise. */
typedef struct {
    size_t count;
    double values[GB_SVM_AXIS_CAPACITY];
} gb_svm_axis;

typedef enum {
    GB_SVM_ACCURACY,          /* the share of rows that are predicted right */
    GB_SVM_BALANCED_ACCURACY, /* the mean of each class's share */
    GB_SVM_MEAN_SQUARED_ERROR /* for regression */
} gb_svm_metric;

/* Start from gb_svm_grid_defaults(). */
typedef struct {
    gb_svm_axis c, gamma, epsilon; /* classification has one epsilon, and no use for it */
    gb_svm_metric metric;
    size_t folds;
    unsigned seed; /* with 1, the folds are those of svm-train -v */
    bool scale;    /* each fold maps the ranges of its own training rows to [-1, 1] */
    /* May be NULL. Called between batches; any status but GB_OK ends the search with it. */
    gb_status (*observer)(void *observer_data);
    void *observer_data;
} gb_svm_grid;

typedef enum {
    GB_SVM_WANTED,
    GB_SVM_LEFT_OUT, /* set by the caller, to divide a grid */
    GB_SVM_SCORED,
    GB_SVM_STOPPED_SHORT /* scored, though a solver did not reach the tolerance */
} gb_svm_point_state;

/* A grid's points are numbered with C changing fastest, then gamma, then epsilon. */
typedef struct {
    gb_svm_point_state state;
    double score;
} gb_svm_point;

static inline bool gb_svm_is_scored(gb_svm_point point) {
    return point.state == GB_SVM_SCORED || point.state == GB_SVM_STOPPED_SHORT;
}

static inline size_t gb_svm_point_count(const gb_svm_grid *grid) {
    return grid->c.count * grid->gamma.count * grid->epsilon.count;
}

/* `parameters` with the C, gamma and epsilon of a point. */
static inline gb_svm_parameters gb_svm_parameters_at(const gb_svm_grid *grid, size_t point,
                                                     gb_svm_parameters parameters) {
    parameters.c = grid->c.values[point % grid->c.count];
    parameters.gamma = grid->gamma.values[point / grid->c.count % grid->gamma.count];
    parameters.epsilon = grid->epsilon.values[point / grid->c.count / grid->gamma.count];
    return parameters;
}

/* The grid of LIBSVM's grid.py in 5 folds, with the epsilon and the usual metric of `parameters`.
 */
GB_API gb_svm_grid gb_svm_grid_defaults(const gb_svm_parameters *parameters);

/* Powers of 2, with exponents from `first` towards `last`. The step's sign does not matter. */
GB_API gb_status gb_svm_powers(double first, double last, double step, gb_svm_axis *axis);

/* What gb_svm_tune() would refuse about the grid itself. */
GB_API gb_status gb_svm_check_grid(const gb_svm_grid *grid);

/* Scores every point that is GB_SVM_WANTED, as zeroed points are, and leaves the others alone.
 * The C, gamma, epsilon and observer of `parameters` are not used. GB_NOT_CONVERGED still gives all
 * scores, and a failure keeps those that were finished. */
GB_API gb_status gb_svm_tune(gb_svm_data *data, const gb_svm_parameters *parameters,
                             const double *labels, const gb_svm_grid *grid, gb_svm_point *points);

/* The scored point with the best score, or SIZE_MAX if none is scored. Ties go to the smaller C,
 * then the smaller gamma, then the larger epsilon. */
GB_API size_t gb_svm_best_point(const gb_svm_grid *grid, const gb_svm_point *points);

#ifdef __cplusplus
}
#endif

#endif
