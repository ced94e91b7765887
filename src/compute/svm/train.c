/* A model from labelled rows. Each pair of classes is one problem (Hsu and Lin, 2002), and a row
 * that is a support vector in any of its pairs is stored once. */
#include "base/host.h"
#include "base/status.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gb_device *device;
    const gb_svm_parameters *parameters;
    const gb_samples *samples;
    const gb_svm_classes *classes;
    gb_svm_shortfall *shortfall;
    size_t count;         /* rows in all classes */
    double *coefficients; /* the model's rows of coefficients, but with a column for every row */
    uint32_t *subset;     /* these three hold the current problem */
    double *targets, *solved;
} training;

static gb_status solve(training *work, gb_svm_problem problem, size_t count, double *rho) {
    problem.subset = work->subset;
    problem.count = count;
    problem.targets = work->targets;
    gb_svm_solution solution;
    gb_status status =
        gb_svm_run(work->device, work->parameters, &problem, work->solved, &solution);
    *rho = solution.rho;
    work->shortfall->problems++;
    if (status != GB_NOT_CONVERGED)
        return status;
    work->shortfall->stopped_short++;
    if (!(solution.kkt_gap <= work->shortfall->largest_gap))
        work->shortfall->largest_gap = solution.kkt_gap;
    return GB_OK;
}

static gb_status solve_pair(training *work, size_t first, size_t second, double *rho) {
    const gb_svm_classes *classes = work->classes;
    const size_t *starts = classes->starts;
    size_t positive = starts[first + 1] - starts[first];
    size_t count = positive + starts[second + 1] - starts[second];
    for (size_t i = 0; i < count; i++) {
        size_t place = i < positive ? starts[first] + i : starts[second] + i - positive;
        work->subset[i] = classes->rows[place];
        work->targets[i] = i < positive ? 1 : -1;
    }
    gb_svm_problem problem = gb_svm_pose(work->parameters, work->samples, classes->labels[first],
                                         classes->labels[second]);
    GB_TRY(solve(work, problem, count, rho));
    memcpy(work->coefficients + (second - 1) * work->count + starts[first], work->solved,
           positive * sizeof(double));
    memcpy(work->coefficients + first * work->count + starts[second], work->solved + positive,
           (count - positive) * sizeof(double));
    return GB_OK;
}

static gb_status solve_pairs(training *work, double *rho) {
    for (size_t first = 0; first < work->classes->count; first++)
        for (size_t second = first + 1; second < work->classes->count; second++)
            GB_TRY(solve_pair(work, first, second, rho++));
    return GB_OK;
}

static gb_status solve_regression(training *work, const double *labels, double *rho) {
    for (size_t i = 0; i < work->count; i++) {
        work->subset[i] = work->classes->rows[i];
        work->targets[i] = labels[work->subset[i]];
    }
    GB_TRY(solve(work, gb_svm_pose(work->parameters, work->samples, 1, -1), work->count, rho));
    memcpy(work->coefficients, work->solved, work->count * sizeof(double));
    return GB_OK;
}

/* Lists the columns with a coefficient other than 0, and counts them by class unless `sizes` is
 * NULL. */
static size_t find_support(const training *work, size_t layers, uint32_t *columns, size_t *sizes) {
    size_t found = 0;
    for (size_t group = 0; group < work->classes->count; group++) {
        size_t before = found;
        for (size_t i = work->classes->starts[group]; i < work->classes->starts[group + 1]; i++) {
            size_t layer = 0;
            while (layer < layers && work->coefficients[layer * work->count + i] == 0)
                layer++;
            if (layer < layers)
                columns[found++] = (uint32_t)i;
        }
        if (sizes)
            sizes[group] = found - before;
    }
    return found;
}

static gb_status keep_support(training *work, gb_svm_model *model) {
    size_t layers = model->class_count - 1;
    size_t *sizes = NULL;
    if (model->task == GB_SVM_CLASSIFY) {
        double *labels = gb_host_allocate(model->class_count, sizeof *labels);
        model->labels = labels;
        model->class_sizes = sizes = gb_host_allocate(model->class_count, sizeof *sizes);
        if (!labels || !sizes)
            return GB_NO_MEMORY;
        memcpy(labels, work->classes->labels, model->class_count * sizeof *labels);
    }
    uint32_t *kept = work->subset;
    size_t count = find_support(work, layers, kept, sizes);
    double *coefficients = gb_host_allocate(layers * count, sizeof *coefficients);
    model->coefficients = coefficients;
    if (!coefficients)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        for (size_t layer = 0; layer < layers; layer++)
            coefficients[layer * count + i] = work->coefficients[layer * work->count + kept[i]];
        kept[i] = work->classes->rows[kept[i]];
    }
    model->vectors = *work->samples;
    model->vectors.rows = count;
    model->vectors.values = gb_svm_gather(work->samples, kept, count);
    return model->vectors.values ? GB_OK : GB_NO_MEMORY;
}

/* Thousands of classes are usually regression targets. Their tables could be granted and then
 * exhaust the machine as they fill. */
static gb_status check_room(size_t class_count, size_t rows) {
    double needed = 2.5 * (double)class_count * (double)rows * sizeof(double);
    if (needed < 1e8)
        return GB_OK;
    double available = (double)gb_host_available_memory();
    if (needed > available)
        return gb_fail(GB_NO_MEMORY, "%zu classes over %zu rows need %.1f GB, and %.1f GB are free",
                       class_count, rows, needed / 1e9, available / 1e9);
    return GB_OK;
}

gb_status gb_svm_fit(gb_device *device, const gb_svm_parameters *parameters,
                     const gb_samples *samples, const double *labels, const gb_svm_classes *classes,
                     gb_svm_shortfall *shortfall, gb_svm_model *model) {
    bool classify = parameters->task == GB_SVM_CLASSIFY;
    size_t count = classes->starts[classes->count], class_count = classify ? classes->count : 2;
    *model = (gb_svm_model){
        .task = parameters->task, .gamma = parameters->gamma, .class_count = class_count};
    GB_TRY(check_room(class_count, count));
    double *rho = gb_host_allocate(gb_svm_pair_count(class_count), sizeof *rho);
    model->rho = rho;
    training work = {
        .device = device,
        .parameters = parameters,
        .samples = samples,
        .classes = classes,
        .shortfall = shortfall,
        .count = count,
        .coefficients = gb_host_allocate((class_count - 1) * count, sizeof(double)),
        .subset = gb_host_allocate(count, sizeof(uint32_t)),
        .targets = gb_host_allocate(count, sizeof(double)),
        .solved = gb_host_allocate(count, sizeof(double)),
    };
    gb_status status = GB_NO_MEMORY;
    if (rho && work.coefficients && work.subset && work.targets && work.solved)
        status = classify ? solve_pairs(&work, rho) : solve_regression(&work, labels, rho);
    if (status == GB_OK)
        status = keep_support(&work, model);
    free(work.coefficients);
    free(work.subset);
    free(work.targets);
    free(work.solved);
    return status;
}

gb_status gb_svm_shortfall_status(const gb_svm_shortfall *shortfall, double tolerance) {
    if (shortfall->stopped_short == 0)
        return GB_OK;
    gb_set_error("the solver stopped short: its KKT gap is %g and the tolerance is %g",
                 shortfall->largest_gap, tolerance);
    if (shortfall->problems > 1)
        gb_set_error("%s (the worst case; %zu of %zu problems stopped short)", gb_last_error(),
                     shortfall->stopped_short, shortfall->problems);
    return GB_NOT_CONVERGED;
}

void *gb_svm_gather(const gb_samples *samples, const uint32_t *rows, size_t count) {
    size_t bytes = samples->features * gb_element_size(samples->precision);
    char *copy = gb_host_allocate(count, bytes);
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * bytes, (const char *)samples->values + rows[i] * bytes, bytes);
    return copy;
}

gb_status gb_svm_train(gb_device *device, const gb_svm_parameters *parameters,
                       const gb_samples *samples, const double *labels, gb_svm_model *model) {
    if (!model)
        return gb_fail(GB_INVALID, "the model must not be NULL");
    *model = (gb_svm_model){0};
    GB_TRY(gb_svm_check_training(device, parameters, samples, labels));
    GB_TRY(gb_svm_check_finite(samples, "samples"));
    bool classify = parameters->task == GB_SVM_CLASSIFY;
    if (classify)
        GB_TRY(gb_svm_require_two_classes(labels, samples->rows));

    gb_svm_classes classes;
    gb_svm_shortfall shortfall = {0};
    gb_status status = gb_svm_group(classify ? labels : NULL, NULL, samples->rows, &classes);
    if (status == GB_OK)
        status = gb_svm_fit(device, parameters, samples, labels, &classes, &shortfall, model);
    gb_svm_classes_free(&classes);
    if (status == GB_OK)
        return gb_svm_shortfall_status(&shortfall, parameters->tolerance);
    gb_svm_model_free(model);
    return status;
}

void gb_svm_model_free(gb_svm_model *model) {
    if (!model)
        return;
    free((void *)model->labels);
    free((void *)model->class_sizes);
    free((void *)model->rho);
    free((void *)model->vectors.values);
    free((void *)model->coefficients);
    *model = (gb_svm_model){0};
}
