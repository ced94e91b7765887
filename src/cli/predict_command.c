/* gpubench predict: svm-predict's command line and output, on either side. */
#include "cli/svm_tool.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/status.h"
#include "cli/svm_side.h"
#include "io/libsvm/svm_model.h"

#include <stdlib.h>

typedef struct {
    svm_tool_options tool;
    int precision; /* a gb_precision */
    const char *data_path, *model_path, *output_path;
    gb_svm_contents model;
    io_svm_encoding encoding;
    io_samples data;
    double *predictions;
    double *chances; /* of each class for each row, or NULL */
    gb_device *device;
    gb_svm_predictor *predictor;
} prediction;

static const char *const precisions[] = {"f32", "f64", NULL};

static const option rows[] = {
    {"precision", 0, OPTION_CHOICE, offsetof(prediction, precision), .initial = "f64",
     .choices = precisions, .help = "of the features; f64 is what svm-predict uses"},
    {0},
};

static bool writes_to_stdout(const prediction *job) {
    return strcmp(job->output_path, "-") == 0;
}

static gb_status take_paths(prediction *job, int count, char **operands) {
    if (count != 3)
        return gb_fail(GB_INVALID, "predict needs three files: the data, the model and the output");
    job->data_path = operands[0];
    job->model_path = operands[1];
    job->output_path = operands[2];
    GB_TRY(io_claim_input(job->data_path));
    return io_claim_input(job->model_path);
}

static gb_status read_inputs(prediction *job) {
    gb_precision precision = (gb_precision)job->precision;
    GB_TRY(io_read_svm_model(job->model_path, precision, &job->model, &job->encoding));
    const gb_svm_contents *model = &job->model;
    bool has_chances =
        model->probability_a && (model->probability_b || model->task == GB_SVM_REGRESS);
    if (job->tool.probability && !has_chances && model->class_count > 1)
        return gb_fail(GB_INVALID, "%s has no probabilities; train it with -b 1", job->model_path);
    io_svm_reading reading = {.precision = precision,
                              .task = job->model.task,
                              .label_column = job->tool.label,
                              .ignored_columns = job->tool.ignore,
                              .table = &job->tool.table,
                              .may_be_sparse = true};
    GB_TRY(io_read_test_set(job->data_path, &reading, &job->encoding, &job->data));

    /* A feature that no support vector has is 0 in all of them, and still adds to the distance. */
    job->model.vectors.features = job->data.features.columns;
    return GB_OK;
}

/* Beside probabilities, a name with a blank in it is quoted as in a CSV file. */
static void write_label(FILE *out, const prediction *job, double label) {
    const char *name = job->encoding.class_names ? job->encoding.class_names[(size_t)label] : NULL;
    if (!name) {
        fprintf(out, "%.17g", label);
    } else if (!job->chances || !strpbrk(name, " \t\"")) {
        fputs(name, out);
    } else {
        fputc('"', out);
        for (; *name; name++)
            fprintf(out, "%s%c", *name == '"' ? "\"" : "", *name);
        fputc('"', out);
    }
}

static gb_status write_predictions(FILE *out, const void *content) {
    const prediction *job = content;
    size_t classes = job->chances ? job->model.class_count : 0;
    for (size_t k = 0; k < classes; k++) {
        fputs(k == 0 ? "labels " : "", out);
        write_label(out, job, job->model.labels[k]);
        fputc(k + 1 < classes ? ' ' : '\n', out);
    }
    for (size_t i = 0; i < job->data.features.rows; i++) {
        write_label(out, job, job->predictions[i]);
        for (size_t k = 0; k < classes; k++)
            fprintf(out, " %g", job->chances[i * classes + k]);
        fputc('\n', out);
    }
    return GB_OK;
}

static gb_status predict_by_chances(prediction *job, const gb_rows *samples) {
    job->chances = gb_host_allocate(samples->rows, job->model.class_count * sizeof *job->chances);
    if (!job->chances)
        return GB_NO_MEMORY;
    return gb_svm_predictor_chances(job->predictor, samples, job->predictions, job->chances);
}

static void print_score(const prediction *job, FILE *out) {
    size_t count = job->data.features.rows;
    if (job->tool.probability)
        svm_print_error_scale(out, &job->model);
    if (!job->data.labels) {
        fprintf(out, "Predicted %zu rows, which have no labels to score against\n", count);
        return;
    }
    svm_score score = svm_score_of(job->predictions, job->data.labels, count);
    if (job->model.task == GB_SVM_CLASSIFY)
        fprintf(out, "Accuracy = %g%% (%zu/%zu) (classification)\n",
                100 * (double)score.correct / (double)count, score.correct, count);
    else
        fprintf(out,
                "Mean squared error = %g (regression)\n"
                "Squared correlation coefficient = %g (regression)\n",
                score.mean_squared_error, score.squared_correlation);
}

static gb_status predict(prediction *job) {
    if (!writes_to_stdout(job))
        GB_TRY(io_check_writable(job->output_path));
    GB_TRY(read_inputs(job));
    gb_rows samples = io_feature_rows(&job->data, (gb_precision)job->precision);
    bool cpu_is_first = svm_side_is_free(&job->tool) &&
                        svm_cpu_predicts_first(&job->model, &samples, svm_threads(&job->tool));
    GB_TRY(svm_open_side(&job->tool, cpu_is_first, &job->device));
    job->predictions = gb_host_allocate(samples.rows, sizeof *job->predictions);
    if (!job->predictions)
        return GB_NO_MEMORY;
    GB_TRY(gb_svm_predictor_open(job->device, GB_HOST, &job->model, &job->predictor));
    GB_TRY(job->tool.probability && job->model.task == GB_SVM_CLASSIFY
               ? predict_by_chances(job, &samples)
               : gb_svm_predictor_run(job->predictor, GB_HOST, &samples, job->predictions, NULL));
    if (writes_to_stdout(job))
        write_predictions(stdout, job);
    else if (io_write_atomically(job->output_path, write_predictions, job) != GB_OK)
        return GB_FAILED;
    if (!job->tool.quiet)
        print_score(job, writes_to_stdout(job) ? stderr : stdout);
    return GB_OK;
}

static int run(const command *self, int count, char **words) {
    prediction job = {0};
    const option_group groups[] = {
        {rows, &job}, {svm_tool_rows, &job.tool}, {io_table_option_rows, &job.tool.table}, {0}};
    if (svm_sift_words(&count, words) != GB_OK)
        return command_refuse(self);
    int operands, exit_code;
    if (!command_parse(self, groups, count, words, &operands, &exit_code))
        return exit_code;
    if (svm_check_side(&job.tool, NULL) != GB_OK || take_paths(&job, operands, words) != GB_OK)
        return command_refuse(self);

    gb_status status = predict(&job);
    exit_code = status == GB_OK ? EXIT_DONE : command_fail(status);
    gb_svm_predictor_close(job.predictor);
    gb_close(job.device);
    gb_svm_contents_free(&job.model);
    io_svm_encoding_free(&job.encoding);
    io_samples_free(&job.data);
    free(job.predictions);
    free(job.chances);
    return exit_code;
}

const command predict_command = {
    .name = "predict",
    .summary = "Predict with an SVM model, as LIBSVM's svm-predict does.",
    .usage = "[options] DATA MODEL OUTPUT",
    .description =
        "MODEL is a model from 'gpubench train' or svm-train. DATA is a LIBSVM file or a\n"
        "table, with or without labels; it is scaled as the training data was. OUTPUT gets one\n"
        "prediction for each row, and - is standard output. The side that should finish first\n"
        "is used.",
    .example = "gpubench predict a9a.t a9a.model predictions.txt",
    .run = run,
};
