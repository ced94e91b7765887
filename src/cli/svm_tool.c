#include "cli/svm_tool.h"

#include "base/host.h"
#include "base/span.h"
#include "base/status.h"

#include <limits.h>

#define FIELD(name) .offset = offsetof(svm_tool_options, name)

const option svm_tool_rows[] = {
    {"label", 0, OPTION_TEXT, FIELD(label), .value_name = "COLUMN",
     .help = "a table's label column, by name or number"},
    {"ignore", 0, OPTION_TEXT, FIELD(ignore), .value_name = "COLUMNS",
     .help = "a table's columns that are no features, by name or number, with commas between"},
    {"cpu", 0, OPTION_FLAG, FIELD(cpu), .help = "use the CPU even if there is a GPU"},
    {"gpu", 0, OPTION_FLAG, FIELD(gpu), .help = "use the GPU, or exit 3 if there is none"},
    {"require-gpu", 0, OPTION_FLAG, FIELD(gpu), .help = "the same as --gpu"},
    {"device", 0, OPTION_WHOLE, FIELD(device), .max = INT_MAX, .value_name = "N",
     .help = "the GPU's number, from 0; any but 0 implies --gpu"},
    {"threads", 0, OPTION_WHOLE, FIELD(threads), .min = 1, .max = 4096, .value_name = "N",
     .help = "threads on the CPU (default: every usable core)"},
    {"probability", 'b', OPTION_WHOLE, FIELD(probability), .initial = "0", .max = 1,
     .value_name = "0|1",
     .help = "1 trains a model that can give each class's chance, or predicts with one"},
    {"quiet", 'q', OPTION_FLAG, FIELD(quiet), .help = "print only warnings and errors"},
    {0},
};

gb_status svm_sift_words(int *count, char **words) {
    int kept = 0;
    bool only_operands = false;
    for (int i = 0; i < *count; i++) {
        only_operands |= strcmp(words[i], "--") == 0;
        if (!only_operands && strcmp(words[i], "-n") == 0)
            return gb_fail(GB_INVALID, "LIBSVM's option -n (nu, of nu-SVC, nu-SVR and the "
                                       "one-class SVM) is not supported");
        bool shrinking = !only_operands && strcmp(words[i], "-h") == 0 && i + 1 < *count &&
                         io_is_digit(words[i + 1][0]);
        if (!shrinking)
            words[kept++] = words[i];
        else if (!io_is_listed(io_span_of(words[++i]), "0 1"))
            return gb_fail(GB_INVALID, "-h (shrinking, which the solver decides) takes 0 or 1");
    }
    *count = kept;
    return GB_OK;
}

static bool needs_gpu(const svm_tool_options *options) {
    return options->gpu || options->device > 0;
}

gb_status svm_check_side(svm_tool_options *options, const char *needs_cpu) {
    needs_cpu = options->cpu ? "--cpu" : needs_cpu;
    if (needs_cpu && needs_gpu(options))
        return gb_fail(GB_INVALID, "%s chooses the CPU, and %s the GPU", needs_cpu,
                       options->gpu ? "--gpu" : "--device");
    options->cpu = needs_cpu != NULL;
    return GB_OK;
}

bool svm_side_is_free(const svm_tool_options *options) {
    return !options->cpu && !needs_gpu(options);
}

int svm_threads(const svm_tool_options *options) {
    return options->threads > 0 ? (int)options->threads : gb_usable_cores();
}

/* A card that is too old for the SVM opens, and then refuses any data. */
static gb_status open_able_gpu(int index, gb_device **device) {
    GB_TRY(gb_open_gpu(index, device));
    gb_rows one_value = {.rows = 1, .features = 1, .values = &(float){0}};
    gb_svm_data *data = NULL;
    gb_status status = gb_svm_data_open(*device, GB_HOST, &one_value, &data);
    gb_svm_data_close(data);
    if (status != GB_OK) {
        gb_close(*device);
        *device = NULL;
    }
    return status;
}

gb_status svm_open_side(const svm_tool_options *options, bool cpu_is_first, gb_device **device) {
    gb_status status = GB_UNAVAILABLE;
    if (cpu_is_first)
        gb_set_error("none is started, since the CPU should finish first; --gpu asks for one");
    else if (!options->cpu)
        status = open_able_gpu((int)options->device, device);
    if (status != GB_OK && needs_gpu(options))
        return gb_fail(GB_UNAVAILABLE, "a GPU was asked for: %s", gb_last_error());
    if (status != GB_OK && !options->cpu && !options->quiet)
        fprintf(stderr, "No GPU: %s\n", gb_last_error());
    if (status != GB_OK)
        GB_TRY(gb_open_cpu(device));
    if (options->threads > 0)
        GB_TRY(gb_set_threads(*device, (int)options->threads));
    if (!options->quiet)
        fprintf(stderr, "Using the %s: %s\n", gb_is_gpu(*device) ? "GPU" : "CPU",
                gb_device_name(*device));
    return GB_OK;
}

void svm_print_error_scale(FILE *out, const gb_svm_contents *model) {
    if (model->task == GB_SVM_REGRESS && model->probability_a)
        fprintf(out,
                "Prob. model for test data: target value = predicted value + z,\n"
                "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%g\n",
                model->probability_a[0]);
}

svm_score svm_score_of(const double *predictions, const double *truth, size_t count) {
    svm_score score = {0};
    double predicted_mean = 0, true_mean = 0;
    for (size_t i = 0; i < count; i++) {
        double error = predictions[i] - truth[i];
        score.correct += error == 0;
        score.mean_squared_error += error * error / (double)count;
        predicted_mean += predictions[i] / (double)count;
        true_mean += truth[i] / (double)count;
    }
    double covariance = 0, predicted_variance = 0, true_variance = 0;
    for (size_t i = 0; i < count; i++) {
        double predicted = predictions[i] - predicted_mean, actual = truth[i] - true_mean;
        covariance += predicted * actual;
        predicted_variance += predicted * predicted;
        true_variance += actual * actual;
    }
    score.squared_correlation = covariance / predicted_variance * (covariance / true_variance);
    return score;
}
