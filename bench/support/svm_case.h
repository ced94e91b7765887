/* What the two SVM workloads share: options, data, and the scoring of predictions. */
#ifndef BENCH_SVM_CASE_H
#define BENCH_SVM_CASE_H

#include "bench/support/svm_reference.h"
#include "io/svm_encoding.h"
#include "io/svm_features.h"

typedef struct {
    uint64_t train_size;
    int distribution, task, solver;
    double cost, gamma, epsilon, tolerance, megabytes;
    const char *label, *ignore;
    bool scale;
} svm_options;

/* The first row is --train-size, which only prediction has. */
extern const option svm_option_rows[];

static inline const svm_options *svm_options_of(const case_spec *spec) {
    return (const svm_options *)spec->parameters;
}

gb_svm_parameters svm_parameters_of(const case_spec *spec);
gb_status svm_accept_case(const case_spec *spec);

/* The generated training set, then the held-out set. */
size_t svm_recipes(const case_spec *spec, size_t training_rows, size_t held_out_rows,
                   io_recipe recipes[MAX_CASE_FILES]);
double svm_memory_needed(const case_spec *spec, size_t training_rows, size_t held_out_rows);

/* Both sets have the same features. A user need not give a held-out set: then it has no rows. */
typedef struct {
    io_samples training, held_out;
} svm_data;

/* `data` starts zeroed, and needs svm_data_free() also after a failure. */
gb_status svm_data_read(const case_spec *spec, const char *const *paths, size_t path_count,
                        svm_data *data);
void svm_data_free(svm_data *data);

/* Refuses so many classes that a decision value for each pair and row would not fit in memory. */
gb_status svm_check_room_for_values(size_t rows, size_t class_count);

/* Chains like io_checksum(). */
uint64_t svm_checksum(uint64_t previous, const io_samples *set, gb_precision precision);

/* Scores `rows` rows of decision values against `truth`, unless that is NULL. Adds the quality
 * "accuracy" or "mean_squared_error", with "training_" before it unless the rows are held out. */
void svm_add_score(check_outcome *outcome, const gb_svm_model *model, const double *values,
                   const double *truth, size_t rows, bool held_out);

#endif
