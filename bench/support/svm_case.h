/* What the SVM workloads share: options, data, and the scoring of predictions. */
#ifndef BENCH_SVM_CASE_H
#define BENCH_SVM_CASE_H

#include "bench/support/svm_reference.h"

/* The options and the metrics, and what else the workloads have in common. A search has no C and
 * gamma, and takes the RBF kernel. */
void svm_describe(gb_workload *workload);
void svm_describe_search(gb_workload *workload);

/* The same calls serve both sides. `set_up` and `tear_down` may be NULL. */
void svm_add_sides(gb_workload *workload, gb_function *run, gb_status (*set_up)(gb_call *),
                   void (*tear_down)(gb_call *));

gb_svm_parameters svm_parameters_of(const gb_case *problem);

gb_svm_kernel svm_kernel_of(const gb_case *problem);

/* A data set that trains with this kernel. */
gb_status svm_open_data(gb_device *device, gb_location where, const gb_rows *rows,
                        gb_svm_kernel kernel, gb_svm_data **data);

/* On all rows, until it is given a subset. */
gb_svm_problem svm_problem_of(const gb_svm_parameters *parameters, gb_svm_kernel kernel,
                              size_t count, const double *targets, double *coefficients);

/* In LIBSVM's order: as they first appear, but +1 before -1 where there are no others. Gives their
 * number. */
size_t svm_list_classes(const gb_labelled_samples *set, double *labels);

/* Adds the generated training set and, unless it has no rows, the held-out set. */
gb_status svm_declare(gb_case *problem, size_t training_rows, size_t held_out_rows);

/* Both sets have the same features. A user need not give a held-out set: then it has no rows. */
typedef struct {
    gb_labelled_samples training, held_out;
} svm_data;

/* Also adds them to the checksum. */
gb_status svm_data_read(gb_case *problem, svm_data *data);

/* Adds the rows as one input or, if they are sparse, two. Gives the first one's place. */
size_t svm_add_rows(gb_case *problem, const char *name, const char *columns_name,
                    const gb_rows *rows);
/* The same rows in a call's arrays. */
gb_rows svm_rows_at(const gb_call *call, size_t place, gb_rows rows);

static inline size_t svm_stored_values(const gb_rows *rows) {
    return rows->starts ? rows->starts[rows->rows] : rows->rows * rows->features;
}

/* The first class with the most wins over the others. */
double svm_elect(const gb_svm_contents *model, const double *values);

/* Refuses so many classes that a decision value for each pair and row would not fit in memory. */
gb_status svm_check_room_for_values(size_t rows, size_t class_count);

/* The accuracy or the mean squared error of `rows` rows of decision values; NaN if `truth` is NULL.
 */
double svm_score(const gb_svm_contents *model, const double *values, const double *truth,
                 size_t rows);
void svm_set_score(gb_outcome *outcome, gb_svm_task task, bool held_out, double score);

#endif
