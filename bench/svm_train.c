/* SVM training, from dense samples to every row's coefficient (the paper's Table 3).
 *
 * A case is a list of problems on the same samples: one for two classes or for regression, and one
 * for each pair of more classes. Their rows, targets and coefficients lie end to end. */
#include "bench/support/svm_case.h"

#include "base/host.h"
#include "base/status.h"
#include "compute/svm/training.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES, STARTS, ROWS, TARGETS, COEFFICIENTS, SOLUTIONS };

typedef struct {
    gb_svm_parameters parameters; /* its pointers are NULL */
    size_t rows, features, problems;
    gb_precision precision;
} training_shape;

_Static_assert(sizeof(training_shape) <= SHAPE_BYTES, "the shape must fit in a problem");

typedef struct {
    svm_data data; /* but the training features, which belong to the harness */
    gb_svm_classes classes;
    /* Solvers repeat themselves bit for bit, so most timings end with the outputs of the last. */
    void *judged;
    check_outcome verdict;
} training_reference;

static gb_status accept_size(case_size *size) {
    if (size->count != 1 || size->dimensions[0] < 2)
        return gb_fail(GB_INVALID, "a size of svm-train is one number of rows, 2 or more");
    return GB_OK;
}

static size_t held_out_rows(const case_spec *spec) {
    return gb_min(gb_max(spec->size.dimensions[0], 2000), 10000);
}

static size_t recipes(const case_spec *spec, io_recipe files[MAX_CASE_FILES]) {
    return svm_recipes(spec, spec->size.dimensions[0], held_out_rows(spec), files);
}

static double memory_needed(const case_spec *spec) {
    return svm_memory_needed(spec, spec->size.dimensions[0], held_out_rows(spec));
}

/* One problem keeps the rows in the order of the file. */
static void list_all_rows(const training_reference *reference, gb_svm_task task, size_t *starts,
                          uint32_t *rows, double *targets) {
    const io_samples *set = &reference->data.training;
    starts[1] = set->features.rows;
    for (size_t i = 0; i < starts[1]; i++) {
        rows[i] = (uint32_t)i;
        targets[i] = task == GB_SVM_REGRESS                           ? set->labels[i]
                     : set->labels[i] == reference->classes.labels[0] ? 1
                                                                      : -1;
    }
}

static void list_pairs(const gb_svm_classes *classes, size_t *starts, uint32_t *rows,
                       double *targets) {
    size_t next = 0;
    for (size_t first = 0; first < classes->count; first++)
        for (size_t second = first + 1; second < classes->count; second++) {
            for (size_t group = first; group <= second; group += second - first)
                for (size_t i = classes->starts[group]; i < classes->starts[group + 1]; i++) {
                    rows[next] = classes->rows[i];
                    targets[next++] = group == first ? 1 : -1;
                }
            *++starts = next;
        }
}

static gb_status add_host_input(problem *loaded, size_t count, size_t element_size) {
    return problem_add_input(loaded, gb_host_allocate(count, element_size), count * element_size,
                             true);
}

static gb_status add_problems(problem *loaded, training_shape *shape,
                              training_reference *reference) {
    gb_svm_task task = shape->parameters.task;
    gb_svm_classes *classes = &reference->classes;
    GB_TRY(gb_svm_group(task == GB_SVM_CLASSIFY ? reference->data.training.labels : NULL, NULL,
                        shape->rows, classes));
    size_t class_count = gb_max(classes->count, 2), total = (class_count - 1) * shape->rows;
    shape->problems = gb_svm_pair_count(class_count);
    GB_TRY(svm_check_room_for_values(shape->rows + reference->data.held_out.features.rows,
                                     class_count));
    GB_TRY(add_host_input(loaded, shape->problems + 1, sizeof(size_t)));
    GB_TRY(add_host_input(loaded, total, sizeof(uint32_t)));
    GB_TRY(add_host_input(loaded, total, sizeof(double)));
    size_t *starts = loaded->arrays[STARTS].data;
    starts[0] = 0;
    if (shape->problems == 1)
        list_all_rows(reference, task, starts, loaded->arrays[ROWS].data,
                      loaded->arrays[TARGETS].data);
    else
        list_pairs(classes, starts, loaded->arrays[ROWS].data, loaded->arrays[TARGETS].data);
    GB_TRY(problem_add_output(loaded, total * sizeof(double), true));
    return problem_add_output(loaded, shape->problems * sizeof(gb_svm_solution), true);
}

static gb_status load(const case_spec *spec, const char *const *paths, size_t path_count,
                      gb_device *cpu, problem *loaded) {
    (void)cpu;
    training_reference *reference = loaded->reference = calloc(1, sizeof *reference);
    if (!reference)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    GB_TRY(svm_data_read(spec, paths, path_count, &reference->data));
    io_samples *training = &reference->data.training;
    loaded->checksum = svm_checksum(svm_checksum(0, training, spec->precision),
                                    &reference->data.held_out, spec->precision);
    training_shape *shape = (training_shape *)loaded->shape;
    *shape = (training_shape){.parameters = svm_parameters_of(spec),
                              .rows = training->features.rows,
                              .features = training->features.columns,
                              .precision = spec->precision};
    loaded->size = (case_size){{shape->rows}, 1};
    void *values = training->features.values;
    training->features.values = NULL;
    GB_TRY(problem_add_input(
        loaded, values, shape->rows * shape->features * gb_element_size(shape->precision), false));
    /* The operations depend on the solver's path, so the rate is that of the training data. */
    loaded->bytes = (double)loaded->arrays[0].bytes;
    return add_problems(loaded, shape, reference);
}

static gb_status run(gb_device *device, gb_location where, const void *untyped,
                     void *const *arrays) {
    const training_shape *shape = untyped;
    gb_svm_parameters parameters = shape->parameters;
    if (gb_is_gpu(device))
        parameters.solver = GB_SVM_FASTEST;
    gb_samples samples = {shape->rows, shape->features, shape->precision, arrays[SAMPLES]};
    const size_t *starts = arrays[STARTS];
    const double *targets = arrays[TARGETS];
    double *coefficients = arrays[COEFFICIENTS];
    gb_svm_solution *solutions = arrays[SOLUTIONS];
    if (shape->problems == 1)
        return gb_svm_solve(device, where, &parameters, &samples, targets, coefficients, solutions);

    gb_rows rows = gb_rows_of(&samples);
    gb_svm_data *data;
    GB_TRY(gb_svm_data_open(device, where, &rows, &data));
    gb_svm_problem *pairs = gb_host_allocate(shape->problems, sizeof *pairs);
    gb_svm_report *reports = gb_host_allocate(shape->problems, sizeof *reports);
    for (size_t i = 0; pairs && i < shape->problems; i++) {
        pairs[i] = gb_svm_pose(&parameters, 1, -1);
        pairs[i].subset = (const uint32_t *)arrays[ROWS] + starts[i];
        pairs[i].count = starts[i + 1] - starts[i];
        pairs[i].targets = targets + starts[i];
        pairs[i].coefficients = coefficients + starts[i];
    }
    gb_svm_batch batch = {pairs, shape->problems, parameters.solver, parameters.memory_budget};
    gb_status status = pairs && reports ? gb_svm_solve_batch(data, &batch, reports) : GB_NO_MEMORY;
    for (size_t i = 0; status == GB_OK && i < shape->problems; i++)
        solutions[i] = reports[i].solution;
    gb_svm_data_close(data);
    free(pairs);
    free(reports);
    return status;
}

/* The rows of both sets are numbered together, the training rows first. */
typedef struct {
    gb_samples training, held_out;
    double *spread;   /* one problem's coefficients, at their training rows */
    double *sums;     /* its kernel sums, for all rows */
    double *own_sums; /* those of its own rows */
    double *values;   /* for all rows, the decision value of each problem */
    bool *is_vector;
    double objective;
} judging;

static gb_status judge_problem(const problem *loaded, size_t index, judging *work,
                               check_outcome *outcome) {
    const training_shape *shape = (const training_shape *)loaded->shape;
    const size_t *starts = (const size_t *)loaded->arrays[STARTS].data + index;
    const uint32_t *rows = (const uint32_t *)loaded->arrays[ROWS].data + starts[0];
    svm_answer answer = {
        .parameters = &shape->parameters,
        .count = starts[1] - starts[0],
        .targets = (const double *)loaded->arrays[TARGETS].data + starts[0],
        .coefficients = (const double *)loaded->arrays[COEFFICIENTS].data + starts[0],
        .sums = work->own_sums,
        .solution = (const gb_svm_solution *)loaded->arrays[SOLUTIONS].data + index,
    };
    memset(work->spread, 0, shape->rows * sizeof *work->spread);
    for (size_t i = 0; i < answer.count; i++) {
        work->spread[rows[i]] = answer.coefficients[i];
        work->is_vector[rows[i]] |= answer.coefficients[i] != 0;
    }
    double gamma = shape->parameters.gamma, objective;
    GB_TRY(svm_reference_sums(&work->training, work->spread, gamma, &work->training, work->sums,
                              NULL));
    GB_TRY(svm_reference_sums(&work->training, work->spread, gamma, &work->held_out,
                              work->sums + shape->rows, NULL));
    for (size_t i = 0; i < shape->rows + work->held_out.rows; i++)
        work->values[i * shape->problems + index] = work->sums[i] - answer.solution->rho;
    for (size_t i = 0; i < answer.count; i++)
        work->own_sums[i] = work->sums[rows[i]];
    svm_check_answer(&answer, outcome, &objective);
    work->objective += objective;
    snprintf(outcome->solver, sizeof outcome->solver, "%.*s",
             outcome->passed ? (int)sizeof outcome->solver - 1 : 0, answer.solution->solver);
    return GB_OK;
}

/* The outcome is that of the first problem that fails, or else of the one with the largest gap. */
static gb_status judge_problems(const problem *loaded, judging *work, check_outcome *outcome) {
    const training_shape *shape = (const training_shape *)loaded->shape;
    const training_reference *reference = loaded->reference;
    for (size_t i = 0; i < shape->problems; i++) {
        check_outcome one = {0};
        GB_TRY(judge_problem(loaded, i, work, &one));
        if (i == 0 || !one.passed || one.error > outcome->error)
            *outcome = one;
        if (!one.passed)
            return GB_OK;
    }
    size_t vectors = 0;
    for (size_t i = 0; i < shape->rows; i++)
        vectors += work->is_vector[i];
    gb_svm_model voters = {.task = shape->parameters.task,
                           .class_count = gb_max(reference->classes.count, 2),
                           .labels = reference->classes.labels};
    svm_add_score(outcome, &voters, work->values + shape->rows * shape->problems,
                  reference->data.held_out.labels, work->held_out.rows, true);
    svm_add_score(outcome, &voters, work->values, reference->data.training.labels, shape->rows,
                  false);
    check_add_quality(outcome, "objective", work->objective);
    check_add_quality(outcome, "kkt_gap", outcome->error);
    check_add_quality(outcome, "support_vectors", (double)vectors);
    return GB_OK;
}

static gb_status judge(const problem *loaded, check_outcome *outcome) {
    const training_shape *shape = (const training_shape *)loaded->shape;
    const training_reference *reference = loaded->reference;
    size_t all_rows = shape->rows + reference->data.held_out.features.rows;
    judging work = {
        .training = {shape->rows, shape->features, shape->precision, loaded->arrays[SAMPLES].data},
        .held_out = io_matrix_samples(&reference->data.held_out.features, shape->precision),
        .spread = gb_host_allocate(shape->rows, sizeof(double)),
        .sums = gb_host_allocate(all_rows, sizeof(double)),
        .own_sums = gb_host_allocate(shape->rows, sizeof(double)),
        .values = gb_host_allocate(all_rows, shape->problems * sizeof(double)),
        .is_vector = gb_host_allocate(shape->rows, sizeof(bool)),
    };
    gb_status status = GB_NO_MEMORY;
    if (work.spread && work.sums && work.own_sums && work.values && work.is_vector) {
        memset(work.is_vector, 0, shape->rows * sizeof(bool));
        status = judge_problems(loaded, &work, outcome);
    }
    free(work.spread);
    free(work.sums);
    free(work.own_sums);
    free(work.values);
    free(work.is_vector);
    return status;
}

static gb_status check(problem *loaded, check_outcome *outcome) {
    training_reference *reference = loaded->reference;
    const problem_array *coefficients = &loaded->arrays[COEFFICIENTS];
    const problem_array *solutions = &loaded->arrays[SOLUTIONS];
    char *judged = reference->judged;
    if (!judged || memcmp(judged, coefficients->data, coefficients->bytes) != 0 ||
        memcmp(judged + coefficients->bytes, solutions->data, solutions->bytes) != 0) {
        free(judged);
        reference->judged = NULL;
        GB_TRY(judge(loaded, &reference->verdict));
        judged = reference->judged = gb_host_allocate(coefficients->bytes + solutions->bytes, 1);
        if (!judged)
            return GB_NO_MEMORY;
        memcpy(judged, coefficients->data, coefficients->bytes);
        memcpy(judged + coefficients->bytes, solutions->data, solutions->bytes);
    }
    *outcome = reference->verdict;
    return GB_OK;
}

static void release(void *untyped) {
    training_reference *reference = untyped;
    if (!reference)
        return;
    svm_data_free(&reference->data);
    gb_svm_classes_free(&reference->classes);
    free(reference->judged);
    free(reference);
}

const workload svm_train_workload = {
    .name = "svm-train",
    .title = "SVM training",
    .size_label = "rows",
    .size_help = "training rows",
    .input_help = "a training set (a LIBSVM file or a table) and, optionally, a held-out set",
    .example = "gpubench svm-train --input a9a --input a9a.t -c 1 -g 0.01",
    .default_sizes = "3000,5000,8000,10000,30000",
    .search_range = "20:10000",
    .doubling_cost = 6,
    .precisions = 1U << GB_F32 | 1U << GB_F64,
    .inputs_per_case = 2,
    .parameters = svm_option_rows + 1,
    .accept_size = accept_size,
    .accept_case = svm_accept_case,
    .recipes = recipes,
    .memory_needed = memory_needed,
    .load = load,
    .run = run,
    .check = check,
    .release = release,
};
