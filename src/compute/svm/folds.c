#include "compute/svm/folds.h"

#include "base/host.h"

gb_status gb_svm_draw_folds(gb_svm_task task, const double *labels, size_t rows, size_t count,
                            gb_svm_dice *dice, gb_svm_folds *folds) {
    *folds = (gb_svm_folds){.count = gb_min(count, rows)};
    if (folds->count < 2)
        return gb_fail(GB_INVALID, "cross-validation needs at least 2 folds and 2 rows");
    gb_svm_classes *strata = &folds->strata;
    bool by_class = task == GB_SVM_CLASSIFY && count < rows;
    GB_TRY(gb_svm_group(by_class ? labels : NULL, NULL, rows, strata));
    if (strata->count == rows)
        return gb_fail(GB_INVALID, "cross-validation needs a class with more than one row");
    for (size_t group = 0; group < strata->count; group++)
        gb_svm_shuffle(dice, strata->rows + strata->starts[group],
                       strata->starts[group + 1] - strata->starts[group]);
    return GB_OK;
}

size_t gb_svm_split(const gb_svm_folds *folds, size_t fold, uint32_t *rows) {
    const gb_svm_classes *strata = &folds->strata;
    size_t kept = 0, held = strata->starts[strata->count];
    for (size_t group = 0; group < strata->count; group++) {
        const uint32_t *own = strata->rows + strata->starts[group];
        size_t size = strata->starts[group + 1] - strata->starts[group];
        size_t begin = fold * size / folds->count, end = (fold + 1) * size / folds->count;
        for (size_t i = 0; i < size; i++)
            rows[i >= begin && i < end ? --held : kept++] = own[i];
    }
    return kept;
}
