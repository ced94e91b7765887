/* gpubench train: svm-train's command line and output, on either side. */
#include "cli/svm_tool.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/status.h"
#include "cli/svm_side.h"
#include "compute/svm/rows.h"
#include "io/libsvm/svm_model.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { C_SVC = 0, EPSILON_SVR = 3, RBF = 2, PRECOMPUTED = 4 };
enum { SLOW_PROBLEM_ROWS = 1000 }; /* smaller ones are solved sooner than their reports are shown */
enum { CALIBRATED_TRAININGS = 4 }; /* about what -b 1 costs */
enum { AUTOMATIC, SINGLE, DOUBLE };

typedef struct {
    uint64_t type, kernel, degree, folds;
    double cost, gamma, coef0, epsilon, tolerance, megabytes;
    int solver, precision;
    bool scale;
    const char *one_hot;
} train_options;

static const char *const solvers[] = {"fastest", "smo", NULL};
static const char *const precisions[] = {"auto", "f32", "f64", NULL};

#define FIELD(name) .offset = offsetof(train_options, name)

static const option rows[] = {
    {"type", 's', OPTION_WHOLE, FIELD(type), .initial = "0", .max = 4, .value_name = "0|3",
     .help = "0 is C-SVC, for classes; 3 is epsilon-SVR, for regression"},
    {"kernel", 't', OPTION_WHOLE, FIELD(kernel), .initial = "2", .max = 4, .value_name = "0-3",
     .help = "0 is a.b; 1 is (G a.b + R)^D; 2 is exp(-G |a - b|^2); 3 is tanh(G a.b + R)"},
    {"degree", 'd', OPTION_WHOLE, FIELD(degree), .initial = "3", .max = INT_MAX, .value_name = "D",
     .help = "of the polynomial kernel"},
    {"coef0", 'r', OPTION_REAL, FIELD(coef0), .initial = "0", .min = -INFINITY, .value_name = "R",
     .help = "of the polynomial and sigmoid kernels"},
    {"cost", 'c', OPTION_REAL, FIELD(cost), .initial = "1", .above_min = true, .value_name = "C",
     .help = "the cost of a training error"},
    {"gamma", 'g', OPTION_REAL, FIELD(gamma), .value_name = "G",
     .help = "the kernel's gamma (default, also at 0: 1 / the largest index)"},
    {"epsilon", 'p', OPTION_REAL, FIELD(epsilon), .initial = "0.1", .value_name = "P",
     .help = "in regression, errors up to this size cost nothing"},
    {"tolerance", 'e', OPTION_REAL, FIELD(tolerance), .initial = "0.001", .above_min = true,
     .value_name = "E", .help = "the KKT gap at which training stops"},
    {"memory", 'm', OPTION_REAL, FIELD(megabytes), .max = 1e12, .above_min = true,
     .value_name = "MB",
     .help = "working memory (default: half of what is free; on the host at most 2048)"},
    {"folds", 'v', OPTION_WHOLE, FIELD(folds), .min = 2, .value_name = "N",
     .help = "cross-validate in N folds, and write no model"},
    {"scale", 0, OPTION_FLAG, FIELD(scale),
     .help = "map each feature's range to [-1, 1], here and in predict"},
    {"one-hot", 0, OPTION_TEXT, FIELD(one_hot), .value_name = "COLUMNS",
     .help = "a table's columns of text, each of whose values becomes a feature of 0 or 1"},
    {"solver", 0, OPTION_CHOICE, FIELD(solver), .initial = "fastest", .choices = solvers,
     .help = "smo is LIBSVM's method, on the CPU"},
    {"precision", 0, OPTION_CHOICE, FIELD(precision), .initial = "auto", .choices = precisions,
     .help = "of the features; auto takes f32 where rounding them is harmless"},
    {0},
};

typedef struct {
    train_options options;
    svm_tool_options tool;
    const char *data_path, *model_path;
    char default_model_path[PATH_MAX];
    const char **weighted_labels; /* as typed after -w */
    gb_svm_weight *weights;
    size_t weight_count;
    io_samples data;
    io_svm_encoding encoding;
    gb_precision precision;
    gb_svm_parameters parameters;
    gb_svm_kernel kernel;
    gb_device *device;
    gb_svm_data *set;
} training;

static bool read_number(const char *text, double *value) {
    io_number number = io_parse_double(text, text + strlen(text), value);
    return number.outcome == IO_NUMBER_OK && *number.end == '\0';
}

/* -wLABEL WEIGHT has no fixed name, so it leaves the words before the table of options sees them.
 */
static gb_status take_weights(training *job, int *count, char **words) {
    job->weighted_labels = gb_host_allocate((size_t)*count, sizeof *job->weighted_labels);
    job->weights = gb_host_allocate((size_t)*count, sizeof *job->weights);
    if (!job->weighted_labels || !job->weights)
        return GB_NO_MEMORY;
    int kept = 0;
    bool only_operands = false;
    for (int i = 0; i < *count; i++) {
        only_operands |= strcmp(words[i], "--") == 0;
        if (only_operands || strncmp(words[i], "-w", 2) != 0) {
            words[kept++] = words[i];
            continue;
        }
        double weight = 0;
        if (!words[i][2] || i + 1 == *count || !read_number(words[i + 1], &weight) || weight <= 0)
            return gb_fail(GB_INVALID, "%s needs a label and a weight above 0, as in -w1 10",
                           words[i]);
        job->weighted_labels[job->weight_count] = words[i++] + 2;
        job->weights[job->weight_count++].weight = weight;
    }
    *count = kept;
    return GB_OK;
}

static gb_status check_options(training *job) {
    static const char *const types[] = {"C-SVC", "nu-SVC", "one-class SVM", "epsilon-SVR",
                                        "nu-SVR"};
    const train_options *options = &job->options;
    if (options->type != C_SVC && options->type != EPSILON_SVR)
        return gb_fail(GB_INVALID, "-s %d (%s) is not supported: use -s 0 (C-SVC) or -s 3 (%s)",
                       (int)options->type, types[options->type], types[EPSILON_SVR]);
    if (options->kernel == PRECOMPUTED)
        return gb_fail(GB_INVALID, "-t 4 (the precomputed kernel) is not supported: use -t 0 to 3");
    if (options->type == EPSILON_SVR && job->weight_count > 0)
        return gb_fail(GB_INVALID, "-w weighs classes, and regression (-s 3) has none");
    return svm_check_side(&job->tool, options->solver == GB_SVM_SMO ? "--solver smo" : NULL);
}

static gb_status take_paths(training *job, int count, char **operands) {
    if (count < 1 || count > 2)
        return gb_fail(GB_INVALID, "train needs a data file and, optionally, a name for the model");
    job->data_path = operands[0];
    job->model_path = count == 2 ? operands[1] : job->default_model_path;
    GB_TRY(io_claim_input(job->data_path));
    if (job->options.folds > 0)
        return GB_OK;
    if (count == 1 && strcmp(job->data_path, "-") == 0)
        return gb_fail(GB_INVALID, "data from standard input needs a name for the model");
    const char *slash = strrchr(job->data_path, '/');
    snprintf(job->default_model_path, sizeof job->default_model_path, "%s.model",
             slash ? slash + 1 : job->data_path);
    return GB_OK;
}

/* A mistyped name shows here, as a class with few rows. */
static void print_class_names(const training *job) {
    for (size_t i = 0; i < job->encoding.class_name_count; i++) {
        size_t count = 0;
        for (size_t row = 0; row < job->data.features.rows; row++)
            count += job->data.labels[row] == (double)i;
        printf("class %zu = %s, rows = %zu\n", i,
               io_show(io_span_of(job->encoding.class_names[i])).text, count);
    }
}

static void find_weighted_classes(training *job) {
    for (size_t i = 0; i < job->weight_count; i++) {
        double label = io_svm_label_of(&job->encoding, job->weighted_labels[i]);
        size_t row = 0;
        while (row < job->data.features.rows && job->data.labels[row] != label)
            row++;
        if (row == job->data.features.rows)
            io_note("-w%s has no effect: %s has no such class", job->weighted_labels[i],
                    job->data_path);
        job->weights[i].label = label;
    }
}

/* Moving a row by d changes its kernel values by at most d sqrt(gamma), and a support vector
 * multiplies that by up to C. It must stay far below the tolerance. Other kernels than RBF have no
 * such bound. */
static bool rounding_is_harmless(const gb_rows *features, const gb_svm_parameters *parameters,
                                 bool radial) {
    double c = parameters->c;
    for (size_t i = 0; i < parameters->weight_count; i++)
        c = fmax(c, parameters->c * parameters->weights[i].weight);
    double limit = fmin(1e-6, parameters->tolerance / 100 / c);
    const double *value = features->values;
    for (size_t i = 0; i < features->rows; i++) {
        double squares = 0;
        for (size_t k = gb_rows_start(features, i); k < gb_rows_start(features, i + 1);
             k++, value++)
            squares += (*value - (float)*value) * (*value - (float)*value);
        if (!(radial ? parameters->gamma * squares <= limit * limit : squares == 0))
            return false;
    }
    return true;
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

static gb_status prepare(training *job) {
    const train_options *options = &job->options;
    io_svm_reading reading = {.precision = options->precision == SINGLE ? GB_F32 : GB_F64,
                              .task = options->type == C_SVC ? GB_SVM_CLASSIFY : GB_SVM_REGRESS,
                              .label_column = job->tool.label,
                              .ignored_columns = job->tool.ignore,
                              .one_hot_columns = options->one_hot,
                              .table = &job->tool.table,
                              .scale = options->scale,
                              .may_be_sparse = true};
    GB_TRY(io_read_training_set(job->data_path, &reading, &job->data, &job->encoding));
    if (!job->tool.quiet)
        print_class_names(job);
    find_weighted_classes(job);
    gb_rows features = io_feature_rows(&job->data, reading.precision);
    job->parameters = (gb_svm_parameters){
        .task = reading.task,
        .solver = (gb_svm_solver)options->solver,
        .c = options->cost,
        .gamma = options->gamma > 0 ? options->gamma : io_svm_default_gamma(&job->encoding),
        .epsilon = options->epsilon,
        .tolerance = options->tolerance,
        .memory_budget = (size_t)ceil(ldexp(options->megabytes, 20)),
        .weights = job->weights,
        .weight_count = job->weight_count,
        .observer = job->tool.quiet ? NULL : print_report,
    };
    static const gb_svm_kernel_type types[] = {GB_SVM_LINEAR, GB_SVM_POLYNOMIAL, GB_SVM_RBF,
                                               GB_SVM_SIGMOID};
    job->kernel = (gb_svm_kernel){types[options->kernel], (unsigned)options->degree,
                                  job->parameters.gamma, options->coef0};
    bool narrow = options->precision == AUTOMATIC &&
                  rounding_is_harmless(&features, &job->parameters, options->kernel == RBF);
    job->precision = narrow ? GB_F32 : reading.precision;
    return io_reshape_samples(&job->data, reading.precision, job->precision, features.features);
}

static gb_status cross_validate(const training *job, const gb_rows *samples) {
    if (job->model_path != job->default_model_path)
        io_note("-v writes no model, so %s is left as it is", job->model_path);
    if (job->options.folds > samples->rows)
        io_note("there are more folds than rows, so each of the %zu rows is a fold", samples->rows);
    double *predictions = gb_host_allocate(samples->rows, sizeof *predictions);
    if (!predictions)
        return GB_NO_MEMORY;
    gb_status status =
        (job->tool.probability ? gb_svm_cross_validate_calibrated : gb_svm_data_cross_validate)(
            job->set, &job->parameters, job->data.labels, job->options.folds, 1, predictions);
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

static gb_status train_and_save(const training *job) {
    gb_svm_predictor *predictor;
    gb_status status = gb_svm_data_train(job->set, &job->parameters, job->data.labels, &predictor);
    if (status != GB_OK && status != GB_NOT_CONVERGED)
        return status;
    char shortfall[GB_MESSAGE_SIZE];
    snprintf(shortfall, sizeof shortfall, "%s", gb_last_error());
    gb_status calibrated = job->tool.probability ? gb_svm_calibrate(job->set, &job->parameters,
                                                                    job->data.labels, 1, predictor)
                                                 : GB_OK;
    if (calibrated == GB_NOT_CONVERGED)
        io_note("in the folds for the probabilities, %s", gb_last_error());
    else if (calibrated != GB_OK) {
        gb_svm_predictor_close(predictor);
        return calibrated;
    }
    const gb_svm_contents *model = gb_svm_predictor_contents(predictor);
    if (!job->tool.quiet)
        svm_print_error_scale(stdout, model);
    if (!job->tool.quiet && model->task == GB_SVM_CLASSIFY)
        printf("Total nSV = %zu\n", model->vectors.rows);
    gb_status written = io_write_svm_model(job->model_path, model, &job->encoding);
    gb_svm_predictor_close(predictor);
    if (written != GB_OK)
        return GB_FAILED;
    if (status == GB_NOT_CONVERGED)
        gb_set_error("%s; %s holds the model as far as it got", shortfall, job->model_path);
    return status;
}

static gb_status train(training *job) {
    if (job->options.folds == 0)
        GB_TRY(io_check_writable(job->model_path));
    GB_TRY(prepare(job));
    gb_rows samples = io_feature_rows(&job->data, job->precision);
    double folds = (double)gb_min(job->options.folds, samples.rows);
    double trainings = (folds > 0 ? (folds - 1) * (folds - 1) / folds : 1) *
                       (job->tool.probability ? CALIBRATED_TRAININGS : 1);
    bool cpu_is_first = svm_side_is_free(&job->tool) &&
                        svm_cpu_trains_first(&samples, job->data.labels, &job->parameters,
                                             job->kernel, trainings, svm_threads(&job->tool));
    GB_TRY(svm_open_side(&job->tool, job->kernel.type, cpu_is_first, &job->device));
    GB_TRY(gb_svm_data_open(job->device, GB_HOST, &samples, &job->set));
    GB_TRY(
        gb_svm_data_use_kernel(job->set, job->kernel.type, job->kernel.degree, job->kernel.coef0));
    return job->options.folds > 0 ? cross_validate(job, &samples) : train_and_save(job);
}

static int parse_and_train(const command *self, training *job, int count, char **words) {
    const option_group groups[] = {{rows, &job->options},
                                   {svm_tool_rows, &job->tool},
                                   {io_table_option_rows, &job->tool.table},
                                   {0}};
    if (svm_sift_words(&count, words) != GB_OK || take_weights(job, &count, words) != GB_OK)
        return command_refuse(self);
    int operands, exit_code;
    if (!command_parse(self, groups, count, words, &operands, &exit_code))
        return exit_code;
    if (check_options(job) != GB_OK || take_paths(job, operands, words) != GB_OK)
        return command_refuse(self);
    gb_status status = train(job);
    return status == GB_OK ? EXIT_DONE : command_fail(status);
}

static int run(const command *self, int count, char **words) {
    training job = {0};
    int exit_code = parse_and_train(self, &job, count, words);
    gb_svm_data_close(job.set);
    gb_close(job.device);
    io_samples_free(&job.data);
    io_svm_encoding_free(&job.encoding);
    free(job.weighted_labels);
    free(job.weights);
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
