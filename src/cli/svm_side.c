#include "cli/svm_side.h"

#include "compute/svm/rows.h"

#include <math.h>
#include <stdlib.h>

/* Measured on H100 hosts, and right within a factor of three or so elsewhere. The GPU's own work is
 * left out: wherever the CPU's reaches the start-up time, it is a tenth of that or less. */
static const double GPU_START_SECONDS = 0.45, MULTIPLICATION_SECONDS = 2e-11;
/* One problem gains only this power of the thread count, since parts of it are serial. */
static const double SCALING_OF_ONE_PROBLEM = 0.55;
/* Where this share of the rows are support vectors, their number grows as the rows' does. Where
 * hardly any are, it grows as the square root. */
static const double OVERLAPPING_SHARE = 0.25;
static const double TRIAL_TOLERANCE = 0.01;

enum {
    /* In multiplications for each kernel value: its exponential, a sparse row's non-zero, and
     * reading it again. */
    EXPONENTIAL_COST = 20,
    NON_ZERO_COST = 3,
    READ_COST = 60,
    TRIAL_ROWS = 600,
    /* No trial is needed if the answer holds at both ends of these. */
    MOST_READS_PER_VECTOR = 20,
    MOST_ROWS_PER_VECTOR = 200
};

static double value_cost(const gb_rows *rows) {
    double stored = (double)gb_rows_size(rows) / (double)gb_max(rows->rows, 1);
    double products = rows->starts ? fmin(NON_ZERO_COST * stored, (double)rows->features) : stored;
    return EXPONENTIAL_COST + products;
}

/* Training computes about one kernel row for each support vector. Most steps of a hard problem stay
 * within a block, so a row is read again only about the root of its steps times. */
typedef struct {
    double scale; /* all rows over the sample's */
    double value_cost, multiplications, largest;
} trial;

static void add_problem(void *untyped, const gb_svm_report *report) {
    trial *self = untyped;
    double vectors = (double)report->support_vectors, share = vectors / (double)report->rows;
    double reads = sqrt(vectors * (double)report->solution.iterations);
    double work = (double)report->rows * (self->value_cost * vectors + READ_COST * reads);
    work *= self->scale * pow(self->scale, (1 + fmin(1, share / OVERLAPPING_SHARE)) / 2);
    self->multiplications += work;
    self->largest = fmax(self->largest, work);
}

/* Rows come sorted or in cycles often enough, so the sample has no period. */
static void pick_rows(size_t rows, size_t count, uint32_t *picked) {
    const double golden_ratio = (1 + sqrt(5)) / 2;
    for (size_t i = 0; i < count; i++)
        picked[i] = (uint32_t)(((double)i + fmod((double)i * golden_ratio, 1)) * (double)rows /
                               (double)count);
}

static bool run_trial(const gb_rows *rows, const double *labels, gb_svm_parameters parameters,
                      gb_svm_kernel kernel, size_t count, trial *outcome) {
    uint32_t picked[TRIAL_ROWS];
    double picked_labels[TRIAL_ROWS];
    pick_rows(rows->rows, count, picked);
    for (size_t i = 0; i < count; i++)
        picked_labels[i] = labels[picked[i]];
    parameters.tolerance = fmax(parameters.tolerance, TRIAL_TOLERANCE);
    parameters.observer = add_problem;
    parameters.observer_data = outcome;
    gb_rows sample;
    gb_device *cpu = NULL;
    gb_svm_data *data = NULL;
    gb_svm_predictor *model = NULL;
    gb_rows_choice choice = {picked, 0, count, rows->precision, rows->starts != NULL};
    bool done = gb_rows_copy(rows, choice, 1, &sample) == GB_OK && gb_open_cpu(&cpu) == GB_OK &&
                gb_set_threads(cpu, 1) == GB_OK &&
                gb_svm_data_open(cpu, GB_HOST, &sample, &data) == GB_OK &&
                gb_svm_data_use_kernel(data, kernel.type, kernel.degree, kernel.coef0) == GB_OK &&
                gb_svm_data_train(data, &parameters, picked_labels, &model) == GB_OK;
    gb_svm_predictor_close(model);
    gb_svm_data_close(data);
    gb_close(cpu);
    gb_rows_free(&sample);
    return done;
}

bool svm_cpu_trains_first(const gb_rows *rows, const double *labels,
                          const gb_svm_parameters *parameters, gb_svm_kernel kernel,
                          double trainings, int threads) {
    double count = (double)rows->rows, cost = value_cost(rows);
    double affordable = GPU_START_SECONDS / MULTIPLICATION_SECONDS / trainings;
    double gain = pow(threads, SCALING_OF_ONE_PROBLEM);
    if (count * count * (cost + READ_COST * MOST_READS_PER_VECTOR) < affordable * gain)
        return true;
    if (count * count * cost / MOST_ROWS_PER_VECTOR > affordable * threads)
        return false;
    size_t sampled = gb_min(rows->rows, TRIAL_ROWS);
    trial outcome = {.scale = count / (double)sampled, .value_cost = cost};
    if (!run_trial(rows, labels, *parameters, kernel, sampled, &outcome))
        return false;
    return fmax(outcome.largest / gain, outcome.multiplications / threads) < affordable;
}

bool svm_cpu_predicts_first(const gb_svm_contents *model, const gb_rows *rows, int threads) {
    double cost = value_cost(&model->vectors) + (double)model->class_count;
    double width = (double)gb_element_size(rows->precision) / sizeof(float);
    return (double)rows->rows * (double)model->vectors.rows * cost * width *
               MULTIPLICATION_SECONDS <
           GPU_START_SECONDS * threads;
}
