/* What each back end implements for the SVM: data sets that solve batches of problems, and models
 * that predict. Checking arguments, choosing between dense and sparse storage, and splitting many
 * classes into pairs happen above the back ends.
 *
 * The arrays that a data set or a model was opened on stay valid until it is closed, but not the
 * struct that named them. Most handles serve one call, so opening and closing must cost little.
 * Nothing here is empty: there are rows, problems and support vectors.
 *
 * Values are not yet known to be finite. The step that reads them anyway refuses NaN and infinity
 * with GB_INVALID, and the caller then finds and names the place. */
#ifndef GB_SVM_SOLVER_H
#define GB_SVM_SOLVER_H

#include "compute/svm/kernel.h"

/* `where` covers rows->values and rows->columns. Leaves nothing to close after a failure. */
typedef gb_status gb_svm_open_data_function(void *context, gb_location where, const gb_rows *rows,
                                            void **data);

/* Writes each problem's coefficients, and `solution` and `converged` in its report. Stopping short
 * is no failure here. A problem's `start` is a hint, which a method may pass over. */
typedef gb_status gb_svm_solve_function(void *context, void *data, const gb_svm_batch *batch,
                                        gb_svm_report *reports);

/* `where` covers the vectors' values and columns, and the coefficients. */
typedef gb_status gb_svm_open_model_function(void *context, gb_location where,
                                             const gb_svm_contents *contents, void **model);

typedef struct {
    gb_rows rows;      /* with the precision, storage and features of the model's vectors */
    gb_location where; /* of the rows' values and columns, and of both outputs */
    bool in_double;    /* kernel values in float would not do */
    bool is_only;      /* the model serves no other query, so preparing it must pay at once */
    /* One of these may be NULL. Finiteness need be checked only if predictions are wanted: that of
     * rows and vectors (GB_INVALID), and that of decision values (GB_FAILED). */
    double *predictions; /* for each row, gb_svm_vote() of its decision values */
    double *values;      /* for each row, one for each pair of classes, in LIBSVM's order */
} gb_svm_query;

typedef gb_status gb_svm_predict_function(void *context, void *model, const gb_svm_query *query);

/* Closes a data set or a model. */
typedef gb_status gb_svm_close_function(void *context, void *handle);

gb_svm_open_data_function gb_cpu_svm_open_data;
gb_svm_solve_function gb_cpu_svm_solve;
gb_svm_open_model_function gb_cpu_svm_open_model;
gb_svm_predict_function gb_cpu_svm_predict;
gb_svm_close_function gb_cpu_svm_close_data, gb_cpu_svm_close_model;

GB_API gb_svm_open_data_function gb_cuda_svm_open_data;
GB_API gb_svm_solve_function gb_cuda_svm_solve;
GB_API gb_svm_open_model_function gb_cuda_svm_open_model;
GB_API gb_svm_predict_function gb_cuda_svm_predict;
GB_API gb_svm_close_function gb_cuda_svm_close_data, gb_cuda_svm_close_model;

static inline size_t gb_svm_pair_count(size_t class_count) {
    return class_count * (class_count - 1) / 2;
}

/* The label that wins most pairs, or the regression's value. A tie goes to the earlier class, as in
 * LIBSVM. `votes` is room for class_count numbers. */
static inline double gb_svm_vote(const gb_svm_contents *model, const double *values,
                                 uint32_t *votes) {
    if (model->task == GB_SVM_REGRESS)
        return values[0];
    for (size_t i = 0; i < model->class_count; i++)
        votes[i] = 0;
    size_t winner = 0;
    for (size_t first = 0; first < model->class_count; first++) {
        uint32_t wins = votes[first];
        for (size_t second = first + 1; second < model->class_count; second++) {
            uint32_t won = *values++ > 0;
            wins += won;
            votes[second] += 1 - won;
        }
        votes[first] = wins;
        if (wins > votes[winner])
            winner = first;
    }
    return model->labels[winner];
}

#endif
