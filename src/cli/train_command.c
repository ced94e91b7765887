/* gpubench train: svm-train's command line and output, on either side. */
#include "base/files.h"
#include "base/host.h"
#include "base/notes.h"
#include "base/span.h"
#include "cli/svm_training.h"

#include <math.h>
#include <stdlib.h>

enum { SLOW_PROBLEM_ROWS = 1000 }; /* smaller ones are solved sooner than their reports are shown */
enum { CALIBRATED_TRAININGS = 4 }; /* about what -b 1 costs */

typedef struct {
    double cost, gamma, epsilon;
    uint64_t folds;
} train_options;

#define FIELD(name) .offset = offsetof(train_options, name)

static const option rows[] = {
    {"cost", 'c', OPTION_REAL, FIELD(cost), .initial = "1", .above_min = true, .value_name = "C",
     .help = "the cost of a training error"},
    {"gamma", 'g', OPTION_REAL, FIELD(gamma), .value_name = "G",
     .help = "the kernel's gamma (default, also at 0: 1 / the largest index)"},
    {"epsilon", 'p', OPTION_REAL, FIELD(epsilon), .initial = "0.1", .value_name = "P",
     .help = "in regression, errors up to this size cost nothing"},
    {"folds", 'v', OPTION_WHOLE, FIELD(folds), .min = 2, .value_name = "N",
     .help = "cross-validate in N folds, and write no model"},
    {0},
};

/* A mistyped name shows here, as a class with few rows. */
static void print_class_names(const svm_training *job) {
    for (size_t i = 0; i < job->encoding.class_name_count; i++) {
        size_t count = 0;
        for (size_t row = 0; row < job->data.features.rows; row++)
            count += job->data.labels[row] == (double)i;
        printf("class %zu = %s, rows = %zu\n", i,
               io_show(io_span_of(job->encoding.class_names[i])).text, count);
    }
}

static void print_report(void *unused, const gb_svm_report *report) {
    (void)unused;
    const gb_svm_solution *solution = &report->solution;
    printf("optimization %s, #iter = %llu\n", report->converged ? "finished" : "stopped short",
           (unsigned long long)solution->iterations);
    printf("solver = %s, KKT gap = %g\n", solution->solver, solution->kkt_gap);
    if (!isnan(report->nu))
        printf("nu = %f\n", report->nu);
    printf("obj = %f, rho = %f\n", solution->objective, solution->rho);
    printf("nSV = %zu, nBSV = %zu\n", report->support_vectors, report->bounded_vectors);
    if (report->rows >= SLOW_PROBLEM_ROWS)
        fflush(stdout);
}

static gb_status cross_validate(const svm_training *job, size_t folds) {
    const gb_rows *samples = &job->rows;
    if (job->model_path != job->default_model_path)
        io_note("-v writes no model, so %s is left as it is", job->model_path);
    double *predictions = gb_host_allocate(samples->rows, sizeof *predictions);
    if (!predictions)
        return GB_NO_MEMORY;
    gb_status status =
        (job->tool.probability ? gb_svm_cross_validate_calibrated : gb_svm_data_cross_validate)(
            job->set, &job->parameters, job->data.labels, folds, 1, predictions);
    if (status == GB_OK || status == GB_NOT_CONVERGED) {
        svm_score score = svm_score_of(predictions, job->data.labels, samples->rows);
        if (job->parameters.task == GB_SVM_CLASSIFY)
            printf("Cross Validation Accuracy = %g%%\n",
                   100 * (double)score.correct / (double)samples->rows);
        else
            printf("Cross Validation Mean squared error = %g\n"
                   "Cross Validation Squared correlation coefficient = %g\n",
                   score.mean_squared_error, score.squared_correlation);
    }
    free(predictions);
    return status;
}

static gb_status train(svm_training *job, const train_options *options) {
    if (options->folds == 0)
        GB_TRY(io_check_writable(job->model_path));
    GB_TRY(svm_training_read(job));
    if (!job->tool.quiet)
        print_class_names(job);
    job->parameters.c = options->cost;
    job->parameters.gamma =
        options->gamma > 0 ? options->gamma : io_svm_default_gamma(&job->encoding);
    job->parameters.epsilon = options->epsilon;
    job->parameters.observer = job->tool.quiet ? NULL : print_report;
    GB_TRY(svm_training_narrow(job));
    size_t folds = svm_usable_folds(job, options->folds);
    double trainings = (folds > 0 ? svm_cost_of_folds(folds) : 1) *
                       (job->tool.probability ? CALIBRATED_TRAININGS : 1);
    GB_TRY(svm_training_start(job, trainings, svm_threads(&job->tool)));
    return folds > 0 ? cross_validate(job, folds) : svm_training_save(job);
}

static int parse_and_train(const command *self, svm_training *job, int count, char **words) {
    train_options options = {0};
    int exit_code;
    if (!svm_training_parse(self, job, (option_group){rows, &options}, &count, words, &exit_code))
        return exit_code;
    if (svm_training_take_paths(self, job, count, words, options.folds == 0) != GB_OK)
        return command_refuse(self);
    gb_status status = train(job, &options);
    return status == GB_OK ? EXIT_DONE : command_fail(status);
}

static int run(const command *self, int count, char **words) {
    svm_training job = {0};
    int exit_code = parse_and_train(self, &job, count, words);
    svm_training_close(&job);
    return exit_code;
}

const command train_command = {
    .name = "train",
    .summary = "Train an SVM, as LIBSVM's svm-train does.",
    .usage = "[options] [-wLABEL WEIGHT]... DATA [MODEL]",
    .description =
        "DATA is a LIBSVM file, or a table with a label column of numbers or text. MODEL is\n"
        "written in LIBSVM's format; by default it is DATA's name with .model added, in the\n"
        "current folder. -wLABEL WEIGHT multiplies C for one class. The side that should\n"
        "finish first is used. A solver that stops short of the tolerance says so and exits 3.",
    .example = "gpubench train -c 100 -g 0.5 a9a a9a.model\n"
               "gpubench train --label status --scale -wFailure 3 -v 5 slopes.csv",
    .run = run,
};
