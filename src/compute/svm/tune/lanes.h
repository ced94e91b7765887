/* A path is the points of a grid that differ only in C. A lane follows one on one fold, from the
 * smallest C up, so that each of its solutions can start from the last. */
#ifndef GB_SVM_TUNE_LANES_H
#define GB_SVM_TUNE_LANES_H

#include "compute/svm/folds.h"
#include "compute/svm/training.h"

typedef struct {
    uint32_t *rows; /* those to train on, and then those held out */
    size_t kept, held;
    gb_svm_classes classes;
    gb_svm_room posed; /* at C = 1; empty if one class is all there is to train on */
} svm_fold;

/* Folds that are on the device together. Their row numbers are those of `data`. */
typedef struct {
    svm_fold *folds;
    size_t count;
    gb_svm_data *data;
    const double *labels;
    /* With scaling, `data` is this: a copy of all rows for each fold, one after another. */
    gb_svm_data *stack;
    void *stacked_values;
    double *stacked_labels;
} svm_fold_set;

typedef struct {
    gb_svm_data *data;
    const gb_svm_parameters *parameters;
    const double *labels;
    gb_svm_folds folds;
    bool scale;
} svm_validation;

/* fold_set.c. The set needs closing also after a failure. */
gb_status gb_svm_fold_set_open(const svm_validation *whole, size_t first, size_t count,
                               svm_fold_set *set);
void gb_svm_fold_set_close(svm_fold_set *set);

typedef struct {
    const svm_fold *fold;
    gb_svm_problem *problems; /* these two have one for each of the fold's */
    gb_svm_report *reports;
    double *coefficients, *starts;
    double *predictions; /* of the held-out rows */
    bool is_solved, is_predicted;
} svm_lane;

/* lanes.c. A lane needs closing also after a failure. */
gb_status gb_svm_lane_open(const svm_fold *fold, svm_lane *lane);
void gb_svm_lane_close(svm_lane *lane);

/* Moves a problem to the path's next point, and says whether it must be solved again. */
bool gb_svm_lane_advance(svm_lane *lane, size_t problem, const gb_svm_parameters *point);

/* Once those are solved. */
gb_status gb_svm_lane_predict(svm_lane *lane, gb_svm_data *data);

/* warm_start.c. Writes a feasible start for `next`, from the solution at smaller bounds. */
void gb_svm_warm_start(const gb_svm_problem *solved, double objective, const gb_svm_problem *next,
                       double *start);

#endif
