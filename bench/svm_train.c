/* SVM training, from samples to a model (the paper's Table 3). From host arrays that is the call
 * which users make. Samples that are already on the card give every row's coefficient instead,
 * since a model would have to fetch its vectors from there.
 *
 * A case is a list of problems on the same samples: one for two classes or for regression, and one
 * for each pair of more classes. Their rows, targets and coefficients lie end to end. */
#include "bench/support/svm_case.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COEFFICIENTS, REPORTS, SAMPLES };

typedef struct {
    double gap, objective, support_vectors, held_out_score, training_score;
} verdict;

typedef struct {
    gb_svm_parameters parameters;
    gb_svm_kernel kernel;
    svm_data data;
    size_t class_count, problem_count, total;
    double *class_labels;
    size_t *class_sizes;
    size_t *starts; /* of each problem in the next two, and their end */
    uint32_t *rows;
    double *targets;
    uint32_t *ranks; /* of each row within its class, or among all where there is one problem */
    gb_svm_problem *problems;
    /* Solvers repeat themselves bit for bit, so most timings end with the outputs of the last. */
    char *passed_outputs;
    verdict passed;
} training;

static gb_status accept_size(size_t *size, size_t *dimensions) {
    if (*dimensions != 1 || size[0] < 2)
        return gb_fail(GB_INVALID, "a size of svm-train is one number of rows, 2 or more");
    return GB_OK;
}

static gb_status declare(gb_case *problem) {
    return svm_declare(problem, problem->size[0], gb_min(gb_max(problem->size[0], 2000), 10000));
}

/* One problem keeps the rows in the order of the file. */
static void list_all_rows(training *self) {
    const gb_labelled_samples *set = &self->data.training;
    self->starts[1] = set->samples.rows;
    for (size_t i = 0; i < set->samples.rows; i++) {
        self->rows[i] = self->ranks[i] = (uint32_t)i;
        self->targets[i] = self->parameters.task == GB_SVM_REGRESS   ? set->labels[i]
                           : set->labels[i] == self->class_labels[0] ? 1
                                                                     : -1;
    }
}

static void list_pairs(training *self) {
    const gb_labelled_samples *set = &self->data.training;
    size_t next = 0, *starts = self->starts;
    for (size_t first = 0; first < self->class_count; first++)
        for (size_t second = first + 1; second < self->class_count; second++) {
            for (size_t group = first; group <= second; group += second - first)
                for (size_t row = 0, rank = 0; row < set->samples.rows; row++)
                    if (set->labels[row] == self->class_labels[group]) {
                        self->ranks[row] = (uint32_t)rank++;
                        self->class_sizes[group] = rank;
                        self->rows[next] = (uint32_t)row;
                        self->targets[next++] = group == first ? 1 : -1;
                    }
            *++starts = next;
        }
}

static gb_status list_problems(gb_case *problem, training *self) {
    size_t rows = self->data.training.samples.rows;
    if (!(self->class_labels = gb_case_allocate(problem, rows, sizeof(double))))
        return GB_NO_MEMORY;
    if (self->parameters.task == GB_SVM_CLASSIFY)
        self->class_count = svm_list_classes(&self->data.training, self->class_labels);
    self->class_count = gb_max(self->class_count, 2);
    self->problem_count = svm_pair_count(self->class_count);
    self->total = (self->class_count - 1) * rows;
    GB_TRY(svm_check_room_for_values(rows + self->data.held_out.samples.rows, self->class_count));
    if (!(self->starts = gb_case_allocate(problem, self->problem_count + 1, sizeof(size_t))) ||
        !(self->rows = gb_case_allocate(problem, self->total, sizeof(uint32_t))) ||
        !(self->ranks = gb_case_allocate(problem, rows, sizeof(uint32_t))) ||
        !(self->class_sizes = gb_case_allocate(problem, self->class_count, sizeof(size_t))) ||
        !(self->targets = gb_case_allocate(problem, self->total, sizeof(double))) ||
        !(self->problems = gb_case_allocate(problem, self->problem_count, sizeof(gb_svm_problem))))
        return GB_NO_MEMORY;
    (self->problem_count == 1 ? list_all_rows : list_pairs)(self);
    return GB_OK;
}

static gb_status load(gb_case *problem) {
    training *self = problem->state = gb_case_allocate(problem, 1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    self->parameters = svm_parameters_of(problem);
    self->kernel = svm_kernel_of(problem);
    GB_TRY(svm_data_read(problem, &self->data));
    GB_TRY(list_problems(problem, self));
    const gb_rows *samples = &self->data.training.samples;
    gb_add_array(problem, "coefficients", GB_OUTPUT, GB_DOUBLE, self->total, 1)->stays_on_host =
        true;
    gb_add_array(problem, "reports", GB_OUTPUT, GB_BYTES, self->problem_count,
                 sizeof(gb_svm_report))
        ->stays_on_host = true;
    svm_add_rows(problem, "samples", "columns", samples);
    problem->bytes = (double)(svm_stored_values(samples) * gb_element_size(samples->precision));
    return gb_set_size(problem, &samples->rows, 1);
}

static gb_status solve_problems(const gb_call *call, gb_svm_data *data,
                                const gb_svm_parameters *p) {
    training *self = call->problem->state;
    for (size_t i = 0; i < self->problem_count; i++) {
        size_t start = self->starts[i];
        self->problems[i] =
            svm_problem_of(p, self->kernel, self->starts[i + 1] - start, self->targets + start,
                           (double *)call->arrays[COEFFICIENTS] + start);
        self->problems[i].subset = self->problem_count > 1 ? self->rows + start : NULL;
    }
    gb_svm_batch batch = {self->problems, self->problem_count, p->solver, p->memory_budget};
    return gb_svm_solve_batch(data, &batch, call->arrays[REPORTS]);
}

static void keep_report(void *next, const gb_svm_report *report) {
    *(*(gb_svm_report **)next)++ = *report;
}

/* Puts each of the model's coefficients at its row's place in its problem. */
static void spread_model(const training *self, const gb_svm_contents *model, double *coefficients) {
    size_t vectors = model->vectors.rows, classes = self->class_count;
    memset(coefficients, 0, self->total * sizeof *coefficients);
    for (size_t i = 0, own = 0, end = classes > 2 ? model->class_sizes[0] : vectors; i < vectors;
         i++) {
        while (i == end)
            end += model->class_sizes[++own];
        for (size_t layer = 0; layer + 1 < classes; layer++) {
            size_t first = gb_min(layer, own), second = layer < own ? own : layer + 1;
            size_t pair =
                svm_pair_count(classes) - svm_pair_count(classes - first) + second - first - 1;
            size_t start = self->starts[pair] + (own == second ? self->class_sizes[first] : 0);
            coefficients[start + self->ranks[model->support[i]]] =
                model->coefficients[layer * vectors + i];
        }
    }
}

static gb_status train_model(const gb_call *call, gb_svm_data *data,
                             gb_svm_parameters *parameters) {
    const training *self = call->problem->state;
    gb_svm_report *next = call->arrays[REPORTS];
    parameters->observer = keep_report;
    parameters->observer_data = (void *)&next;
    gb_svm_predictor *model = NULL;
    gb_status status = gb_svm_data_train(data, parameters, self->data.training.labels, &model);
    if (status == GB_OK)
        spread_model(self, gb_svm_predictor_contents(model), call->arrays[COEFFICIENTS]);
    gb_svm_predictor_close(model);
    return status;
}

static gb_status run(const gb_call *call) {
    const training *self = call->problem->state;
    gb_svm_parameters parameters = self->parameters;
    bool on_card = gb_is_gpu(call->device);
    parameters.solver = on_card ? GB_SVM_FASTEST : parameters.solver;
    gb_rows rows = svm_rows_at(call, SAMPLES, self->data.training.samples);
    gb_svm_data *data = NULL;
    GB_TRY(svm_open_data(call->device, call->where, &rows, self->kernel, &data));
    gb_status status = on_card && call->where == GB_DEVICE ? solve_problems(call, data, &parameters)
                                                           : train_model(call, data, &parameters);
    gb_svm_data_close(data);
    return status;
}

/* The rows of both sets are numbered together, the training rows first. */
typedef struct {
    double *spread;   /* one problem's coefficients, at their training rows */
    double *sums;     /* its kernel sums, for all rows */
    double *own_sums; /* those of its own rows */
    double *values;   /* for all rows, the decision value of each problem */
    bool *is_vector;
    bool passed;
    verdict found;
} judging;

static gb_status judge_problem(const gb_call *call, size_t index, judging *work,
                               gb_outcome *outcome) {
    const training *self = call->problem->state;
    const gb_rows *own = &self->data.training.samples, *held_out = &self->data.held_out.samples;
    const uint32_t *rows = self->rows + self->starts[index];
    svm_answer answer = {
        .parameters = &self->parameters,
        .count = self->starts[index + 1] - self->starts[index],
        .targets = self->targets + self->starts[index],
        .coefficients = (const double *)call->arrays[COEFFICIENTS] + self->starts[index],
        .sums = work->own_sums,
        .solution = &((const gb_svm_report *)call->arrays[REPORTS])[index].solution,
    };
    memset(work->spread, 0, own->rows * sizeof *work->spread);
    for (size_t i = 0; i < answer.count; i++) {
        work->spread[rows[i]] = answer.coefficients[i];
        work->is_vector[rows[i]] |= answer.coefficients[i] != 0;
    }
    double gap, objective;
    GB_TRY(svm_expected_sums(own, work->spread, self->kernel, own, work->sums, NULL));
    GB_TRY(
        svm_expected_sums(own, work->spread, self->kernel, held_out, work->sums + own->rows, NULL));
    for (size_t i = 0; i < own->rows + held_out->rows; i++)
        work->values[i * self->problem_count + index] = work->sums[i] - answer.solution->rho;
    for (size_t i = 0; i < answer.count; i++)
        work->own_sums[i] = work->sums[rows[i]];
    work->passed = svm_check_answer(&answer, outcome, &gap, &objective);
    work->found.gap = fmax(work->found.gap, gap);
    work->found.objective += objective;
    return GB_OK;
}

static gb_status judge_problems(const gb_call *call, judging *work, gb_outcome *outcome) {
    const training *self = call->problem->state;
    const svm_data *data = &self->data;
    size_t rows = data->training.samples.rows;
    memset(work->is_vector, 0, rows * sizeof(bool));
    for (size_t i = 0; i < self->problem_count && work->passed; i++)
        GB_TRY(judge_problem(call, i, work, outcome));
    if (!work->passed)
        return GB_OK;
    for (size_t i = 0; i < rows; i++)
        work->found.support_vectors += work->is_vector[i];
    gb_svm_contents voters = {.task = self->parameters.task,
                              .class_count = self->class_count,
                              .labels = self->class_labels};
    work->found.held_out_score = svm_score(&voters, work->values + rows * self->problem_count,
                                           data->held_out.labels, data->held_out.samples.rows);
    work->found.training_score = svm_score(&voters, work->values, data->training.labels, rows);
    return GB_OK;
}

static gb_status judge(const gb_call *call, gb_outcome *outcome, bool *passed, verdict *found) {
    const training *self = call->problem->state;
    size_t rows = self->data.training.samples.rows,
           all_rows = rows + self->data.held_out.samples.rows;
    judging work = {
        .spread = gb_host_allocate(rows, sizeof(double)),
        .sums = gb_host_allocate(all_rows, sizeof(double)),
        .own_sums = gb_host_allocate(rows, sizeof(double)),
        .values = gb_host_allocate(all_rows, self->problem_count * sizeof(double)),
        .is_vector = gb_host_allocate(rows, sizeof(bool)),
        .passed = true,
    };
    gb_status status = work.spread && work.sums && work.own_sums && work.values && work.is_vector
                           ? judge_problems(call, &work, outcome)
                           : GB_NO_MEMORY;
    *passed = status == GB_OK && work.passed;
    *found = work.found;
    free(work.spread);
    free(work.sums);
    free(work.own_sums);
    free(work.values);
    free(work.is_vector);
    return status;
}

static gb_status check(const gb_call *call, gb_outcome *outcome) {
    training *self = call->problem->state;
    const gb_svm_report *reports = call->arrays[REPORTS];
    size_t bytes = self->total * sizeof(double),
           report_bytes = self->problem_count * sizeof *reports;
    if (!self->passed_outputs ||
        memcmp(self->passed_outputs, call->arrays[COEFFICIENTS], bytes) != 0 ||
        memcmp(self->passed_outputs + bytes, call->arrays[REPORTS], report_bytes) != 0) {
        bool passed = false;
        free(self->passed_outputs);
        self->passed_outputs = NULL;
        GB_TRY(judge(call, outcome, &passed, &self->passed));
        if (!passed)
            return GB_OK;
        if (!(self->passed_outputs = gb_host_allocate(bytes + report_bytes, 1)))
            return GB_NO_MEMORY;
        memcpy(self->passed_outputs, call->arrays[COEFFICIENTS], bytes);
        memcpy(self->passed_outputs + bytes, reports, report_bytes);
    }
    gb_check_within(outcome, self->passed.gap, self->parameters.tolerance,
                    "the recomputed KKT gap");
    gb_set_method(outcome, reports->solution.solver);
    svm_set_score(outcome, self->parameters.task, true, self->passed.held_out_score);
    svm_set_score(outcome, self->parameters.task, false, self->passed.training_score);
    gb_set_metric(outcome, "objective", self->passed.objective);
    gb_set_metric(outcome, "kkt_gap", self->passed.gap);
    gb_set_metric(outcome, "support_vectors", self->passed.support_vectors);
    return GB_OK;
}

static void release(gb_case *problem) {
    const training *self = problem->state;
    if (self)
        free(self->passed_outputs);
}

GB_WORKLOAD(workload) {
    workload->name = "svm-train";
    workload->title = "SVM training";
    workload->error_label = "the KKT gap";
    workload->size_label = "rows";
    workload->size_help = "training rows";
    workload->input_help =
        "a training set (a LIBSVM file or a table) and, optionally, a held-out set";
    workload->example = "gpubench svm-train --input a9a --input a9a.t -c 1 -g 0.01";
    workload->default_sizes = "3000,5000,8000,10000,30000";
    workload->search_range = "20:10000";
    workload->doubling_cost = 6;
    workload->precisions = 1U << GB_F32 | 1U << GB_F64;
    workload->files_per_case = 2;
    workload->accept_size = accept_size;
    workload->time_limit = 0;
    workload->declare = declare;
    workload->load = load;
    workload->check = check;
    workload->release = release;
    svm_describe(workload);
    svm_add_sides(workload, run, NULL, NULL);
}
