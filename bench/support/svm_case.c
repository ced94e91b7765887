#include "bench/support/svm_case.h"

#include "base/checksum.h"
#include "base/host.h"
#include "base/status.h"
#include "compute/svm/classes.h"

#include <math.h>
#include <stdio.h>

_Static_assert(sizeof(svm_options) <= PARAMETER_BYTES, "the options must fit in a case_spec");

enum { PAPER, RINGS };

static const char *const distributions[] = {"paper", "rings", NULL};
static const char *const tasks[] = {"classify", "regress", NULL};
static const char *const solvers[] = {"fastest", "smo", NULL};

#define FIELD(name) .offset = offsetof(svm_options, name), .in_id = true

const option svm_option_rows[] = {
    {"train-size", 0, OPTION_WHOLE, FIELD(train_size), .initial = "30000", .min = 2,
     .value_name = "N", .help = "generated rows that the model is trained on"},
    {"distribution", 0, OPTION_CHOICE, FIELD(distribution), .initial = "paper",
     .choices = distributions,
     .help = "generated data: two normal clouds, or an ill-conditioned ball in a cube"},
    {"cost", 'c', OPTION_REAL, FIELD(cost), .initial = "100", .above_min = true, .value_name = "C",
     .help = "the cost of a training error"},
    {"gamma", 'g', OPTION_REAL, FIELD(gamma), .initial = "0.5", .above_min = true,
     .value_name = "G", .help = "the kernel is exp(-G |a - b|^2)"},
    {"tolerance", 'e', OPTION_REAL, FIELD(tolerance), .initial = "0.001", .above_min = true,
     .value_name = "E", .help = "the KKT gap at which training stops"},
    {"task", 0, OPTION_CHOICE, FIELD(task), .initial = "classify", .choices = tasks,
     .help = "C-SVC or epsilon-SVR"},
    {"epsilon", 'p', OPTION_REAL, FIELD(epsilon), .initial = "0.1", .value_name = "P",
     .help = "in regression, errors up to this size cost nothing"},
    {"memory", 'm', OPTION_REAL, FIELD(megabytes), .max = 1e12, .above_min = true,
     .value_name = "MB",
     .help =
         "the solver's working memory (default: half of what is free; on the host at most 2048)"},
    {"solver", 0, OPTION_CHOICE, FIELD(solver), .initial = "fastest", .choices = solvers,
     .help = "the CPU's method; smo is LIBSVM's"},
    {"label", 0, OPTION_TEXT, FIELD(label), .value_name = "COLUMN",
     .help = "the label column of a table given as --input, by name or number"},
    {"ignore", 0, OPTION_TEXT, FIELD(ignore), .value_name = "COLUMNS",
     .help = "its columns that are no features, with commas between"},
    {"scale", 0, OPTION_FLAG, FIELD(scale),
     .help = "map each feature's range in the training set to [-1, 1]"},
    {0},
};

gb_svm_parameters svm_parameters_of(const case_spec *spec) {
    const svm_options *options = svm_options_of(spec);
    return (gb_svm_parameters){
        .task = (gb_svm_task)options->task,
        .solver = (gb_svm_solver)options->solver,
        .c = options->cost,
        .gamma = options->gamma,
        .epsilon = options->epsilon,
        .tolerance = options->tolerance,
        .memory_budget = (size_t)ceil(ldexp(options->megabytes, 20)),
    };
}

gb_status svm_accept_case(const case_spec *spec) {
    const svm_options *options = svm_options_of(spec);
    if (spec->input_count > 0 && options->distribution != PAPER)
        return gb_fail(GB_INVALID, "--distribution is for generated data, not for --input");
    if (spec->input_count == 0 && (options->label || options->ignore))
        return gb_fail(GB_INVALID, "--label and --ignore are for a table given as --input");
    return GB_OK;
}

static size_t generated_features(const case_spec *spec) {
    return svm_options_of(spec)->distribution == RINGS ? 10 : 100;
}

size_t svm_recipes(const case_spec *spec, size_t training_rows, size_t held_out_rows,
                   io_recipe recipes[MAX_CASE_FILES]) {
    io_distribution distribution =
        svm_options_of(spec)->distribution == RINGS ? IO_SVM_RINGS : IO_SVM_PAPER;
    size_t features = generated_features(spec);
    recipes[0] = (io_recipe){distribution, "train", training_rows, features, spec->seed};
    recipes[1] = (io_recipe){distribution, "test", held_out_rows, features, spec->seed};
    return 2;
}

double svm_memory_needed(const case_spec *spec, size_t training_rows, size_t held_out_rows) {
    /* The samples, a solver's copy and the check's in double. The rest fits itself to the host. */
    double copies = 2 * (double)gb_element_size(spec->precision) + sizeof(double);
    double per_row = (double)generated_features(spec) * copies + 16 * sizeof(double);
    return ((double)training_rows + (double)held_out_rows) * per_row;
}

static gb_status read_held_out(const char *path, const io_svm_reading *reading,
                               const io_svm_encoding *encoding, svm_data *data) {
    GB_TRY(io_read_test_set(path, reading, encoding, &data->held_out));
    return io_reshape_matrix(&data->training.features, reading->precision, reading->precision,
                             data->held_out.features.columns);
}

gb_status svm_data_read(const case_spec *spec, const char *const *paths, size_t path_count,
                        svm_data *data) {
    const svm_options *options = svm_options_of(spec);
    io_svm_reading reading = {.precision = spec->precision,
                              .task = (gb_svm_task)options->task,
                              .label_column = options->label,
                              .ignored_columns = options->ignore,
                              .scale = options->scale};
    io_svm_encoding encoding;
    gb_status status = io_read_training_set(paths[0], &reading, &data->training, &encoding);
    if (status == GB_OK && path_count > 1)
        status = read_held_out(paths[1], &reading, &encoding, data);
    io_svm_encoding_free(&encoding);
    return status;
}

void svm_data_free(svm_data *data) {
    io_samples_free(&data->training);
    io_samples_free(&data->held_out);
}

gb_status svm_check_room_for_values(size_t rows, size_t class_count) {
    double needed = 3 * sizeof(double) * (double)rows * (double)gb_svm_pair_count(class_count);
    double available = (double)gb_host_available_memory();
    if (needed > available)
        return gb_fail(GB_INVALID, "checking %zu classes needs %.1f GB, and %.1f GB are free",
                       class_count, needed / 1e9, available / 1e9);
    return GB_OK;
}

uint64_t svm_checksum(uint64_t previous, const io_samples *set, gb_precision precision) {
    const io_matrix *features = &set->features;
    if (features->rows == 0)
        return previous;
    previous = io_checksum(previous, features->values,
                           features->rows * features->columns * gb_element_size(precision));
    return set->labels ? io_checksum(previous, set->labels, features->rows * sizeof(double))
                       : previous;
}

/* The first class with the most wins over the others. */
static double elect(const gb_svm_model *model, const double *values) {
    size_t classes = model->class_count, winner = 0, most = 0;
    for (size_t candidate = 0; candidate < classes; candidate++) {
        size_t wins = 0;
        for (size_t other = 0; other < classes; other++) {
            size_t first = gb_min(candidate, other), second = gb_max(candidate, other);
            size_t earlier_pairs = gb_svm_pair_count(classes) - gb_svm_pair_count(classes - first);
            if (first != second)
                wins += (values[earlier_pairs + second - first - 1] > 0) == (candidate == first);
        }
        if (wins > most) {
            most = wins;
            winner = candidate;
        }
    }
    return model->labels[winner];
}

void svm_add_score(check_outcome *outcome, const gb_svm_model *model, const double *values,
                   const double *truth, size_t rows, bool held_out) {
    if (!truth)
        return;
    bool classify = model->task == GB_SVM_CLASSIFY;
    size_t pairs = gb_svm_pair_count(model->class_count);
    double total = 0;
    for (size_t i = 0; i < rows; i++)
        total += classify ? elect(model, values + i * pairs) == truth[i]
                          : (values[i] - truth[i]) * (values[i] - truth[i]);
    char name[sizeof outcome->quality[0].name];
    snprintf(name, sizeof name, "%s%s", held_out ? "" : "training_",
             classify ? "accuracy" : "mean_squared_error");
    check_add_quality(outcome, name, total / (double)rows);
}
