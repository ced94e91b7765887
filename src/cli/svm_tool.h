/* What `train` and `predict` share. */
#ifndef CLI_SVM_TOOL_H
#define CLI_SVM_TOOL_H

#include "cli/command.h"
#include "io/svm_encoding.h"
#include "io/svm_features.h"

typedef struct {
    bool cpu, gpu, quiet;
    uint64_t device, threads, probability;
    const char *label, *ignore;
    io_table_options table;
} svm_tool_options;

extern const option svm_tool_rows[];

/* Takes out LIBSVM's -h 0|1, which would ask for help, and refuses its -n by name. */
gb_status svm_sift_words(int *count, char **words);

/* Refuses options that contradict each other. `needs_cpu` names one that chooses the CPU, or is
 * NULL. */
gb_status svm_check_side(svm_tool_options *options, const char *needs_cpu);

/* Whether the options leave the side open, and the CPU's threads. */
bool svm_side_is_free(const svm_tool_options *options);
int svm_threads(const svm_tool_options *options);

/* The side that was asked for; else the GPU, unless `cpu_is_first` or there is none that can do the
 * work. Says which and why, unless quiet. */
gb_status svm_open_side(const svm_tool_options *options, bool cpu_is_first, gb_device **device);

/* What a regression's probabilities amount to. Prints nothing for another model. */
void svm_print_error_scale(FILE *out, const gb_svm_contents *model);

typedef struct {
    size_t correct;
    double mean_squared_error, squared_correlation;
} svm_score;

svm_score svm_score_of(const double *predictions, const double *truth, size_t count);

#endif
