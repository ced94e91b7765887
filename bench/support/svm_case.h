/* What the two SVM workloads share: options, data, and the scoring of predictions. */
#ifndef BENCH_SVM_CASE_H
#define BENCH_SVM_CASE_H

#include "bench/support/svm_reference.h"

/* The options and the metrics, and what else the two workloads have in common. */
void svm_describe(gb_workload *workload, gb_function *run);

gb_svm_parameters svm_parameters_of(const gb_case *problem);

/* Adds the generated training set and the held-out set. */
gb_status svm_declare(gb_case *problem, size_t training_rows, size_t held_out_rows);

/* Both sets have the same features. A user need not give a held-out set: then it has no rows. */
typedef struct {
    gb_labelled_samples training, held_out;
} svm_data;

/* Also adds them to the checksum. */
gb_status svm_data_read(gb_case *problem, svm_data *data);

/* Refuses so many classes that a decision value for each pair and row would not fit in memory. */
gb_status svm_check_room_for_values(size_t rows, size_t class_count);

/* The accuracy or the mean squared error of `rows` rows of decision values; NaN if `truth` is NULL.
 */
double svm_score(const gb_svm_model *model, const double *values, const double *truth, size_t rows);
void svm_set_score(gb_outcome *outcome, gb_svm_task task, bool held_out, double score);

#endif
