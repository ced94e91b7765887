#include "cli/svm_training.h"

#include "base/claims.h"
#include "base/host.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/status.h"
#include "cli/svm_side.h"
#include "compute/svm/kernel.h"
#include "compute/svm/rows.h"
#include "io/libsvm/svm_model.h"

#include <math.h>
#include <stdlib.h>

enum { C_SVC = 0, EPSILON_SVR = 3, PRECOMPUTED = 4 };
enum { AUTOMATIC, SINGLE, DOUBLE };

static const char *const solvers[] = {"fastest", "smo", NULL};
static const char *const precisions[] = {"auto", "f32", "f64", NULL};

#define FIELD(name) .offset = offsetof(svm_training_options, name)

static const option rows[] = {
    {"type", 's', OPTION_WHOLE, FIELD(type), .initial = "0", .max = 4, .value_name = "0|3",
     .help = "0 is C-SVC, for classes; 3 is epsilon-SVR, for regression"},
    {"kernel", 't', OPTION_WHOLE, FIELD(kernel), .initial = "2", .max = 4, .value_name = "0-3",
     .help = "0 is a.b; 1 is (G a.b + R)^D; 2 is exp(-G |a - b|^2); 3 is tanh(G a.b + R)"},
    {"degree", 'd', OPTION_WHOLE, FIELD(degree), .initial = "3", .max = INT_MAX, .value_name = "D",
     .help = "of the polynomial kernel"},
    {"coef0", 'r', OPTION_REAL, FIELD(coef0), .initial = "0", .min = -INFINITY, .value_name = "R",
     .help = "of the polynomial and sigmoid kernels"},
    {"tolerance", 'e', OPTION_REAL, FIELD(tolerance), .initial = "0.001", .above_min = true,
     .value_name = "E", .help = "the KKT gap at which training stops"},
    {"memory", 'm', OPTION_REAL, FIELD(megabytes), .max = 1e12, .above_min = true,
     .value_name = "MB",
     .help = "working memory (default: half of what is free; on the host at most 2048)"},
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

static bool read_number(const char *text, double *value) {
    io_number number = io_parse_double(text, text + strlen(text), value);
    return number.outcome == IO_NUMBER_OK && *number.end == '\0';
}

/* -wLABEL WEIGHT has no fixed name, so it leaves the words before the table of options sees them.
 */
static gb_status take_weights(svm_training *job, int *count, char **words) {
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
        job->weighted_labels[job->parameters.weight_count] = words[i++] + 2;
        job->weights[job->parameters.weight_count++].weight = weight;
    }
    *count = kept;
    return GB_OK;
}

static gb_status check_options(svm_training *job) {
    static const char *const types[] = {"C-SVC", "nu-SVC", "one-class SVM", "epsilon-SVR",
                                        "nu-SVR"};
    const svm_training_options *options = &job->options;
    if (options->type != C_SVC && options->type != EPSILON_SVR)
        return gb_fail(GB_INVALID, "-s %d (%s) is not supported: use -s 0 (C-SVC) or -s 3 (%s)",
                       (int)options->type, types[options->type], types[EPSILON_SVR]);
    if (options->kernel == PRECOMPUTED)
        return gb_fail(GB_INVALID, "-t 4 (the precomputed kernel) is not supported: use -t 0 to 3");
    if (options->type == EPSILON_SVR && job->parameters.weight_count > 0)
        return gb_fail(GB_INVALID, "-w weighs classes, and regression (-s 3) has none");
    return svm_check_side(&job->tool, options->solver == GB_SVM_SMO ? "--solver smo" : NULL);
}

bool svm_training_parse(const command *self, svm_training *job, option_group own, int *count,
                        char **words, int *exit_code) {
    const option_group groups[] = {own,
                                   {rows, &job->options},
                                   {svm_tool_rows, &job->tool},
                                   {io_table_option_rows, &job->tool.table},
                                   {0}};
    bool is_sifted =
        svm_sift_words(count, words) == GB_OK && take_weights(job, count, words) == GB_OK;
    if (is_sifted && !command_parse(self, groups, *count, words, count, exit_code))
        return false;
    if (!is_sifted || check_options(job) != GB_OK) {
        *exit_code = command_refuse(self);
        return false;
    }
    const svm_training_options *options = &job->options;
    job->kernel = (gb_svm_kernel){.type = gb_svm_kernel_numbered((unsigned)options->kernel),
                                  .degree = (unsigned)options->degree,
                                  .coef0 = options->coef0};
    job->parameters.task = options->type == C_SVC ? GB_SVM_CLASSIFY : GB_SVM_REGRESS;
    job->parameters.solver = (gb_svm_solver)options->solver;
    job->parameters.tolerance = options->tolerance;
    job->parameters.memory_budget = (size_t)ceil(ldexp(options->megabytes, 20));
    job->parameters.weights = job->weights;
    return true;
}

gb_status svm_training_take_paths(const command *self, svm_training *job, int count,
                                  char **operands, bool needs_model) {
    if (count < 1 || count > 2)
        return gb_fail(GB_INVALID, "%s needs a data file and, optionally, a name for the model",
                       self->name);
    job->data_path = operands[0];
    job->model_path = count == 2 ? operands[1] : job->default_model_path;
    GB_TRY(io_claim_input(job->data_path));
    if (!needs_model)
        return GB_OK;
    if (count == 1 && strcmp(job->data_path, "-") == 0)
        return gb_fail(GB_INVALID, "data from standard input needs a name for the model");
    const char *slash = strrchr(job->data_path, '/');
    snprintf(job->default_model_path, sizeof job->default_model_path, "%s.model",
             slash ? slash + 1 : job->data_path);
    return GB_OK;
}

static void find_weighted_classes(svm_training *job) {
    for (size_t i = 0; i < job->parameters.weight_count; i++) {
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

gb_status svm_training_read(svm_training *job) {
    io_svm_reading reading = {.precision = job->options.precision == SINGLE ? GB_F32 : GB_F64,
                              .task = job->parameters.task,
                              .label_column = job->tool.label,
                              .ignored_columns = job->tool.ignore,
                              .one_hot_columns = job->options.one_hot,
                              .table = &job->tool.table,
                              .scale = job->options.scale,
                              .may_be_sparse = true};
    GB_TRY(io_read_training_set(job->data_path, &reading, &job->data, &job->encoding));
    find_weighted_classes(job);
    job->rows = io_feature_rows(&job->data, reading.precision);
    return GB_OK;
}

/* Of a kernel value, and of the tolerance. */
static const double HARMLESS_CHANGE = 1e-6, HARMLESS_SHARE = 0.01;

/* Moving a row by d changes its kernel values by at most d sqrt(gamma), and a support vector
 * multiplies that by up to C. It must stay far below the tolerance. Other kernels than RBF have no
 * such bound. */
static bool rounding_is_harmless(const gb_rows *features, const gb_svm_parameters *parameters,
                                 bool radial) {
    double c = parameters->c;
    for (size_t i = 0; i < parameters->weight_count; i++)
        c = fmax(c, parameters->c * parameters->weights[i].weight);
    double limit = fmin(HARMLESS_CHANGE, HARMLESS_SHARE * parameters->tolerance / c);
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

gb_status svm_training_narrow(svm_training *job) {
    if (job->options.precision != AUTOMATIC ||
        !rounding_is_harmless(&job->rows, &job->parameters, job->kernel.type == GB_SVM_RBF))
        return GB_OK;
    GB_TRY(io_reshape_samples(&job->data, GB_F64, GB_F32, job->rows.features));
    job->rows = io_feature_rows(&job->data, GB_F32);
    return GB_OK;
}

gb_status svm_training_start(svm_training *job, double trainings, int threads) {
    gb_svm_kernel kernel = job->kernel;
    bool cpu_is_first = svm_side_is_free(&job->tool) &&
                        svm_cpu_trains_first(&job->rows, job->data.labels, &job->parameters, kernel,
                                             trainings, threads);
    GB_TRY(svm_open_side(&job->tool, cpu_is_first, &job->device));
    GB_TRY(gb_svm_data_open(job->device, GB_HOST, &job->rows, &job->set));
    return gb_svm_data_use_kernel(job->set, kernel.type, kernel.degree, kernel.coef0);
}

size_t svm_usable_folds(const svm_training *job, size_t folds) {
    size_t count = job->rows.rows;
    if (folds <= count || count < 2)
        return folds;
    io_note("there are more folds than rows, so each of the %zu rows is a fold", count);
    return count;
}

double svm_cost_of_folds(size_t folds) {
    return (double)(folds - 1) * (double)(folds - 1) / (double)folds;
}

gb_status svm_training_save(const svm_training *job) {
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
    if (job->parameters.observer)
        svm_print_error_scale(stdout, model);
    if (job->parameters.observer && model->task == GB_SVM_CLASSIFY)
        printf("Total nSV = %zu\n", model->vectors.rows);
    gb_status written = io_write_svm_model(job->model_path, model, &job->encoding);
    gb_svm_predictor_close(predictor);
    if (written != GB_OK)
        return GB_FAILED;
    if (status == GB_NOT_CONVERGED)
        gb_set_error("%s; %s holds the model as far as it got", shortfall, job->model_path);
    return status;
}

void svm_training_close(svm_training *job) {
    gb_svm_data_close(job->set);
    gb_close(job->device);
    io_samples_free(&job->data);
    io_svm_encoding_free(&job->encoding);
    free(job->weighted_labels);
    free(job->weights);
}
