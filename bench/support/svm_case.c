#include "bench/support/svm_case.h"

#include "bench/support/svm_sets.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { PAPER_FEATURES = 100, RINGS_FEATURES = 10 };

static const char *const distributions[] = {"paper", "rings", NULL};
static const char *const kernels[] = {"rbf", "linear", "polynomial", "sigmoid", NULL};
static const char *const tasks[] = {"classify", "regress", NULL};
static const char *const solvers[] = {"fastest", "smo", NULL};

static void add_positive(gb_workload *workload, char letter, const char *name,
                         const char *value_name, const char *initial, const char *help) {
    gb_option *added = gb_add_option(workload, name, GB_OPTION_REAL, initial, help);
    added->letter = letter;
    added->value_name = value_name;
    added->min = 0;
    added->above_min = letter != 'p';
    added->max = letter == 'm' ? 1e12 : added->max;
}

static void add_point_options(gb_workload *workload) {
    add_positive(workload, 'c', "cost", "C", "100", "the cost of a training error");
    add_positive(workload, 'g', "gamma", "G", "0.5", "the kernel's gamma");
    gb_add_option(workload, "kernel", GB_OPTION_CHOICE, "rbf",
                  "exp(-G |a - b|^2), a.b, (G a.b + R)^D or tanh(G a.b + R)")
        ->choices = kernels;
    gb_option *degree =
        gb_add_option(workload, "degree", GB_OPTION_WHOLE, "3", "of the polynomial kernel");
    degree->value_name = "D";
    degree->max = INT_MAX;
    gb_option *coef0 = gb_add_option(workload, "coef0", GB_OPTION_REAL, "0",
                                     "of the polynomial and sigmoid kernels");
    coef0->value_name = "R";
    coef0->min = -INFINITY;
}

static void add_options(gb_workload *workload, bool has_one_point) {
    gb_add_option(workload, "distribution", GB_OPTION_CHOICE, "paper",
                  "generated data: two normal clouds, or an ill-conditioned ball in a cube")
        ->choices = distributions;
    if (has_one_point)
        add_point_options(workload);
    add_positive(workload, 'e', "tolerance", "E", "0.001", "the KKT gap at which training stops");
    gb_add_option(workload, "task", GB_OPTION_CHOICE, "classify", "C-SVC or epsilon-SVR")->choices =
        tasks;
    add_positive(workload, 'p', "epsilon", "P", "0.1",
                 "in regression, errors up to this size cost nothing");
    add_positive(
        workload, 'm', "memory", "MB", NULL,
        "the solver's working memory (default: half of what is free; on the host at most 2048)");
    gb_add_option(workload, "solver", GB_OPTION_CHOICE, "fastest",
                  "the CPU's method; smo is LIBSVM's")
        ->choices = solvers;
    gb_add_option(workload, "label", GB_OPTION_TEXT, NULL,
                  "the label column of a table given as --input, by name or number")
        ->value_name = "COLUMN";
    gb_add_option(workload, "ignore", GB_OPTION_TEXT, NULL,
                  "its columns that are no features, with commas between")
        ->value_name = "COLUMNS";
    gb_add_option(workload, "one-hot", GB_OPTION_TEXT, NULL,
                  "its columns of text, each to become one feature for each category")
        ->value_name = "COLUMNS";
    gb_add_option(workload, "scale", GB_OPTION_FLAG, NULL,
                  "map each feature's range in the training set to [-1, 1]");
}

static void describe(gb_workload *workload, bool has_one_point) {
    add_options(workload, has_one_point);
    gb_add_metric(workload, "accuracy", "Accuracy, held out", GB_AS_PERCENT);
    gb_add_metric(workload, "mean_squared_error", "Squared error, held out", GB_AS_NUMBER);
}

void svm_describe(gb_workload *workload) {
    describe(workload, true);
    workload->result_label = "model";
    gb_add_metric(workload, "training_accuracy", "Accuracy, training rows", GB_AS_PERCENT);
    gb_add_metric(workload, "training_mean_squared_error", "Squared error, training rows",
                  GB_AS_NUMBER);
    gb_add_metric(workload, "support_vectors", "SVs", GB_AS_COUNT)->headline = false;
    gb_add_metric(workload, "objective", "Objective", GB_AS_NUMBER)->headline = false;
    gb_add_metric(workload, "kkt_gap", "KKT gap", GB_AS_ERROR)->headline = false;
}

void svm_describe_search(gb_workload *workload) {
    describe(workload, false);
}

void svm_add_sides(gb_workload *workload, gb_function *run, gb_status (*set_up)(gb_call *),
                   void (*tear_down)(gb_call *)) {
    for (gb_side side = GB_ON_CPU; side <= GB_ON_GPU; side++) {
        gb_implementation *added = gb_add_implementation(workload, "gpubench", side, run);
        added->set_up = set_up;
        added->tear_down = tear_down;
        added->takes_host_arrays = side == GB_ON_GPU;
    }
}

gb_svm_parameters svm_parameters_of(const gb_case *problem) {
    return (gb_svm_parameters){
        .task = (gb_svm_task)gb_option_value(problem, "task"),
        .solver = (gb_svm_solver)gb_option_value(problem, "solver"),
        .c = gb_option_value(problem, "cost"),
        .gamma = gb_option_value(problem, "gamma"),
        .epsilon = gb_option_value(problem, "epsilon"),
        .tolerance = gb_option_value(problem, "tolerance"),
        .memory_budget = (size_t)ceil(ldexp(gb_option_value(problem, "memory"), 20)),
    };
}

gb_svm_kernel svm_kernel_of(const gb_case *problem) {
    return (gb_svm_kernel){(gb_svm_kernel_type)gb_option_value(problem, "kernel"),
                           (unsigned)gb_option_value(problem, "degree"),
                           gb_option_value(problem, "gamma"), gb_option_value(problem, "coef0")};
}

gb_status svm_open_data(gb_device *device, gb_location where, const gb_rows *rows,
                        gb_svm_kernel kernel, gb_svm_data **data) {
    GB_TRY(gb_svm_data_open(device, where, rows, data));
    gb_status status = gb_svm_data_use_kernel(*data, kernel.type, kernel.degree, kernel.coef0);
    if (status != GB_OK)
        gb_svm_data_close(*data);
    return status;
}

gb_svm_problem svm_problem_of(const gb_svm_parameters *parameters, gb_svm_kernel kernel,
                              size_t count, const double *targets, double *coefficients) {
    return (gb_svm_problem){.task = parameters->task,
                            .kernel = kernel,
                            .count = count,
                            .targets = targets,
                            .c_positive = parameters->c,
                            .c_negative = parameters->c,
                            .epsilon = parameters->task == GB_SVM_REGRESS ? parameters->epsilon : 0,
                            .tolerance = parameters->tolerance,
                            .coefficients = coefficients};
}

size_t svm_list_classes(const gb_labelled_samples *set, double *labels) {
    size_t count = 0;
    for (size_t row = 0; row < set->samples.rows; row++) {
        size_t known = 0;
        while (known < count && labels[known] != set->labels[row])
            known++;
        labels[known] = set->labels[row];
        count += known == count;
    }
    if (count == 2 && labels[0] == -1 && labels[1] == 1)
        labels[0] = 1, labels[1] = -1;
    return count;
}

gb_status svm_declare(gb_case *problem, size_t training_rows, size_t held_out_rows) {
    svm_distribution distribution = (svm_distribution)gb_option_value(problem, "distribution");
    bool names_columns = gb_option_text(problem, "label") || gb_option_text(problem, "ignore") ||
                         gb_option_text(problem, "one-hot");
    if (problem->input_count > 0 && distribution != SVM_PAPER)
        return gb_fail(GB_INVALID, "--distribution is for generated data, not for --input");
    if (problem->input_count == 0 && names_columns)
        return gb_fail(GB_INVALID,
                       "--label, --one-hot and --ignore are for a table given as --input");
    size_t features = distribution == SVM_RINGS ? RINGS_FEATURES : PAPER_FEATURES;
    svm_make_set(gb_add_file(problem, "train", training_rows, features), distribution);
    if (held_out_rows > 0)
        svm_make_set(gb_add_file(problem, "test", held_out_rows, features), distribution);
    /* The samples, a solver's copy and the check's in double. The rest fits itself to the host. */
    double copies = 2 * (double)gb_element_size(problem->precision) + sizeof(double);
    double per_row = (double)features * copies + 16 * sizeof(double);
    problem->memory = ((double)training_rows + (double)held_out_rows) * per_row;
    /* The work depends on the solver's path, and some of it is done in reduced precision. */
    problem->counts_are_nominal = true;
    return GB_OK;
}

size_t svm_add_rows(gb_case *problem, const char *name, const char *columns_name,
                    const gb_rows *rows) {
    size_t place = problem->array_count;
    size_t height = rows->starts ? rows->starts[rows->rows] : rows->rows;
    gb_add_array(problem, name, GB_INPUT, GB_REAL, height, rows->starts ? 1 : rows->features)
        ->data = (void *)rows->values;
    if (rows->starts)
        gb_add_array(problem, columns_name, GB_INPUT, GB_UINT32, height, 1)->data =
            (void *)rows->columns;
    return place;
}

gb_rows svm_rows_at(const gb_call *call, size_t place, gb_rows rows) {
    rows.values = call->arrays[place];
    rows.columns = rows.starts ? call->arrays[place + 1] : NULL;
    return rows;
}

gb_status svm_data_read(gb_case *problem, svm_data *data) {
    return gb_read_samples(
        problem, svm_parameters_of(problem).task, gb_option_text(problem, "label"),
        gb_option_text(problem, "ignore"), gb_option_text(problem, "one-hot"),
        gb_option_value(problem, "scale") != 0, &data->training, &data->held_out);
}

gb_status svm_check_room_for_values(size_t rows, size_t class_count) {
    char what[64];
    snprintf(what, sizeof what, "checking %zu classes", class_count);
    return gb_check_memory(what,
                           3 * sizeof(double) * (double)rows * (double)svm_pair_count(class_count));
}

double svm_elect(const gb_svm_contents *model, const double *values) {
    size_t classes = model->class_count, winner = 0, most = 0;
    for (size_t candidate = 0; candidate < classes; candidate++) {
        size_t wins = 0;
        for (size_t other = 0; other < classes; other++) {
            size_t first = gb_min(candidate, other), second = gb_max(candidate, other);
            size_t earlier_pairs = svm_pair_count(classes) - svm_pair_count(classes - first);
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

double svm_score(const gb_svm_contents *model, const double *values, const double *truth,
                 size_t rows) {
    if (!truth)
        return NAN;
    bool classify = model->task == GB_SVM_CLASSIFY;
    size_t pairs = svm_pair_count(model->class_count);
    double total = 0;
    for (size_t i = 0; i < rows; i++)
        total += classify ? svm_elect(model, values + i * pairs) == truth[i]
                          : (values[i] - truth[i]) * (values[i] - truth[i]);
    return total / (double)rows;
}

void svm_set_score(gb_outcome *outcome, gb_svm_task task, bool held_out, double score) {
    char name[32];
    snprintf(name, sizeof name, "%s%s", held_out ? "" : "training_",
             task == GB_SVM_CLASSIFY ? "accuracy" : "mean_squared_error");
    if (!isnan(score))
        gb_set_metric(outcome, name, score);
}
