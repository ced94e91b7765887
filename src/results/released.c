#include "results/released.h"

#include "base/host.h"

#include <string.h>

static const metric_description svm_metrics[] = {
    {"accuracy", "Accuracy, held out", METRIC_PERCENT, true},
    {"training_accuracy", "Accuracy, training rows", METRIC_PERCENT, true},
    {"mean_squared_error", "Squared error, held out", METRIC_NUMBER, true},
    {"training_mean_squared_error", "Squared error, training rows", METRIC_NUMBER, true},
    {"support_vectors", "SVs", METRIC_COUNT, false},
    {"objective", "Objective", METRIC_NUMBER, false},
    {"kkt_gap", "KKT gap", METRIC_ERROR, false}};

static const workload_description workloads[] = {
    {"add", "Matrix addition", "size", .error_label = "the worst element's relative error"},
    {"matmul", "Matrix product", "size", .error_label = "the worst row's relative error"},
    {"fft", "FFT", "points", .error_label = "the worst transform's relative error"},
    {"svm-train", "SVM training", "rows", "model", svm_metrics, GB_COUNT_OF(svm_metrics),
     .error_label = "the KKT gap"},
    {"svm-predict", "SVM prediction", "rows", "model", svm_metrics, GB_COUNT_OF(svm_metrics),
     .error_label = "the worst decision value's error relative to its terms"}};

const char *const released_csv_metrics[] = {
    "accuracy",           "training_accuracy",           "objective", "kkt_gap", "support_vectors",
    "mean_squared_error", "training_mean_squared_error", NULL};

const workload_description *released_workload(const char *name) {
    for (size_t i = 0; i < GB_COUNT_OF(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}

const char *const *released_libraries(const char *workload) {
    static const char *const blas[] = {"openblas", "cublas", NULL};
    static const char *const fft[] = {"fftw", "cufft", NULL}, *const none[] = {NULL};
    return strcmp(workload, "matmul") == 0 ? blas : strcmp(workload, "fft") == 0 ? fft : none;
}
