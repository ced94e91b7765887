/* What `train` and `tune` share: options, the training file, the device and the saved model. */
#ifndef CLI_SVM_TRAINING_H
#define CLI_SVM_TRAINING_H

#include "cli/svm_tool.h"

#include <limits.h>

typedef struct {
    uint64_t type, kernel, degree;
    double coef0, tolerance, megabytes;
    int solver, precision;
    bool scale;
    const char *one_hot;
} svm_training_options;

/* Starts zeroed. The command sets the C, gamma, epsilon and observer of `parameters`. */
typedef struct {
    svm_training_options options;
    svm_tool_options tool;
    const char *data_path, *model_path;
    char default_model_path[PATH_MAX];
    const char **weighted_labels; /* as typed after -w */
    gb_svm_weight *weights;
    gb_svm_parameters parameters;
    gb_svm_kernel kernel; /* but for its gamma */
    io_samples data;
    io_svm_encoding encoding;
    gb_rows rows; /* of `data` */
    gb_device *device;
    gb_svm_data *set;
} svm_training;

/* command_parse(), with the command's own options added to the shared ones. */
bool svm_training_parse(const command *self, svm_training *job, option_group own, int *count,
                        char **words, int *exit_code);

/* DATA [MODEL]. Unless it `needs_model`, the model's name is only noted. */
gb_status svm_training_take_paths(const command *self, svm_training *job, int count,
                                  char **operands, bool needs_model);

gb_status svm_training_read(svm_training *job);

/* With --precision auto, rounds the rows to float if that is harmless at the parameters' C and
 * gamma. */
gb_status svm_training_narrow(svm_training *job);

/* Puts the rows on the side that should finish first, if the work is `trainings` times that of
 * the parameters, on so many threads. */
gb_status svm_training_start(svm_training *job, double trainings, int threads);

/* At most one for each row, with a note. */
size_t svm_usable_folds(const svm_training *job, size_t folds);
/* How many trainings on all rows a cross-validation is worth. */
double svm_cost_of_folds(size_t folds);

/* Trains and saves the model. With an observer, it also prints svm-train's last lines. */
gb_status svm_training_save(const svm_training *job);

void svm_training_close(svm_training *job);

#endif
