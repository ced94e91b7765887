/* The steps of training that the public calls share, after they have checked their arguments. */
#ifndef GB_SVM_TRAINING_H
#define GB_SVM_TRAINING_H

#include "compute/svm/classes.h"
#include "compute/svm/contents.h"
#include "compute/svm/folds.h"
#include "compute/svm/rows.h"

struct gb_svm_data {
    gb_device *device;
    gb_location where;
    gb_rows given;
    gb_rows copy; /* on the host: in the other storage, or fetched from the card; else empty */
    gb_svm_kernel kernel; /* but for its gamma */
    void *handle;         /* the back end's */
};

/* The data set behind one of the calls that take gb_samples. */
gb_status gb_svm_open_samples(gb_device *device, gb_location where,
                              const gb_svm_parameters *parameters, const gb_samples *samples,
                              const double *labels, gb_svm_data **data);

/* The rows on the host, to take support vectors or a fold from. */
gb_status gb_svm_host_rows(gb_svm_data *data, const gb_rows **rows);

/* A problem between these two labels, with no rows yet. */
gb_svm_problem gb_svm_pose(const gb_svm_data *data, const gb_svm_parameters *parameters,
                           double positive_label, double negative_label);

/* Remembers the problems that stopped short, so that the others can still be solved. */
typedef struct {
    size_t problems, stopped_short;
    double largest_gap, tolerance;
} gb_svm_shortfall;

/* GB_NOT_CONVERGED, naming the largest gap, if any problem stopped short. */
gb_status gb_svm_shortfall_status(const gb_svm_shortfall *shortfall);

/* Solves them on the device. Stopping short goes to `shortfall`, not to the status. */
gb_status gb_svm_run(gb_svm_data *data, const gb_svm_batch *batch, gb_svm_report *reports,
                     gb_svm_shortfall *shortfall);

/* Trains on the grouped rows: two classes or more, or one group for regression. Of the vectors it
 * gives only their number and `support`. `model` needs gb_svm_contents_free() also after a
 * failure. */
gb_status gb_svm_fit(gb_svm_data *data, const gb_svm_parameters *parameters, const double *labels,
                     const gb_svm_classes *classes, gb_svm_shortfall *shortfall,
                     gb_svm_contents *model);

/* Thousands of classes are usually regression targets. Their tables could be granted and then
 * exhaust the machine as they fill. */
gb_status gb_svm_check_room(size_t class_count, size_t rows, double more_bytes);

/* Room for a batch. The problems' rows, targets and coefficients lie end to end. */
typedef struct {
    size_t row_capacity, problem_capacity;
    gb_svm_problem *problems;
    gb_svm_report *reports;
    uint32_t *subsets;
    double *targets, *solved;
} gb_svm_room;

/* gb_svm_fit() in two steps, for a caller that solves the problems in between. They fill the room,
 * which needs gb_svm_room_free() also after a failure. */
gb_status gb_svm_pose_all(gb_svm_data *data, const gb_svm_parameters *parameters,
                          const double *labels, const gb_svm_classes *classes, gb_svm_room *room);
gb_status gb_svm_assemble(const gb_svm_classes *classes, const gb_svm_problem *problems,
                          const gb_svm_report *reports, gb_svm_contents *model);
void gb_svm_room_free(gb_svm_room *room);

/* Copies a fitted model's vectors out of its training rows. */
gb_status gb_svm_fetch_vectors(gb_svm_data *data, gb_svm_contents *model);

/* Fetches them, and predicts the listed rows of the data set: by their chances, if it has those. */
gb_status gb_svm_predict_listed(gb_svm_data *data, gb_svm_contents *model, const uint32_t *listed,
                                size_t count, double *predictions);

/* Gives a classifier that was fitted to these classes a sigmoid for each pair. */
gb_status gb_svm_calibrate_classes(gb_svm_data *data, const gb_svm_parameters *parameters,
                                   const gb_svm_classes *classes, gb_svm_dice *dice,
                                   gb_svm_shortfall *shortfall, gb_svm_contents *model);

/* NULL if the predictor only borrows its model. */
gb_svm_contents *gb_svm_own_contents(gb_svm_predictor *predictor);

/* A predictor that frees `model` when it is closed, or at once after a failure. */
gb_status gb_svm_adopt(gb_device *device, gb_svm_contents *model, gb_svm_predictor **predictor);

#endif
