/* The stand-in's SVM: the CPU's, with the planted faults. */
#include "base/status.h"
#include "compute/svm/solver.h"
#include "tests/standin/faults.h"

static gb_status require_new_card(void) {
    if (has_fault("old", SIZE_MAX))
        return gb_fail(GB_UNSUPPORTED, "the SVM needs a newer card than the stand-in");
    return GB_OK;
}

gb_status gb_cuda_svm_open_data(void *context, gb_location where, const gb_rows *rows,
                                void **data) {
    GB_TRY(require_new_card());
    return gb_cpu_svm_open_data(context, where, rows, data);
}

gb_status gb_cuda_svm_close_data(void *context, void *data) {
    return gb_cpu_svm_close_data(context, data);
}

gb_status gb_cuda_svm_solve(void *context, void *data, const gb_svm_batch *batch,
                            gb_svm_report *reports) {
    const gb_svm_problem *first = batch->problems;
    for (size_t i = 0; i < batch->count; i++)
        reports[i].converged = true; /* what skipped work would claim */
    return WITH_FAULTS(gb_cpu_svm_solve(context, data, batch, reports), first->coefficients, GB_F64,
                       first->count);
}

gb_status gb_cuda_svm_open_model(void *context, gb_location where, const gb_svm_contents *contents,
                                 void **model) {
    GB_TRY(require_new_card());
    return gb_cpu_svm_open_model(context, where, contents, model);
}

gb_status gb_cuda_svm_close_model(void *context, void *model) {
    return gb_cpu_svm_close_model(context, model);
}

gb_status gb_cuda_svm_predict(void *context, void *model, const gb_svm_query *query) {
    return WITH_FAULTS(gb_cpu_svm_predict(context, model, query),
                       query->values ? query->values : query->predictions, GB_F64,
                       query->rows.rows);
}
