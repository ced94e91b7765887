#include "compute/svm/tune/lanes.h"

#include <stdlib.h>

gb_status gb_svm_lane_open(const svm_fold *fold, svm_lane *lane) {
    const gb_svm_room *posed = &fold->posed;
    *lane = (svm_lane){
        .fold = fold,
        .problems = gb_host_allocate(posed->problem_capacity, sizeof(gb_svm_problem)),
        .reports = gb_host_allocate(posed->problem_capacity, sizeof(gb_svm_report)),
        .coefficients = gb_host_allocate(posed->row_capacity, sizeof(double)),
        .starts = gb_host_allocate(posed->row_capacity, sizeof(double)),
        .predictions = gb_host_allocate(fold->held, sizeof(double)),
        .is_predicted = posed->problem_capacity == 0,
    };
    if (!lane->problems || !lane->reports || !lane->coefficients || !lane->starts ||
        !lane->predictions)
        return GB_NO_MEMORY;
    for (size_t i = 0; lane->is_predicted && i < fold->held; i++)
        lane->predictions[i] = fold->classes.labels[0];
    return GB_OK;
}

void gb_svm_lane_close(svm_lane *lane) {
    free(lane->problems);
    free(lane->reports);
    free(lane->coefficients);
    free(lane->starts);
    free(lane->predictions);
}

bool gb_svm_lane_advance(svm_lane *lane, size_t problem, const gb_svm_parameters *point) {
    const gb_svm_report *report = &lane->reports[problem];
    gb_svm_problem next = lane->fold->posed.problems[problem];
    /* An indefinite kernel has local optima, and a start would decide between them. */
    bool can_go_on = lane->is_solved && report->converged && gb_svm_kernel_is_definite(next.kernel);
    /* Bounds that nothing touches may as well be wider. */
    if (can_go_on && report->bounded_vectors == 0)
        return false;
    size_t offset = (size_t)(next.coefficients - lane->fold->posed.solved);
    next.coefficients = lane->coefficients + offset;
    next.kernel.gamma = point->gamma;
    next.epsilon = next.task == GB_SVM_REGRESS ? point->epsilon : 0;
    next.c_positive *= point->c;
    next.c_negative *= point->c;
    if (can_go_on) {
        gb_svm_warm_start(&lane->problems[problem], report->solution.objective, &next,
                          lane->starts + offset);
        next.start = lane->starts + offset;
    }
    lane->problems[problem] = next;
    lane->is_predicted = false;
    return true;
}

gb_status gb_svm_lane_predict(svm_lane *lane, gb_svm_data *data) {
    const svm_fold *fold = lane->fold;
    lane->is_solved = true;
    if (lane->is_predicted)
        return GB_OK;
    gb_svm_contents model = {0};
    gb_status status = gb_svm_assemble(&fold->classes, lane->problems, lane->reports, &model);
    if (status == GB_OK)
        status = gb_svm_predict_listed(data, &model, fold->rows + fold->kept, fold->held,
                                       lane->predictions);
    gb_svm_contents_free(&model);
    lane->is_predicted = status == GB_OK;
    return status;
}
