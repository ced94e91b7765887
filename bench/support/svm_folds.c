#include "bench/support/svm_folds.h"

#include "bench/support/svm_case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SURELY, AS_COMPUTED, POSSIBLY, VIEWS }; /* of who wins a pair of classes */

typedef struct {
    const gb_svm_parameters *parameters;
    const gb_labelled_samples *set;
    gb_svm_data *data;
    gb_outcome *outcome;
    double margin;
    size_t rows, classes;
    bool passed;
    /* Each has room for all rows. */
    double *labels, *targets, *coefficients, *spread, *sums, *own_sums;
    uint32_t *class_of, *fold_of, *subset;
    uint32_t (*votes)[VIEWS]; /* for each row and class */
    double squared_errors;
} validation;

static void deal_folds(validation *self, size_t folds) {
    int32_t state[32], draw = 0;
    struct random_data dice = {0};
    initstate_r(1, (char *)state, sizeof state, &dice);
    bool by_class = folds < self->rows;
    for (size_t group = 0; group < (by_class ? self->classes : 1); group++) {
        uint32_t *pile = self->subset;
        size_t size = 0;
        for (size_t row = 0; row < self->rows; row++)
            if (!by_class || self->class_of[row] == group)
                pile[size++] = (uint32_t)row;
        for (size_t i = 0, fold = 0; i < size; i++) {
            random_r(&dice, &draw);
            size_t drawn = i + (size_t)draw % (size - i);
            while ((fold + 1) * size < (i + 1) * folds)
                fold++;
            self->fold_of[pile[drawn]] = (uint32_t)fold;
            pile[drawn] = pile[i];
        }
    }
}

/* Leaves every row's decision value in `sums`. */
static gb_status decide(validation *self, size_t count) {
    const gb_svm_parameters *p = self->parameters;
    const gb_rows *samples = &self->set->samples;
    gb_svm_kernel kernel = {.type = GB_SVM_RBF, .gamma = p->gamma};
    gb_svm_problem problem = svm_problem_of(p, kernel, count, self->targets, self->coefficients);
    problem.subset = self->subset;
    gb_svm_report report;
    GB_TRY(gb_svm_solve_batch(self->data, &(gb_svm_batch){&problem, 1, p->solver, p->memory_budget},
                              &report));
    memset(self->spread, 0, self->rows * sizeof *self->spread);
    for (size_t i = 0; i < count; i++)
        self->spread[self->subset[i]] = self->coefficients[i];
    GB_TRY(svm_expected_sums(samples, self->spread, kernel, samples, self->sums, NULL));
    for (size_t i = 0; i < count; i++)
        self->own_sums[i] = self->sums[self->subset[i]];
    for (size_t row = 0; row < self->rows; row++)
        self->sums[row] -= report.solution.rho;
    svm_answer answer = {
        p, count, self->targets, self->coefficients, self->own_sums, &report.solution};
    double gap, objective;
    self->passed = svm_check_answer(&answer, self->outcome, &gap, &objective);
    return GB_OK;
}

static gb_status regress(validation *self, size_t fold) {
    const double *labels = self->set->labels;
    size_t count = 0;
    for (size_t row = 0; row < self->rows; row++)
        if (self->fold_of[row] != fold) {
            self->targets[count] = labels[row];
            self->subset[count++] = (uint32_t)row;
        }
    GB_TRY(decide(self, count));
    for (size_t row = 0; row < self->rows; row++)
        self->squared_errors +=
            self->fold_of[row] == fold ? pow(self->sums[row] - labels[row], 2) : 0;
    return GB_OK;
}

static void vote(uint32_t votes[VIEWS], double value, double margin) {
    votes[SURELY] += value > margin;
    votes[AS_COMPUTED] += value > 0;
    votes[POSSIBLY] += value >= -margin;
}

/* A class that the fold took all rows of loses to every other. */
static gb_status judge_pair(validation *self, size_t fold, size_t first, size_t second) {
    size_t count = 0, positives = 0;
    for (size_t row = 0; row < self->rows; row++) {
        size_t own = self->class_of[row];
        if (self->fold_of[row] == fold || (own != first && own != second))
            continue;
        positives += own == first;
        self->targets[count] = own == first ? 1 : -1;
        self->subset[count++] = (uint32_t)row;
    }
    bool has_both = positives > 0 && positives < count;
    if (has_both)
        GB_TRY(decide(self, count));
    for (size_t row = 0; row < self->rows; row++) {
        if (self->fold_of[row] != fold)
            continue;
        double value = has_both ? self->sums[row] : positives > 0 ? INFINITY : -INFINITY;
        vote(self->votes[row * self->classes + first], value, self->margin);
        vote(self->votes[row * self->classes + second], -value, self->margin);
    }
    return GB_OK;
}

static svm_score_range count_elections(const validation *self) {
    svm_score_range right = {0};
    for (size_t row = 0; row < self->rows; row++) {
        uint32_t(*votes)[VIEWS] = self->votes + row * self->classes;
        size_t own = self->class_of[row];
        bool surely = true, as_computed = true, possibly = true;
        for (size_t other = 0; other < self->classes; other++) {
            surely &= other == own || votes[own][SURELY] > votes[other][POSSIBLY];
            as_computed &= votes[own][AS_COMPUTED] + (own <= other) > votes[other][AS_COMPUTED];
            possibly &= votes[own][POSSIBLY] >= votes[other][SURELY];
        }
        right.least += surely;
        right.middle += as_computed;
        right.most += possibly;
    }
    double rows = (double)self->rows;
    return (svm_score_range){right.least / rows, right.middle / rows, right.most / rows};
}

static gb_status validate(validation *self, size_t folds, svm_score_range *range) {
    bool classify = self->parameters->task == GB_SVM_CLASSIFY;
    self->classes = classify ? svm_list_classes(self->set, self->labels) : 1;
    for (size_t row = 0; row < self->rows; row++)
        for (self->class_of[row] = 0;
             classify && self->labels[self->class_of[row]] != self->set->labels[row];)
            self->class_of[row]++;
    if (!(self->votes = calloc(gb_max(self->rows * self->classes, 1), sizeof *self->votes)))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    deal_folds(self, folds);
    for (size_t fold = 0; fold < folds && self->passed; fold++) {
        if (!classify)
            GB_TRY(regress(self, fold));
        for (size_t first = 0; first < self->classes; first++)
            for (size_t second = first + 1; second < self->classes && self->passed; second++)
                GB_TRY(judge_pair(self, fold, first, second));
    }
    double root = sqrt(self->squared_errors / (double)self->rows), margin = self->margin;
    if (self->passed)
        *range = classify ? count_elections(self)
                          : (svm_score_range){pow(fmax(root - margin, 0), 2), pow(root, 2),
                                              pow(root + margin, 2)};
    return GB_OK;
}

gb_status svm_expected_score(gb_device *device, const gb_svm_parameters *parameters,
                             const gb_labelled_samples *set, size_t folds, double margin,
                             gb_outcome *outcome, svm_score_range *range) {
    size_t rows = set->samples.rows;
    if (rows < 2 || folds < 2)
        return gb_fail(GB_INVALID, "cross-validation needs at least 2 folds and 2 rows");
    validation self = {.parameters = parameters,
                       .set = set,
                       .outcome = outcome,
                       .margin = margin,
                       .rows = rows,
                       .passed = true};
    double **numbers[] = {&self.labels, &self.targets, &self.coefficients,
                          &self.spread, &self.sums,    &self.own_sums};
    uint32_t **places[] = {&self.class_of, &self.fold_of, &self.subset};
    bool has_room = true;
    for (size_t i = 0; i < GB_COUNT_OF(numbers); i++)
        has_room &= (*numbers[i] = gb_host_allocate(rows, sizeof(double))) != NULL;
    for (size_t i = 0; i < GB_COUNT_OF(places); i++)
        has_room &= (*places[i] = gb_host_allocate(rows, sizeof(uint32_t))) != NULL;
    *range = (svm_score_range){NAN, NAN, NAN};
    gb_status status =
        has_room ? gb_svm_data_open(device, GB_HOST, &set->samples, &self.data) : GB_NO_MEMORY;
    if (status == GB_OK)
        status = validate(&self, gb_min(folds, rows), range);
    gb_svm_data_close(self.data);
    for (size_t i = 0; i < GB_COUNT_OF(numbers); i++)
        free(*numbers[i]);
    for (size_t i = 0; i < GB_COUNT_OF(places); i++)
        free(*places[i]);
    free(self.votes);
    return status;
}
